"""The `replay` command."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .outcome import report_failure
from .output import Format, printing
from .target import Target, with_target


@with_target
def replay(
    target: Target,
    file: Annotated[Path, Argument(metavar="FILE", help="A saved schedule or recording.")],
    form: Annotated[Format, Option("--format", help="What to print.")] = Format.TEXT,
) -> None:
    """Play one saved schedule, under the rules and options that found it."""
    from director_async import Player, run_virtual
    from director_async.engine.simulate import Replayer
    from director_async.model.schedule import Schedule

    schedule = Schedule.load(file)
    scenario, chooser = schedule.apply(target.load()), Replayer(schedule)
    try:
        with printing(form, scenario.rules) as sink:
            run_virtual(Player(scenario, frames=schedule.frames, sink=sink, chooser=chooser).run)
    except BaseException as error:
        report_failure(error)
    for choice in chooser.unused():
        typer.echo(f"no longer applies: {choice}", err=True)
