"""Stops a handler that runs on and on while the movie stands still."""

from __future__ import annotations

from typing import TYPE_CHECKING

from director_async.lingo import limits
from director_async.lingo.errors import ScriptError

if TYPE_CHECKING:
    from director_async import Window


class Meter:
    """Progress is a new event, or time passing for a script that watches the clock or a device."""

    def __init__(self, win: Window) -> None:
        self._win = win
        self._checked_at = -1.0
        self.watching = False
        self.spent = 0

    def spend(self, instructions: int) -> None:
        self.spent += instructions
        if self.spent > limits.INSTRUCTIONS_WITHOUT_PROGRESS:
            self._check()

    def _check(self) -> None:
        now = self._win.now
        has_progressed = self.watching and now != self._checked_at
        self._checked_at, self.watching, self.spent = now, False, 0
        if not has_progressed:
            most = limits.INSTRUCTIONS_WITHOUT_PROGRESS
            raise ScriptError(f"a loop has run {most:,} instructions while the movie stood still")
