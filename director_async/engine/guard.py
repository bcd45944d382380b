"""Keeps a run moving: it ends on time, loops that poll end, and loops that cannot are stopped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.errors import Runaway
from .stack import Stop

if TYPE_CHECKING:
    from .core import Engine

STEP = 1
REDRAW = 10
"""The work in one delivery or primitive, and in one that enters a frame or draws."""
WORK_AT_ONE_INSTANT = 200_000
WORK_PER_CHECKPOINT = 2_000

POLLS_PER_MILLISECOND = 1_000
POLLS_OF_A_SPIN = 20_000
"""Past this many, a handler is plainly waiting, and each poll takes a whole millisecond."""
POLLS_PER_REDRAW = 20

_STANDING_STILL = (
    "a loop never lets time pass: hold a frame from exit_frame, or await"
    " win.tempo_wait() or win.busy(ms) in the loop. If it waits for a net operation, poll once a"
    " frame instead: nothing arrives while a handler runs."
)


class Guard:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._work = 0
        self._work_at_this_instant = 0
        self._instant = 0
        self.polls = 0
        self._polled_at = 0

    def check_running(self) -> None:
        engine = self._engine
        if self._clock.now >= self._clock.end:
            engine.time_is_up()
        if engine.driver.unwinding:
            raise Stop

    def spend(self, work: int) -> bool:
        """Count work, and say whether it is time for a `checkpoint`."""
        self._work += work
        return self._work >= WORK_PER_CHECKPOINT

    async def checkpoint(self) -> None:
        """Let cancellation and Ctrl-C in."""
        work, self._work = self._work, 0
        self._check_progress(work)
        await self._clock.checkpoint()
        self.check_running()

    def look_in_vain(self) -> None:
        """A handler has looked for something that cannot change until it ends (N3)."""
        if self._engine.call is not None and self._engine.driver.is_current():
            self._check_progress(STEP)

    def _check_progress(self, work: int) -> None:
        if (instant := self._clock.current() - self._clock.stalled) != self._instant:
            self._instant, self._work_at_this_instant = instant, 0
        self._work_at_this_instant += work
        if self._work_at_this_instant >= WORK_AT_ONE_INSTANT:
            self._engine.fail(Runaway(_STANDING_STILL))
            raise Stop

    async def block(self, duration: int) -> None:
        """Let time pass with nothing delivered in any window."""
        clock = self._clock
        if duration > 0:
            await clock.block_until(min(clock.current() + duration, clock.end))
        self.check_running()

    def poll(self) -> None:
        """A handler has read the clock or a device. A loop that does so must see time pass (X3)."""
        engine, clock = self._engine, self._clock
        if engine.call is None or not engine.driver.is_current():
            return
        engine.call.disturbed = True
        if clock.current() != self._polled_at:
            self.polls = 0
        before, self.polls = self.polls % POLLS_PER_MILLISECOND, self.polls + 1
        is_slow = before == POLLS_PER_MILLISECOND - 1 or self.polls > POLLS_OF_A_SPIN
        if is_slow or clock.real:
            clock.polled(self.polls)
            self.check_running()
        self._polled_at = clock.now

    def redraw(self) -> None:
        """Drawing weighs more than a poll, but takes no time in a handler that polls nothing."""
        if self.polls:
            room = POLLS_PER_MILLISECOND - 1 - self.polls % POLLS_PER_MILLISECOND
            self.polls += min(POLLS_PER_REDRAW, room)
