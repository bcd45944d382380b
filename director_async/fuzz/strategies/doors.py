"""Doors are sprites that lead off their screen. Some have led to something new, and some never do.

A player who picks buttons at random would spend most of its time in the help pages.
A menu is a door whose scripts ask where the pointer is, and so may lead to many places.
"""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from director_async import Window

Screen: TypeAlias = tuple[str, int]
"""A movie and a marker."""
Button: TypeAlias = tuple[Screen, int]
"""With its channel."""

_DULL = 0.2
"""Of the finds on the richest screen."""


def screen_of(win: Window) -> Screen:
    return win.movie.name, win.marker()


@dataclass
class Doors:
    """The counts of one run, or of many."""

    pressed: Counter[Button] = field(default_factory=Counter)
    left_by: Counter[Button] = field(default_factory=Counter)
    paid: Counter[Button] = field(default_factory=Counter)
    finds: Counter[Screen] = field(default_factory=Counter)
    """The turns that showed something new, after the first on that screen."""

    def add(self, other: "Doors") -> None:
        self.pressed.update(other.pressed)
        self.left_by.update(other.left_by)
        self.paid.update(other.paid)
        self.finds.update(other.finds)

    def odds(self) -> dict[Button, float]:
        """For each button that mostly leads off its screen, how readily to press it again."""
        odds = {
            it: ((1 + self.paid[it]) / (2 + times)) ** 2
            for it, times in self.left_by.items()
            if 2 * times >= self.pressed[it]
        }
        # There is no reason to stay on a dull screen, so its best door is like any button.
        enough = _DULL * max(self.finds.values(), default=0)
        best: dict[Screen, float] = {}
        for (screen, _), its in odds.items():
            if self.finds[screen] <= enough:
                best[screen] = max(its, best.get(screen, 0))
        return {it: its / best.get(it[0], 1) for it, its in odds.items()}


class Passage(NamedTuple):
    """Through a menu."""

    menu: Button
    to: Screen
    position: int
    """At which it was seen to have led there."""


class DoorLog:
    """Follows one stretch of play."""

    def __init__(self) -> None:
        self.doors = Doors()
        self.menus: dict[int, Passage] = {}
        """By the position of the move."""
        self.screen: Screen | None = None
        self.turns = Counter[Screen]()
        self._last: tuple[int, Button, bool] | None = None
        self._unpaid: deque[Button] = deque(maxlen=2)
        """Another screen may lie between a door and what it leads to."""

    def press(self, position: int, button: Button, *, is_menu: bool) -> None:
        self.doors.pressed[button] += 1
        self._last = position, button, is_menu

    def look(self, position: int, screen: Screen, *, has_news: bool) -> None:
        if self._last is not None and self._last[1][0] != screen:
            (pressed_at, button, is_menu), self._last = self._last, None
            if is_menu:
                self.menus[pressed_at] = Passage(button, screen, position)
            self.doors.left_by[button] += 1
            self._unpaid.append(button)
        if has_news:
            self.doors.paid.update(self._unpaid)
            self._unpaid.clear()
            self.doors.finds[screen] += screen == self.screen
        self.turns[screen] += 1
        self.screen = screen
