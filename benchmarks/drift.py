"""How well real time holds its tempo: `python -m benchmarks.drift [SECONDS]`.

The baseline is the usual hand-written loop, which sleeps for one period after each frame's work.
"""

import asyncio
import statistics
import sys
import time
from collections.abc import Callable
from itertools import pairwise

import trio

from director_async import Movie, Player, Scenario, Window
from director_async.hosts import Stepper, run_in_asyncio

TEMPO = 60
WORK = 0.002
"""Seconds that each frame's handler blocks for."""


def make_player(frames: int, entries: list[float]) -> Player:
    class Timed:
        def enter_frame(self, win: Window) -> None:
            entries.append(time.perf_counter())
            time.sleep(WORK)

    movie = Movie("drift", frames=1, tempo=TEMPO, scripts=[Timed], loop=True)
    return Player(Scenario(movie), realtime=True, frames=frames)


def in_trio(frames: int, entries: list[float]) -> None:
    trio.run(make_player(frames, entries).run)


def in_asyncio(frames: int, entries: list[float]) -> None:
    asyncio.run(run_in_asyncio(make_player(frames, entries)))


def stepped(frames: int, entries: list[float]) -> None:
    with Stepper(make_player(frames, entries)) as stepper:
        while stepper.step():
            pass


def sleep_per_frame(frames: int, entries: list[float]) -> None:
    async def loop() -> None:
        for _ in range(frames):
            entries.append(time.perf_counter())
            time.sleep(WORK)
            await trio.sleep(1 / TEMPO)

    trio.run(loop)


def measure(name: str, host: Callable[[int, list[float]], None], seconds: float) -> None:
    entries: list[float] = []
    periods = round(seconds * TEMPO)
    cpu = time.process_time()
    host(periods + 1, entries)
    cpu, took = time.process_time() - cpu, entries[-1] - entries[0]
    errors = [abs(later - earlier - 1 / TEMPO) * 1000 for earlier, later in pairwise(entries)]
    drift, worst = took * TEMPO / periods - 1, statistics.quantiles(errors, n=100)[-1]
    print(f"{name:<18}{drift:>+9.3%}{worst:>17.1f} ms{cpu / took:>8.1%}")


def main() -> None:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    print(f"{seconds:g} s at {TEMPO} fps, with {WORK * 1000:g} ms of work in each frame")
    print(f"{'host':<18}{'drift':>9}{'period error, 99%':>20}{'CPU':>8}")
    measure("trio", in_trio, seconds)
    measure("asyncio", in_asyncio, seconds)
    measure("Stepper", stepped, seconds)
    measure("sleep per frame", sleep_per_frame, seconds)


if __name__ == "__main__":
    main()
