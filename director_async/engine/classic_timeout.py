"""The classic timeOut event, which comes after a spell without input (C1 to C5)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.times import check_number, from_ticks
from . import routing
from .agenda import Delivery

if TYPE_CHECKING:
    from .playhead import Playhead


class ClassicTimeout:
    """Lingo's timeoutLength, timeoutLapsed, timeoutMouse, timeoutKeyDown and timeoutPlay."""

    def __init__(self, head: Playhead) -> None:
        self._head = head
        self.reset_by_mouse = True
        self.reset_by_key = True
        self.reset_by_play = False
        self._length: float = 10_800
        self._delivery: Delivery | None = None
        self.reset()

    @property
    def length(self) -> float:
        """In ticks. At 0 the event never comes."""
        return self._length

    @length.setter
    def length(self, ticks: float) -> None:
        check_number(ticks, "timeoutLength", "ticks")
        self._length = ticks
        self._arm()

    @property
    def lapsed(self) -> int:
        engine = self._head.engine
        engine.guard.poll()
        return (engine.clock.now - self._since) * 60 // 1_000_000

    @lapsed.setter
    def lapsed(self, ticks: int) -> None:
        self._since = self._head.engine.clock.now - from_ticks(ticks)
        self._arm()

    def reset(self) -> None:
        self.lapsed = 0

    def _arm(self) -> None:
        head = self._head
        head.agenda.cancel(self._delivery)
        if self._length:
            due = max(self._since + from_ticks(self._length), head.engine.clock.now)
            self._delivery = head.agenda.post(due, self._fire, "timeOut")

    async def _fire(self, due: int) -> None:
        head = self._head
        head.engine.record(head, "timeOut", None, None, due)
        self.reset()
        await routing.after_primary(head, "timeOut", routing.frame_levels(head, "timeOut"))
