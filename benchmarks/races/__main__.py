"""Runs to failure over many seeds, beside two baselines: python -m benchmarks.races"""

import argparse
import statistics
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from director_async import explore, simulate

from . import CONTROLS, FIELD_RACES, HARD_CONDITIONS

RACES = FIELD_RACES | HARD_CONDITIONS
TIE_RUNS = 50
"""At the usual times these races have few ties, so more runs would repeat the same schedules."""


def is_minimal(scenario, schedule):
    """Checked through `simulate`, and so independently of the shrinker."""

    def passes(choices):
        try:
            with warnings.catch_warnings(action="ignore"):
                simulate(scenario, schedule=schedule.replace(choices=choices))
        except AssertionError:
            return False
        return True

    choices = schedule.choices
    fewer = (choices[:n] + choices[n + 1 :] for n in range(len(choices)))
    return not passes(choices) and all(map(passes, fewer))


def summary(reports):
    """The median and the worst. A seed that missed counts as endless."""
    runs = [report.runs if report.failure else float("inf") for report in reports]
    if not any(report.failure for report in reports):
        return "never"
    return f"{statistics.median(runs):,.0f} / {max(runs):,.0f}".replace("inf", "miss")


def measure(options, name):
    def campaigns(scenario, runs, strategy="mixed"):
        return [explore(scenario, runs=runs, seed=n, strategy=strategy) for n in seeds]

    seeds = range(options.seeds)
    race = RACES[name](repaired=False)
    mixed, uniform = campaigns(race, options.runs), campaigns(race, options.runs, "uniform")
    schedules = [report.failure.schedule for report in mixed if report.failure]
    minimal = sum(is_minimal(race, schedule) for schedule in schedules)
    alarms = sum(bool(it.failure) for it in campaigns(RACES[name](repaired=True), options.clean))
    rate = sum(bool(it.failure) for it in uniform) / sum(it.runs - 1 for it in uniform)
    sizes = sorted({len(schedule) for schedule in schedules}) or [0]
    cells = (
        name,
        summary(mixed),
        summary(uniform),
        f"{rate:.2%}",
        summary(campaigns(race, TIE_RUNS, "ties")),
        "-".join(map(str, sorted({sizes[0], sizes[-1]}))),
        f"{minimal}/{len(schedules)}",
        alarms,
    )
    return cells, minimal == options.seeds and not alarms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--runs", type=int, default=2000, help="most runs for a seed")
    parser.add_argument("--clean", type=int, default=100, help="runs for a seed on each twin")
    parser.add_argument("--hard", action="store_true", help="the made-up hard conditions instead")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    print("| Race | Default | Uniform | Uniform rate | Ties alone | Choices | Minimal | Alarms |")
    print("|---" * 8 + "|")
    all_is_well = True
    with ProcessPoolExecutor(options.jobs) as pool:
        names = HARD_CONDITIONS if options.hard else FIELD_RACES
        for cells, is_well in pool.map(partial(measure, options), names):
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            all_is_well &= is_well
    for name, make in CONTROLS.items():
        report = explore(make(), runs=options.runs)
        print(f"\nControl, {name}: {report.summary()}")
        all_is_well &= report.failure is None
    return 0 if all_is_well else 1


if __name__ == "__main__":
    sys.exit(main())
