"""Repeating timeouts, beside the same timers on SimPy."""

from collections.abc import Iterator

import simpy

from director_async import Movie, Scenario, Window

from .measuring import compare_times

PERIODS = [50 + index % 200 for index in range(1_000)]
SECONDS = 10


def on_simpy() -> None:
    def timer(period: int) -> Iterator[object]:
        while True:
            yield world.timeout(period)

    world = simpy.Environment()
    for period in PERIODS:
        world.process(timer(period))
    world.run(SECONDS * 1000)


class Timers:
    def start_movie(self, win: Window) -> None:
        for index, period in enumerate(PERIODS):
            win.timeout(f"timer {index}", period, self.fire)

    async def fire(self, win: Window, timeout: object) -> None:
        pass


def scenario() -> Scenario:
    return Scenario(Movie("timers", frames=1, loop=True, scripts=[Timers]), seconds=SECONDS)


def measure() -> str:
    return compare_times("1,000 timeouts for 10 s, against SimPy", on_simpy, scenario())
