"""What a host sends to a player, from any task or thread, at any time."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import trio


class Letter(NamedTuple):
    action: Callable[[], object]
    posted: float | None
    """By trio's clock. None is before playback began."""
    note: Any
    """What a recording keeps of it."""


class Inbox:
    def __init__(self) -> None:
        self.letters: deque[Letter] = deque()
        self._reader: tuple[Callable[[], None], trio.lowlevel.TrioToken, trio.abc.Clock] | None
        self._reader = None
        self.is_closed = False

    def open(self, notify: Callable[[], None]) -> None:
        """`notify` is called in this trio run whenever there may be letters."""
        self._reader = notify, trio.lowlevel.current_trio_token(), trio.lowlevel.current_clock()

    def close(self) -> None:
        self.is_closed, self._reader = True, None
        self.letters.clear()

    def put(self, action: Callable[[], object], note: object = None) -> None:
        if self.is_closed:
            return
        posted = None if (reader := self._reader) is None else reader[2].current_time()
        self.letters.append(Letter(action, posted, note))
        # Read again, since another thread may have opened the inbox meanwhile.
        if (reader := self._reader) is not None:
            notify, token, _ = reader
            if trio.lowlevel.in_trio_run() and trio.lowlevel.current_trio_token() is token:
                notify()
            else:
                with contextlib.suppress(trio.RunFinishedError):
                    token.run_sync_soon(notify, idempotent=True)

    def take(self) -> Iterator[Letter]:
        """Only those already here, so that a thread that keeps posting cannot hold the loop."""
        for _ in range(len(self.letters)):
            if self.letters:
                yield self.letters.popleft()
