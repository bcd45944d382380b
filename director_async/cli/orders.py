"""The `orders` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from . import destinations, saved, searching
from .outcome import FINDING, INTERRUPTED
from .target import Target, with_target


@with_target
def orders(
    target: Target,
    runs: searching.Runs = None,
    seed: searching.Seed = 0,
    budget: searching.Budget = None,
    most: Annotated[int, Option(min=1, help="List at most this many orders.")] = 50,
    save: Annotated[
        Path | None, Option(metavar="FOLDER", help="Save a schedule for each order there.")
    ] = None,
    strategy: searching.StrategyOption = searching.Strategy.MIXED,
    step: searching.Step = 10,
    frames: searching.Frames = None,
    jobs: searching.Jobs = 1,
    scheduler: searching.Scheduler = None,
) -> None:
    """List the orders in which timeouts, completions and inputs can arrive."""
    from director_async import survey_orders

    scenario = target.load()
    if save is not None:
        save.mkdir(parents=True, exist_ok=True)
    with searching.progress_bar(runs, budget) as progress:
        survey = survey_orders(
            scenario,
            most=most,
            runs=runs,
            seed=seed,
            budget=budget,
            strategy=strategy,
            step=step,
            frames=frames,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    print(survey.summary(), end="\n\n")
    for number, order in enumerate(survey.orders, 1):
        print(order)
        if save is not None:
            destinations.check_schedule(path := save / f"order-{number}.json")
            saved.remember(target, order.schedule).save(path)
            print(f"        {saved.replay_command(target, path)}")
    if survey.failed or survey.stopped == "interrupted":
        raise typer.Exit(FINDING if survey.failed else INTERRUPTED)
    searching.refuse_if_none_played(survey.runs, survey.unsupported)
