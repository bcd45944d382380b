"""The `fuzz` command."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from . import destinations, saved, searching
from .outcome import FINDING, INTERRUPTED
from .target import Target, with_target

if TYPE_CHECKING:
    from director_async import Schedule

FINDINGS = Path(".director-async")


@with_target
def fuzz(
    target: Target,
    runs: searching.Runs = None,
    seed: searching.Seed = 0,
    budget: searching.Budget = None,
    save: Annotated[
        Path | None,
        Option(metavar="FILE", help=f"Save a failing schedule here, and not in {FINDINGS}/."),
    ] = None,
    view: destinations.View = None,
    detect: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Also fail on: stale, unread, stuck, outcome, or all."),
    ] = None,
    start: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Start from a recording or a saved schedule."),
    ] = None,
    strategy: searching.StrategyOption = searching.Strategy.MIXED,
    step: searching.Step = 10,
    frames: searching.Frames = None,
    jobs: searching.Jobs = 1,
    scheduler: searching.Scheduler = None,
) -> None:
    """Search for a timing that breaks a scenario or a movie, and shrink it."""
    from director_async import explore

    if save is not None:
        destinations.check_schedule(save)
    if view is not None:
        destinations.check_page(view)
    scenario, schedule = (target.load(), None) if start is None else saved.recall(target, start)
    with searching.progress_bar(runs, budget) as progress:
        report = explore(
            scenario,
            runs=runs,
            seed=seed,
            budget=budget,
            detect=detect or (),
            start=schedule,
            strategy=strategy,
            step=step,
            frames=frames,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    print(report)
    if (failure := report.failure) is not None:
        path = _save(target, saved.remember(target, failure.schedule), save)
        print(f"\nTo replay it:\n  {saved.replay_command(target, path)}")
        if view is not None:
            title = "; ".join(failure.story[:3]) or "A failure at the usual timing"
            destinations.write_view(view, failure.trace, failure.error, title)
        raise typer.Exit(FINDING)
    if report.stopped == "interrupted":
        raise typer.Exit(INTERRUPTED)
    searching.refuse_if_none_played(report.runs, report.unsupported)


def _save(target: Target, schedule: "Schedule", path: Path | None) -> Path:
    if path is None:
        # Named after its content, so that no finding replaces another.
        digest = hashlib.sha256(target.target.encode(errors="replace") + schedule.to_json())
        path = FINDINGS / f"failure-{digest.hexdigest()[:8]}.json"
        FINDINGS.mkdir(exist_ok=True)
    schedule.save(path)
    return path
