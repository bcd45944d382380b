"""The `run` command."""

from typing import Annotated

from typer import Option

from .outcome import report_failure
from .output import Format, printing
from .target import Target, with_target


@with_target
def run(
    target: Target,
    frames: Annotated[int | None, Option(min=1, help="End after this many frames.")] = None,
    form: Annotated[Format, Option("--format", help="What to print.")] = Format.TEXT,
    realtime: Annotated[bool, Option("--realtime", help="Play at the movie's own pace.")] = False,
) -> None:
    """Play a scenario or a movie, and print its trace."""
    import trio

    from director_async import Player, run_virtual

    scenario = target.load()
    try:
        with printing(form, scenario.rules) as sink:
            player = Player(scenario, realtime=realtime, frames=frames, sink=sink, keep=0)
            trio.run(player.run) if realtime else run_virtual(player.run)
    except BaseException as error:
        report_failure(error)
