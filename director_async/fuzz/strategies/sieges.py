"""A siege is long play on one screen, because its scripts could lead to much that has never run.

A level shows nothing new until it is won or lost, so by its finds alone it would be given up.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Set

from .doors import Screen
from .plans import Siege

SHORTEST_SIEGE = 80
"""In turns."""
_HALF_THE_PLAY = 10
"""A screen with so many prospects to itself deserves half of the play."""
_MOST_SHARE = 0.75
"""Of the play. Or code that nothing can reach would take all of it."""


class Sieges:
    def __init__(self) -> None:
        self._prospects: dict[Screen, set[int]] = defaultdict(set)
        self._worth: dict[Screen | None, float] = {}
        self._turns = Counter[Screen | None]()
        self._turns_in_all = self._turns_in_sieges = 0

    def learn(self, prospects: Mapping[Screen, Set[int]], known: Set[int]) -> None:
        for screen, codes in prospects.items():
            self._prospects[screen] |= codes
        for codes in self._prospects.values():
            codes -= {it for it in codes if it in known}
        # A script that runs on every screen speaks for none.
        screens = Counter(code for codes in self._prospects.values() for code in codes)
        self._worth = {
            screen: math.fsum(1 / screens[it] for it in codes)
            for screen, codes in self._prospects.items()
        }

    def count(self, turns: Counter[Screen], siege: Siege | None) -> None:
        """Of one stretch of play. A siege counts whole, as some screens pass by themselves."""
        self._turns.update({siege.screen: max(turns.total(), siege.turns)} if siege else turns)
        self._turns_in_all += turns.total()
        self._turns_in_sieges += turns.total() if siege else 0

    def worth(self, screen: Screen | None) -> float:
        return self._worth.get(screen, 0)

    def is_due(self, screen: Screen | None) -> bool:
        """Whether it has had less of the play than it deserves."""
        share = self.worth(screen) / (self.worth(screen) + _HALF_THE_PLAY)
        has_room = self._turns_in_sieges < _MOST_SHARE * self._turns_in_all
        return has_room and self._turns[screen] < share * self._turns_in_all
