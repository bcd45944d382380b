"""What making a recording and replaying one have in common."""

from __future__ import annotations

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from .arrivals import Addressees
from .inbox import Inbox
from .interfaces import Network
from .realtime import RealClock
from .recording import Recording
from .trace import Record, Sink

_started_by: ContextVar[object] = ContextVar("started by", default=None)


class JournalClock(RealClock, ABC):
    def __init__(self, inbox: Inbox, recording: Recording) -> None:
        super().__init__(inbox)
        self.recording = recording
        self.addressees = Addressees()

    @contextlib.contextmanager
    def running(self, in_handler: Callable[[], bool]) -> Iterator[None]:
        token = _started_by.set(self)
        try:
            with super().running(in_handler):
                yield
        finally:
            _started_by.reset(token)

    @property
    def in_background_task(self) -> bool:
        """In one that the movie started, which a replay starts too. A host's tasks are absent."""
        return _started_by.get() is self

    def tap_sink(self, sink: Sink | None) -> Sink:
        def tapped(record: Record) -> None:
            if sink is not None:
                sink(record)
            if record.event == "handler":
                sprite = f" of sprite {record.channel}" if record.channel else ""
                self.handler_ran(f"{record.script}.{record.name}{sprite} in {record.window!r}")

        return tapped

    @abstractmethod
    def tap_network(self, given: Network | None) -> Network | None: ...

    @abstractmethod
    def handler_ran(self, name: str) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """The run is over, and was not cancelled."""
