"""What waits to be delivered in one window. The engine orders it, never trio."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING, TypeAlias

from ..model.times import FOREVER

if TYPE_CHECKING:
    from .core import Engine

Action: TypeAlias = Callable[[int], Awaitable[object] | None]
"""Called in the waiting window, with the time at which it was due."""


class Delivery:
    """Deliveries in one `lane` keep their order even when they are due together."""

    __slots__ = ("action", "label", "lane")

    def __init__(self, action: Action, label: str, lane: object) -> None:
        self.action: Action | None = action
        self.label = label
        self.lane = lane


Entry: TypeAlias = tuple[int, int, int, Delivery]
"""Due time, rank among ties, serial number."""


def free_to_lead(entries: Iterable[Entry]) -> list[Entry]:
    """Of entries due together, in their usual order, those that are first in their lane."""
    leaders: dict[object, Entry] = {}
    for entry in entries:
        leaders.setdefault(entry[3].lane or entry[3], entry)
    return list(leaders.values())


class Agenda:
    def __init__(self, engine: Engine) -> None:
        self._clock = engine.clock
        self._choices = engine.choices
        self._serials = engine.serials
        self.heap: list[Entry] = []
        self._cancelled = 0

    def post(
        self, due: int, action: Action, label: str, lane: object = None, rank: int | None = None
    ) -> Delivery:
        """Ties go in the order of posting, unless `rank` gives an earlier serial number."""
        delivery = Delivery(action, label, lane)
        serial = next(self._serials)
        heappush(self.heap, (due, serial if rank is None else rank, serial, delivery))
        if self._clock.waiting:
            self._clock.wake()
        return delivery

    def repeat(self, due: int, delivery: Delivery, action: Action, rank: int) -> None:
        """Post again, from inside its own action, what has just been delivered."""
        delivery.action = action
        heappush(self.heap, (due, rank, next(self._serials), delivery))

    def cancel(self, delivery: Delivery | None) -> None:
        if delivery is None or delivery.action is None:
            return
        delivery.action = None
        self._cancelled += 1
        # A watchdog that is set afresh in every frame must not grow the heap.
        if self._cancelled > 64 + len(self.heap) // 2:
            self.heap = [entry for entry in self.heap if entry[3].action]
            heapify(self.heap)
            self._cancelled = 0

    def next_due(self) -> int:
        heap = self.heap
        while heap:
            if heap[0][3].action:
                return heap[0][0]
            heappop(heap)
            self._cancelled -= 1
        return FOREVER

    def deliver_next(self) -> Awaitable[object] | None:
        """Call only after `next_due` has found something."""
        entry = heappop(self.heap)
        if self._choices.chooser is not None and self.next_due() == entry[0]:
            entry = self._break_tie(entry)
        due, _, _, delivery = entry
        action, delivery.action = delivery.action, None
        return action(due) if action else None

    def _break_tie(self, first: Entry) -> Entry:
        tied = [first]
        while self.next_due() == first[0]:
            tied.append(heappop(self.heap))
        leaders = free_to_lead(tied)
        labels = [entry[3].label for entry in leaders]
        chosen = leaders[self._choices.option("tie", " | ".join(labels), labels)]
        for entry in tied:
            if entry is not chosen:
                heappush(self.heap, entry)
        return chosen
