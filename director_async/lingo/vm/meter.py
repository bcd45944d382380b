"""Stops a handler that runs on while the movie stands still, and a run that eats memory."""

from __future__ import annotations

import gc
from functools import cache
from time import monotonic, thread_time
from typing import TYPE_CHECKING

import psutil

from director_async.lingo import limits
from director_async.lingo.errors import Exhausted, TooCostly

if TYPE_CHECKING:
    from director_async import Window

_LOOK_EVERY = 0.01  # seconds: too short to fill much memory, and a look takes about 50 µs
_LONGEST_STEP = 2.0  # any more between two looks was spent by the host, while no script ran


class Meter:
    """Progress is a new event, or time passing for a script that watches the clock or a device.

    Instructions are counted, so that limit replays. Time and memory are measured: no count could
    foresee what a builtin, or the engine on its behalf, will spend.
    """

    def __init__(self, win: Window) -> None:
        self._win = win
        self.watching = False
        self._checked_at = -1.0
        self._instructions = 0
        self._seconds = 0.0
        self._looked_at = thread_time()
        self._next_look = monotonic() + _LOOK_EVERY
        self._memory_at_start: int | None = None

    def start_event(self) -> None:
        self._instructions, self._seconds = 0, 0.0
        limits.watchdog.set(self.spend)

    def spend(self, instructions: int = 0) -> None:
        self._instructions += instructions
        if self._instructions > limits.INSTRUCTIONS_WITHOUT_PROGRESS:
            most = limits.INSTRUCTIONS_WITHOUT_PROGRESS
            self._require_progress(Exhausted, f"{most:,} instructions")
        if monotonic() > self._next_look:
            self._look_at_memory()
            self._look_at_time()
            self._next_look = monotonic() + _LOOK_EVERY

    def _require_progress(self, error: type[Exhausted], spent: str) -> None:
        now = self._win.now
        has_progressed = self.watching and now != self._checked_at
        self._checked_at, self.watching = now, False
        self._instructions, self._seconds = 0, 0.0
        if not has_progressed:
            raise error(f"a loop has run {spent} while the movie stood still")

    def _look_at_time(self) -> None:
        last, self._looked_at = self._looked_at, thread_time()
        self._seconds += min(self._looked_at - last, _LONGEST_STEP)
        if self._seconds > limits.SECONDS_WITHOUT_PROGRESS:
            self._require_progress(TooCostly, f"for {limits.SECONDS_WITHOUT_PROGRESS:g} seconds")

    def _look_at_memory(self) -> None:
        if self._memory_at_start is None:
            # What earlier runs left behind would otherwise raise each later run's ceiling.
            if _memory() > _memory_at_first_look() + limits.MEMORY_BYTES:
                gc.collect()
            self._memory_at_start = _memory()
        elif _memory() > self._memory_at_start + limits.MEMORY_BYTES:
            most = limits.MEMORY_BYTES >> 20
            raise TooCostly(f"the run has passed the limit of {most:,} MiB of memory")


def _memory() -> int:
    return int(psutil.Process().memory_info().rss)


_memory_at_first_look = cache(_memory)
