"""Playing a recording again: its times and arrivals take the place of the outside world."""

from __future__ import annotations

from collections import deque
from functools import partial

import trio

from ..model.errors import ReplayDiverged
from .arrivals import End, Happening
from .connections import Link
from .inbox import Inbox, Letter
from .interfaces import Network
from .journal import JournalClock
from .net import Transfer
from .recording import Recording, Request

LONGEST_SPIN = 50_000
"""Polls at one instant. A real-time run would have seen time pass long before."""


class ReplayClock(JournalClock):
    def __init__(self, inbox: Inbox, recording: Recording) -> None:
        super().__init__(inbox, recording)
        self._arrivals = deque(recording.arrivals)
        self._measured = deque(recording.measured)
        self._background = deque(recording.background)
        self._handlers_seen = 0
        self._polls = 0
        self._is_cut_short = False
        """The recorded run was interrupted here, or this one's host has stopped it."""

    def tap_network(self, given: Network | None) -> Network | None:
        return _RecordedNetwork(self) if self.recording.has_network else None

    def diverge(self, how: str) -> None:
        advice = "Replay it with the scenario and the options that recorded it."
        when = f"at {self.now / 1000:g} ms, after {self._handlers_seen} handlers"
        self.engine.fail(ReplayDiverged(f"the replay left its recording {when}: {how}. {advice}"))

    def counted(self, measured: int) -> int:
        time = self.now
        while self._measured and self._measured[0][0] <= self.position:
            time, self._polls = self._measured.popleft()[1], 0
        return time

    def polled(self, polls: int) -> None:
        self._polls = min(polls, self._polls + 1)
        if self._polls > LONGEST_SPIN:
            self.diverge("a handler keeps polling, where the recorded one went on")
        super().polled(polls)

    def let_in(self) -> None:
        arrivals = self._arrivals
        while arrivals and arrivals[0].position <= self.position and arrivals[0].now <= self.now:
            arrival = arrivals.popleft()
            self.admit(Letter(partial(self._deliver, arrival.what), None, None), arrival.due)
        if self.inbox.letters:
            super().let_in()
            self._is_cut_short |= self.engine.ended == "stopped"

    def _deliver(self, what: Happening) -> None:
        if isinstance(what, End) and self.recording.ended == "cancelled":
            self._is_cut_short = True
        try:
            self.addressees.deliver(self.engine, what)
        except IndexError:
            self.diverge("the recording answers a request that was not made")

    def time_outside(self) -> int:
        if self.in_background_task and self._background:
            return max(self.now, self._background.popleft())
        return super().time_outside()

    async def sleep_until(self, time: int, *, is_beat: bool) -> None:
        await super().sleep_until(time, is_beat=is_beat)
        if time > self.recording.length and not self._is_cut_short:
            self.diverge(f"it plays on, but the recorded run ended ({self.recording.ended})")

    async def reach_end(self) -> None:
        threads = trio.to_thread.current_default_thread_limiter()
        while True:
            position = self.position
            await trio.sleep(self.recording.length / 1e6 + 1)
            if position == self.position and not threads.borrowed_tokens and not self.waiting:
                self.diverge("a handler awaits something that the recording does not hold")

    def handler_ran(self, name: str) -> None:
        if not self._is_cut_short:
            if name != (expected := self._expected()):
                self.diverge(f"{name} ran, where the recording has {expected}")
            self._handlers_seen += 1

    def _expected(self) -> str:
        order, seen = self.recording.order, self._handlers_seen
        return self.recording.handlers[order[seen]] if seen < len(order) else "no more handlers"

    def finish(self) -> None:
        engine = self.engine
        if self._is_cut_short or engine.failure is not None:
            return
        if self._handlers_seen < len(self.recording.order):
            self.diverge(f"it ended ({engine.ended}), where the recording has {self._expected()}")
        elif engine.ended != self.recording.ended:
            self.diverge(f"it ended with {engine.ended!r}, not {self.recording.ended!r}")


class _RecordedNetwork(Network):
    def __init__(self, clock: ReplayClock) -> None:
        self._clock = clock

    def fetch(self, transfer: Transfer) -> None:
        transfers = self._clock.addressees.transfers
        self._expect(transfer.request.url, self._clock.recording.requests, len(transfers))
        transfers.append(transfer)

    def connect(self, link: Link) -> None:
        links = self._clock.addressees.links
        self._expect(link.address, self._clock.recording.connections, len(links))
        links.append(link)

    def _expect(self, address: str, recorded: list[Request], number: int) -> None:
        expected = repr(recorded[number].address) if number < len(recorded) else "nothing more"
        if repr(address) != expected and self._clock.engine.ended is None:
            self._clock.diverge(f"it asks for {address!r}, where the recording has {expected}")
