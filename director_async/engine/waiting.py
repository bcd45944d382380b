"""The waiting window between enterFrame and exitFrame: the only place where anything arrives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.times import FOREVER, from_ticks
from . import routing
from .guard import STEP
from .trace import IDLES

if TYPE_CHECKING:
    from .playhead import Playhead

_DELIVER, _IDLE, _CLOSE = range(3)

FASTEST_IDLE = 1000
"""Microseconds between idles when idleHandlerPeriod is 0, "as often as possible"."""
LONGEST_IDLE_RUN = 120


class WaitingWindow:
    def __init__(self, head: Playhead) -> None:
        self._head = head
        self._clock = head.engine.clock
        self.idle_period: float = 1
        """In ticks (F7)."""
        self._opened = 0
        self._visit = 0
        self._next_idle = 0
        self._idled = False
        self._interrupted_at: int | None = self._clock.now

    def interrupt(self) -> None:
        """The playhead has moved or is about to, so this wait is over."""
        if self._interrupted_at is None:
            self._interrupted_at = self._clock.now
            if self._clock.waiting:
                self._clock.wake()

    async def wait(self) -> bool:
        """Deliver in time order until the frame's deadline. Returns False if cut short."""
        head, clock = self._head, self._clock
        engine = head.engine
        guard, windows = engine.guard, engine.windows.playing
        self._opened, self._idled, self._interrupted_at = clock.now, False, None
        self._visit = head.visit
        while self._interrupted_at is None:
            if guard.spend(STEP):
                await guard.checkpoint()
            time, step = self._next_step()
            is_next = len(windows) == 1 and time < clock.end
            if not is_next or (time > clock.now and not clock.skip_to(time)):
                await engine.baton.wait(head)
                if self._interrupted_at is not None:
                    break
                time, step = self._next_step()
            if step == _DELIVER:
                if (handlers := head.agenda.deliver_next()) is not None:
                    await handlers
            elif step == _IDLE:
                await self._idle()
            else:
                if self.idle_period <= 1:
                    self._next_idle = 0  # F8: each frame starts with an idle
                return True
        return False

    async def pass_turn(self) -> None:
        """A frame that jumps before its wait has opened still lets overdue windows go first."""
        head = self._head
        if len(head.engine.windows.playing) > 1 and head.announced and self._visit != head.visit:
            self._visit, self._interrupted_at = head.visit, self._clock.now
            await head.engine.baton.wait(head)

    def next_time(self) -> int:
        return self._next_step()[0] if self._interrupted_at is None else self._interrupted_at

    def delivers_at(self, time: int) -> bool:
        return self._interrupted_at is None and self._next_step() == (time, _DELIVER)

    def _next_step(self) -> tuple[int, int]:
        now, opened = self._clock.now, self._opened
        deadline = self._head.pacing.deadline
        closes = deadline if deadline > opened else opened
        due = self._head.agenda.next_due()
        if due <= now and due <= closes:
            return due, _DELIVER
        idle = self._next_idle if self._next_idle > opened else opened
        if idle >= deadline or now >= deadline:
            # No time is left for idle, but a frame that overran still gets one (F8).
            is_owed = not self._idled and (self.idle_period <= 1 or idle <= closes)
            idle = closes if is_owed else FOREVER
        if due <= closes and due <= idle:
            return due, _DELIVER
        return (closes, _CLOSE) if idle == FOREVER else (idle, _IDLE)

    async def _idle(self) -> None:
        head, visit = self._head, self._head.visit
        is_first, self._idled = not self._idled, True
        period = from_ticks(self.idle_period) or FASTEST_IDLE
        self._next_idle = self._clock.now + period
        await routing.broadcast(head, "idle")
        if is_first and head.input.mouse.pointer is not None and head.visit == visit:
            await head.input.mouse.within()  # I7
        elif head.movie.routes.get("idle") == () and len(head.engine.windows.playing) == 1:
            self._skip_idles(period)

    def _skip_idles(self, period: int) -> None:
        """No script hears them, so all those before the next arrival take one step and one row."""
        head, first = self._head, self._next_idle
        until = min(head.pacing.deadline, head.agenda.next_due(), self._clock.end)
        count = min((until - 1 - first) // period + 1, LONGEST_IDLE_RUN)
        if count > 0 and self._clock.skip_to(first + (count - 1) * period):
            self._next_idle = first + count * period
            head.engine.guard.spend(count * STEP)
            head.engine.write((first, head.place, 0, IDLES, None, None, period, count, None, None))
