"""The `director-async` command. Commands import what they need only when they run."""

import io
import sys

import typer

from .check import check
from .compare import compare
from .diff import diff
from .fuzz import fuzz
from .inspect import inspect
from .orders import orders
from .outcome import command
from .replay import replay
from .rules import rules
from .run import run
from .view import view

app = typer.Typer(
    help="Director's main loop: play a scenario or a movie, fuzz its timing, and study its trace.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for function in (run, fuzz, replay, orders, inspect, check, diff, compare, view, rules):
    app.command()(command(function))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="director-async")
