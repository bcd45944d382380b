"""A siege is long play on one screen, because its scripts could lead to much that has never run.

A level shows nothing new until it is won or lost, so by its finds alone it would be given up.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Set

from .doors import Screen

SHORTEST_SIEGE = 80
"""In turns."""
_HALF_THE_PLAY = 10
"""A screen with so many prospects to itself gets half of the time."""
_MOST_WORTH = 40
"""Or code that nothing can reach would take all of it."""


class Sieges:
    def __init__(self) -> None:
        self._prospects: dict[Screen, set[int]] = defaultdict(set)
        self._worth: dict[Screen | None, float] = {}
        self._turns = {True: 0, False: 0}
        """Played so far, by whether in a siege."""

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

    def count(self, turns: int, *, is_siege: bool) -> None:
        self._turns[is_siege] += turns

    def worth(self, screen: Screen | None) -> float:
        return self._worth.get(screen, 0)

    def is_due(self, screen: Screen | None) -> bool:
        """Whether sieges have had less time than that screen would justify."""
        worth = min(self.worth(screen), _MOST_WORTH)
        return self._turns[True] * _HALF_THE_PLAY < self._turns[False] * worth
