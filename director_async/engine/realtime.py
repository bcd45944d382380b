"""Movie time paced by the wall clock.

`now` moves to exactly the scheduled times, as in virtual time, so a late wake-up or a little work
never changes the order. The wall clock only holds it back, against absolute deadlines. Three
things move `now` by a measured amount: a handler's own trio awaits, a polling loop, and a stall.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import trio

from ..model.times import frame_period
from .clock import Clock
from .guard import POLLS_PER_MILLISECOND, WORK_PER_CHECKPOINT
from .inbox import Inbox, Letter
from .wall import Wall

if TYPE_CHECKING:
    from .core import Engine

SPIN = 10_000
"""A handler that still polls after this many microseconds is waiting for something."""


class RealClock(Clock):
    real = True
    engine: Engine

    def __init__(self, inbox: Inbox) -> None:
        super().__init__()
        self.inbox = inbox
        self.position = (0, 0)
        """Handlers ended, and looks at the clock since. It names a point in a recording."""
        self._wall = Wall()
        self._first_poll = 0
        self._wait = trio.CancelScope()
        self._parked_until: int | None = None
        """The engine itself has suspended the loop, and will take `now` no further than this."""
        self._awaiting_since: int | None = None
        """A handler has been in a trio await of its own since this wall time."""
        self._stamp: int | None = None
        self._last_stamp = 0

    @contextlib.contextmanager
    def running(self, in_handler: Callable[[], bool]) -> Iterator[None]:
        watcher = _OwnAwaits(self)
        trio.lowlevel.add_instrument(watcher)
        try:
            with self._wall.excusing_collections():
                yield
        finally:
            trio.lowlevel.remove_instrument(watcher)

    # Time in a handler

    def current(self) -> int:
        if self._stamp is not None:
            return self._stamp
        if not self.engine.driver.is_current():
            return self.time_outside()
        if self.engine.call is not None:
            self._count_stall()
        return self.now

    def sync(self) -> None:
        self._count_stall()
        self.let_in()

    def handler_ended(self) -> None:
        self.sync()
        self.position = (self.position[0] + 1, 0)

    def polled(self, polls: int) -> None:
        wall = self._wall.read()
        if polls == 1:
            self._first_poll = wall
        is_spin = polls >= POLLS_PER_MILLISECOND or wall - self._first_poll >= SPIN
        # In whole milliseconds, which keeps a recording of a spin short.
        passed = (self._wall.paced() - self.now) // 1000 * 1000 if is_spin else 0
        if passed > 0:
            self.engine.stage.poll()
        self.look(self.now + passed)
        self.let_in()

    def _count_stall(self) -> None:
        before = self.now
        self.look(self._wall.catch_up(before))
        self.stalled += self.now - before

    def look(self, measured: int) -> None:
        """The one way in which a measurement reaches `now`."""
        self.position = (self.position[0], self.position[1] + 1)
        if (time := self.counted(min(measured, self.end))) > self.now:
            self.now = time
            # An overloaded movie never waits, and other tasks still need their turn.
            if not self.engine.guard.spend(0):
                self.engine.guard.spend(WORK_PER_CHECKPOINT)

    def counted(self, measured: int) -> int:
        return measured

    def await_begins(self) -> None:
        if self._parked_until is None and self.engine.call is not None:
            self._awaiting_since = self._wall.read()
            self.look(self.now)
            self.let_in()

    def await_ends(self) -> None:
        if self._awaiting_since is not None:
            time, self._awaiting_since = self._reach(), None
            self.look(time)

    async def reach_end(self) -> None:
        while True:
            left = (self.end - self._wall.read()) / 1e6
            await trio.sleep(min(max(left, 0.002), 1))  # Stopping moves the end.
            if self._awaiting_since is not None and self._reach() >= self.end:
                self.time_is_up()

    def time_is_up(self) -> None:
        self.engine.time_is_up()

    # Waiting

    def skip_to(self, time: int) -> bool:
        return False

    def wake(self) -> None:
        self._wait.cancel()

    async def wait_until(self, time: int) -> None:
        ends_frame = time >= self.engine.windows.stage.pacing.deadline
        self.waiting, self._wait = True, trio.CancelScope()
        try:
            with self._wait:
                await self.sleep_until(time, is_beat=ends_frame)
        finally:
            self.waiting = False
        if not self._wait.cancel_called:
            self.now = time

    async def block_until(self, time: int) -> None:
        try:
            await self.sleep_until(time, is_beat=True)
        except trio.Cancelled:
            self.look(min(time, self._wall.paced()))
            raise
        self.now = time

    async def sleep_until(self, time: int, *, is_beat: bool) -> None:
        self._parked_until = time
        try:
            self.let_in()
            await self._wall.sleep(self.now, time, is_beat=is_beat)
        finally:
            self._parked_until = None

    async def checkpoint(self) -> None:
        with self.holding():
            await trio.lowlevel.cancel_shielded_checkpoint()

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        """Suspend the loop for a host, or for other tasks. No movie time passes."""
        pacing = self.engine.windows.stage.pacing
        self.look(self.now)
        self._parked_until = self.now
        try:
            self.let_in()
            with self._wall.lent(min(pacing.deadline, self.now + frame_period(pacing.tempo))):
                yield
        finally:
            self._parked_until = None
            self.look(self.now)

    # Arrivals from outside

    def notify(self) -> None:
        """A running handler is not disturbed: it lets letters in when it next meets the engine."""
        if self._parked_until is not None or self._awaiting_since is not None:
            self.let_in()

    def let_in(self) -> None:
        for letter in self.inbox.take():
            posted = 0 if letter.posted is None else self._wall.paced(letter.posted)
            # In a wait it is due strictly later, so a replay knows on which side of `now` it fell.
            earliest = self.now + (1 if self.waiting else 0) if self._parked_until else 0
            self.admit(letter, self._stamp_for(posted, earliest))

    def admit(self, letter: Letter, due: int) -> None:
        self._stamp = due
        try:
            letter.action()
        except Exception as error:
            self.engine.fail(error)
        finally:
            self._stamp = None

    def time_outside(self) -> int:
        return self._stamp_for(self._wall.paced(), self.now)

    def _stamp_for(self, wall: int, earliest: int) -> int:
        self._last_stamp = max(self._last_stamp, earliest, min(wall, self._reach()))
        return self._last_stamp

    def _reach(self) -> int:
        """The latest time that `now` is sure to get to."""
        if self._awaiting_since is not None:
            return self.now + self._wall.read() - self._awaiting_since
        return self._parked_until or self.now


class _OwnAwaits(trio.abc.Instrument):
    def __init__(self, clock: RealClock) -> None:
        self._clock = clock
        self._engine = clock.engine

    def _drives(self, task: trio.lowlevel.Task) -> bool:
        return bool(self._engine.windows.playing) and task is self._engine.driver.task

    def before_task_step(self, task: trio.lowlevel.Task) -> None:
        if self._drives(task):
            self._clock.await_ends()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        if self._drives(task):
            self._clock.await_begins()
