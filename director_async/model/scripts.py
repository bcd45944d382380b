"""How a scenario names its scripts."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from .errors import ScenarioError
from .events import check_handlers

T = TypeVar("T")


@dataclass(frozen=True)
class WithWindow:
    """A script whose maker needs the window: `make(win)` is called in place of `make()`."""

    make: Callable[[Any], object]


ScriptMaker: TypeAlias = Callable[[], object] | WithWindow


def check_maker(maker: object, where: str) -> None:
    if isinstance(maker, WithWindow):
        maker = maker.make
    while isinstance(maker, functools.partial):
        maker = maker.func
    if not callable(maker):
        raise ScenarioError(
            f"{where} holds {maker!r}: give a class, or a callable that makes the script,"
            " so that each run starts from a fresh instance"
        )
    if inspect.iscoroutinefunction(maker):
        raise ScenarioError(f"{where} holds the handler {maker!r}: put it in a class")
    if isinstance(maker, type):
        check_handlers(maker)


def as_tuple(values: Iterable[T], what: str, kind: Any = object) -> tuple[T, ...]:
    """Copy a user's list, so that later changes to it cannot reach the scenario."""
    if isinstance(values, str | type) or not isinstance(values, Iterable):
        raise ScenarioError(f"{what} must be a list, not {values!r}: put it in [brackets]")
    items = tuple(values)
    for item in items:
        if not isinstance(item, kind):
            raise ScenarioError(f"{what} cannot hold {item!r}")
    return items
