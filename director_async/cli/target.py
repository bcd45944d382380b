"""TARGET and the options that shape it, which every command that plays one shares."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from director_async.model.errors import InputError

if TYPE_CHECKING:
    from director_async import Scenario

_MOVIE_OPTIONS = ("serve", "latency", "stall", "run_mode", "param", "stub")


def _many(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=f"{help} May be repeated.", show_default=False)


@dataclass(frozen=True)
class Target:
    """Plain data, so that it can travel to another process and be loaded there."""

    target: Annotated[
        str,
        Argument(
            metavar="TARGET",
            help="A .py file or dotted module that defines `scenario` (or TARGET:name),"
            " or a Director movie file.",
        ),
    ]
    rules: Annotated[
        str | None, Option(metavar="SET", help="standard, deferred, mx, d5 or d4.")
    ] = None
    rule: Annotated[list[str] | None, _many("FIELD=VALUE", "Change one rule of the set.")] = None
    seconds: Annotated[float | None, Option(help="End playback after this much movie time.")] = None
    click: Annotated[list[str] | None, _many("X,Y@MS", "Click there, then.")] = None
    key: Annotated[
        list[str] | None, _many("KEY@MS", "Press a key. MS may be LOW..HIGH, and +HOLD may follow.")
    ] = None
    random_clicks: Annotated[
        int | None, Option(min=0, help="Let the fuzzer click this often on live sprites.")
    ] = None
    serve: Annotated[
        list[str] | None, _many("URL_PREFIX=FOLDER", "Answer a movie's requests from a folder.")
    ] = None
    latency: Annotated[
        str | None, Option(metavar="LOW..HIGH", help="Milliseconds that a served file takes.")
    ] = None
    stall: Annotated[
        str | None,
        Option(metavar="LOW..HIGH", help="Let the fuzzer stop a served file halfway, this long."),
    ] = None
    run_mode: Annotated[str | None, Option(help="A movie's `the runMode`, such as Plugin.")] = None
    param: Annotated[list[str] | None, _many("NAME=VALUE", "A movie's external parameter.")] = None
    stub: Annotated[
        list[str] | None, _many("HANDLER", "Let calls to a handler that a movie lacks do nothing.")
    ] = None

    def load(self) -> "Scenario":
        from .python_target import load_python
        from .target_options import apply_options

        path = Path(self.target)
        if path.is_file() and path.suffix.lower() != ".py":
            from .movie_target import load_movie

            return apply_options(load_movie(self), self)
        scenario = load_python(self.target)
        for name in _MOVIE_OPTIONS:
            if getattr(self, name):
                raise InputError(f"{_flag(name)} is for movie files, and {self.target} is Python")
        return apply_options(scenario, self)

    def arguments(self) -> list[str]:
        """The words that give this target on a command line."""
        words = [self.target]
        for field in dataclasses.fields(self)[1:]:
            value = getattr(self, field.name)
            for one in value if isinstance(value, list) else [] if value is None else [value]:
                words += [_flag(field.name), str(one)]
        return words


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_target(function: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `Target` in place of a command's first parameter."""
    first, *options = inspect.signature(Target).parameters.values()
    own = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
    parameters = [it.replace(kind=it.KEYWORD_ONLY) for it in (first, *own, *options)]

    @functools.wraps(function)
    def spliced(**values: Any) -> None:
        target = Target(**{it.name: values.pop(it.name) for it in (first, *options)})
        function(target, **values)

    spliced.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spliced.__annotations__ = {it.name: it.annotation for it in parameters}
    return spliced
