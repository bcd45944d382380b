"""The moments from which a movie may be played on, and which of them to use next."""

import math
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass, field
from random import Random

from ..runs.checkpoints import Prefix
from ..runs.supervision import Asked
from .doors import Button, Screen
from .plans import PATIENCE, Discovery, Progress
from .sieges import Sieges

STINT = 4
"""Runs in a row from one spot, so that a checkpoint pays for itself."""
LEAD_SHARE = 0.85
"""Of the stints, while any spot is owed tries."""
MOST_SPOTS = 2_000
SPOTS_OF_A_RUN = 6
_RICH_RUN = 8
"""A run that finds so many branches counts as a whole success for its screen."""
_PLACES_OF_A_MENU = 24
_MOST_MISSES = 8
_MOST_LEADS = 3
_PROMISE_OF_A_LEVEL = 4
"""As much as a handful of new handlers."""


@dataclass
class Spot:
    prefix: Prefix
    promise: float
    """It grows with what was found there."""
    screen: Screen | None = None
    uses: float = 0
    """A long run counts as several."""
    mishaps: int = 0
    """Its runs that failed, or met a gap."""
    tries: int = 0
    """The runs that it is owed: to try places on the sprite `menu`, or its `openings`."""
    menu: Button | None = None
    misses: int = 0
    openings: set[int] = field(default_factory=set)

    @property
    def weight(self) -> float:
        return self.promise / math.pow(1 + (self.uses + 3 * self.mishaps) / STINT, 1.5)

    def owed(self, known: Set[int]) -> int:
        return min(self.tries, len(self.openings - known)) if self.openings else self.tries


@dataclass
class _Yield:
    """Of the runs from one screen."""

    successes: float = 1
    runs: int = 2


class Spots:
    def __init__(self, random: Random, sieges: Sieges) -> None:
        self._random, self._sieges = random, sieges
        self._spots = [Spot(Prefix(), 1)]
        self._leads: list[Spot] = []
        self._leads_to = Counter[int | Button]()
        """How many each opening or menu has had. It may be covered at one time, and not another."""
        self._menus: dict[Button, Prefix | None] = {}
        """Those that have had a lead, each with another way to it."""
        self._yields: dict[Screen | None, _Yield] = defaultdict(_Yield)
        self._spot, self._stint = self._spots[0], 0
        self.is_siege = False
        """Of the latest spot."""
        self._finds = 0
        """The runs that found something. What took many to find is rare, and so promises more."""

    def next(self, known: Set[int], runs_read: int, *, shuns_mishaps: bool) -> Spot:
        if not self._stint:
            self._leads, self.is_siege = [it for it in self._leads if it.owed(known)], False
            if self._leads and self._random.random() < LEAD_SHARE:
                owed = [it.owed(known) for it in self._leads]
                self._spot = self._random.choices(self._leads, owed)[0]
                self._stint = min(STINT, self._spot.owed(known))
            elif not self._leads and (spot := self._to_besiege(shuns_mishaps)):
                self._spot, self._stint, self.is_siege = spot, 1, True
            else:
                weights = [self._weight(it, shuns_mishaps) for it in self._spots]
                self._spot = self._random.choices(self._spots, weights)[0]
                self._stint = min(STINT, 1 + runs_read // 8)
        self._stint -= 1
        self._spot.uses += 1
        self._spot.tries -= bool(self._spot.tries)
        return self._spot

    def _to_besiege(self, shuns_mishaps: bool) -> Spot | None:
        sieges = self._sieges
        spots = [
            it
            for it in self._spots
            if sieges.is_due(it.screen) and not (shuns_mishaps and it.mishaps)
        ]
        weights = [sieges.worth(it.screen) ** 2 * it.weight for it in spots]
        return self._random.choices(spots, weights)[0] if spots else None

    def _weight(self, spot: Spot, shuns_mishaps: bool) -> float:
        there = self._yields[spot.screen]
        weight = spot.weight * (there.successes / there.runs) ** 2
        return weight / 100 if shuns_mishaps and spot.mishaps else weight

    def review(self, origin: Spot, length: int, news: list[Discovery], *, is_mishap: bool) -> None:
        """A run from there has ended."""
        origin.mishaps += is_mishap
        origin.uses += (length - origin.prefix.length) / (4 * PATIENCE)
        origin.promise += bool(news) * self._finds
        there = self._yields[origin.screen]
        there.successes += min(1, sum(len(it.found) for it in news) / _RICH_RUN)
        there.runs += 1

    def add(self, asked: Asked, length: int, news: list[Discovery], *, is_play: bool) -> None:
        """A run about timing is mostly a slow one, and so dear to play on from."""
        self._finds += 1
        places = [it for it in news if it.position < length]
        best = sorted(places[:-1], key=lambda it: len(it.found))[1 - SPOTS_OF_A_RUN :]
        for it in best + places[-1:]:
            promise = (
                (len(it.found) ** 0.25 + it.handlers**0.5) * self._finds * (1 if is_play else 0.2)
            )
            self._spots.append(Spot(prefix_of(asked, it.position), promise, it.screen))
        if len(self._spots) > MOST_SPOTS:
            self._spots = sorted(self._spots, key=lambda it: it.weight)[MOST_SPOTS // 4 :]

    def add_openings(self, origin: Spot, asked: Asked, progress: Progress, known: Set[int]) -> None:
        """A click on one button leaves the screen, and so the others there untried."""
        by_position = defaultdict(set)
        for code in progress.openings.keys() - known - origin.openings:
            if self._leads_to[code] < _MOST_LEADS:
                by_position[progress.openings[code]].add(code)
        for position, codes in sorted(by_position.items()):
            self._leads_to.update(codes)
            prefix = prefix_of(asked, position)
            self._leads.append(Spot(prefix, 0, tries=len(codes) + 1, openings=codes))

    def review_menu(self, origin: Spot, asked: Asked, progress: Progress) -> None:
        if origin.menu and (passage := progress.menus.get(origin.prefix.length)):
            # Another level may run no other code, and yet be the one that can be won.
            if passage.position < progress.length:
                promise = _PROMISE_OF_A_LEVEL * self._finds
                self._spots.append(Spot(prefix_of(asked, passage.position), promise, passage.to))
        elif origin.menu:
            origin.misses += 1
            if origin.misses == _MOST_MISSES:
                origin.tries = 0
                if prefix := self._menus.pop(origin.menu, None):
                    self._add_menu(origin.menu, prefix)

    def add_menus(self, origin: Spot | None, asked: Asked, progress: Progress) -> None:
        for position, (menu, *_) in progress.menus.items():
            if menu not in self._menus:
                self._add_menu(menu, prefix_of(asked, position))
            elif not (origin and origin.menu):
                self._menus[menu] = prefix_of(asked, position)

    def _add_menu(self, menu: Button, prefix: Prefix) -> None:
        self._menus[menu] = None
        self._leads_to[menu] += 1
        if self._leads_to[menu] <= _MOST_LEADS:
            self._leads.append(Spot(prefix, 0, tries=_PLACES_OF_A_MENU, menu=menu))


def prefix_of(asked: Asked, length: int) -> Prefix:
    early = enumerate(asked[:length])
    return Prefix(length, tuple((n, it.key, its) for n, (it, its) in early if its != it.usual))
