"""Playing a run on, to see whether its timers level off."""

import re
from collections import Counter, deque

from director_async import Player, Timeout, Window
from director_async.model.verdicts import Judgement

from .case import Case
from .timers import count_timers

MOST_TIMERS = 5_000
MOST_LEAPS = 1_000
MOST_FIRINGS = 60_000
"""At any of these three, timers that are still growing are taken to have no end."""
_PATIENCE = 12
"""Leaps in which there must be a new timer."""
_AWAKE = 20
_SERIAL = re.compile(r"\d[\da-f]*")


class Census:
    """Firing every timer in every leap would take minutes. So of many long-lived ones whose names
    are alike, only the first stay awake. If one of those ends, so might the sleepers.
    """

    def __init__(self, enough: int) -> None:
        """Fewer timers than `enough` show nothing, so until then it does not count the cost."""
        self.has_levelled = self.has_enough = False
        self._enough = enough
        self._known: set[Timeout] = set()
        self._births = deque[list[Timeout]]()
        self._counts = deque[int](maxlen=_PATIENCE)
        self._families = Counter[str]()
        self._witnesses: list[Timeout] = []
        self._asleep = self._firings = 0

    async def take(self, case: Case) -> tuple[Player, Judgement]:
        self._firings = MOST_FIRINGS if case.is_variant else 0
        return await case.played_on(self._goes_on, MOST_LEAPS, self._watch)

    def _watch(self, player: Player) -> None:
        also = player.after_frame

        async def look() -> None:
            count = count_timers(player.window)
            self.has_enough |= count >= self._enough
            if count > MOST_TIMERS:
                player.stop()
            elif also is not None:
                await also()

        player.after_frame = look

    def _goes_on(self, win: Window, leaps: int) -> bool:
        self._births.append([it for it in win.timeouts.values() if it not in self._known])
        self._known.update(self._births[-1])
        self._counts.append(count := count_timers(win))
        self._firings += count - self._asleep
        if leaps < _PATIENCE:
            return True
        for timeout in (it for it in self._births.popleft() if it.live):
            self._families[family := _SERIAL.sub("", timeout.name)] += 1
            if self._families[family] == _AWAKE:
                self._witnesses.append(timeout)
            elif self._families[family] > _AWAKE:
                timeout.period, self._asleep = 0, self._asleep + 1
        is_mortal = not all(it.live for it in self._witnesses)
        self.has_levelled = is_mortal or count <= self._counts[0]
        return not self.has_levelled and not (self.has_enough and self._firings > MOST_FIRINGS)
