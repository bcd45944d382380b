"""Making a recording while a player runs in real time."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

from ..model.network import Message, NetError
from .arrivals import End, Finish, Happening, Lose, Progress, Receive, to_literal
from .connections import Link
from .inbox import Inbox, Letter
from .interfaces import Network
from .journal import JournalClock
from .net import Transfer
from .recording import Arrival, Recording, Request


class RecordingClock(JournalClock):
    def __init__(self, inbox: Inbox, recording: Recording) -> None:
        super().__init__(inbox, recording)
        self._numbers: dict[str, int] = {}
        self._last_opening = (self.position, 0)

    @contextlib.contextmanager
    def running(self, in_handler: Callable[[], bool]) -> Iterator[None]:
        try:
            with super().running(in_handler):
                yield
        except BaseException:
            self._cut_short()
            raise

    def tap_network(self, given: Network | None) -> Network | None:
        self.recording.has_network = given is not None
        return given and _TappedNetwork(given, self)

    def send(self, what: Happening) -> None:
        self.inbox.put(partial(self.addressees.deliver, self.engine, what), what)

    def counted(self, measured: int) -> int:
        if measured > self.now:
            self.recording.measured.append((self.position, measured))
        return measured

    def let_in(self) -> None:
        if self.engine.ended is None:
            self._last_opening = (self.position, self.now)
        super().let_in()

    def admit(self, letter: Letter, due: int) -> None:
        self.recording.arrivals.append(Arrival(self.position, self.now, due, letter.note))
        super().admit(letter, due)

    def time_outside(self) -> int:
        time = super().time_outside()
        if self.in_background_task:
            self.recording.background.append(time)
        return time

    def time_is_up(self) -> None:
        self.send(End(time_is_up=True))

    def handler_ran(self, name: str) -> None:
        if name not in self._numbers:
            self._numbers[name] = len(self._numbers)
            self.recording.handlers.append(name)
        self.recording.order.append(self._numbers[name])

    def finish(self) -> None:
        if isinstance(self.engine.failure, KeyboardInterrupt):
            self._cut_short()
        else:
            self.recording.length, self.recording.ended = self.now, str(self.engine.ended)

    def _cut_short(self) -> None:
        """A replay will stop at the last point where it can."""
        position, now = self._last_opening
        self.recording.arrivals.append(Arrival(position, now, now, End()))
        self.recording.length = self.now


class _TappedNetwork(Network):
    """Sends a network's reports through the inbox, where they are recorded."""

    def __init__(self, network: Network, clock: RecordingClock) -> None:
        self._network = network
        self._clock = clock

    def fetch(self, transfer: Transfer) -> None:
        clock = self._clock
        tap = _TappedTransfer(transfer, len(clock.recording.requests), clock.send)
        clock.recording.requests.append(Request(transfer.request.url, clock.now))
        clock.addressees.transfers.append(transfer)
        self._network.fetch(tap)

    def connect(self, link: Link) -> None:
        clock = self._clock
        tap = _TappedLink(link, len(clock.recording.connections), clock.send)
        clock.recording.connections.append(Request(link.address, clock.now))
        clock.addressees.links.append(link)
        self._network.connect(tap)


class _TappedTransfer(Transfer):
    def __init__(self, real: Transfer, number: int, send: Callable[[Happening], None]) -> None:
        self._number, self._send = number, send
        self.request, self.window, self.on_abort = real.request, real.window, None
        real.on_abort = lambda: self.on_abort and self.on_abort()

    def progress(self, so_far: int, total: int, *, after: int = 0) -> None:
        self._send(Progress(self._number, so_far, total, after))

    def finish(
        self,
        body: str | bytes = "",
        error: int | None = None,
        *,
        after: int = 0,
        reason: str | None = None,
    ) -> None:
        text, data = (body, None) if isinstance(body, str) else ("", body)
        self._send(Finish(self._number, text, data, error, reason, after))


class _TappedLink(Link):
    def __init__(self, real: Link, number: int, send: Callable[[Happening], None]) -> None:
        self._number, self._send = number, send
        self.address, self.window = real.address, real.window
        self.on_send = self.on_close = None
        real.on_send = lambda message: self.on_send and self.on_send(message)
        real.on_close = lambda: self.on_close and self.on_close()

    def receive(self, message: Message, *, after: int = 0) -> None:
        names = (message.subject, message.sender, message.recipient)
        self._send(Receive(self._number, to_literal(message.content), *names, message.error, after))

    def lost(self, error: int = NetError.CLOSED_EARLY, *, after: int = 0) -> None:
        self._send(Lose(self._number, error, after))
