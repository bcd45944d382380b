"""Timing, shared by the benchmarks."""

import gc
import time
from collections.abc import Callable
from typing import Any

from director_async import Player, Scenario, run_virtual

ROUNDS = 7


def best_times(*works: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """The least seconds for each. They take turns, so that a noisy spell hits all alike."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            gc.collect()
            start = time.perf_counter()
            work()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def playing(scenario: Scenario, **options: Any) -> Callable[[], object]:
    return lambda: run_virtual(Player(scenario, **options).run)


def compare_times(work: str, baseline: Callable[[], object], scenario: Scenario) -> str:
    theirs, traced, untraced = best_times(baseline, playing(scenario), playing(scenario, keep=0))
    ours = (f"{time * 1000:.0f} ms, {time / theirs:.2f}x its time" for time in (traced, untraced))
    return row(work, f"{theirs * 1000:.0f} ms", *ours)


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
