"""The code that has never run, and that the running handlers could still lead to."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypeVar

from director_async import Window
from director_async.lingo.context import context_of
from director_async.lingo.review.influence import Scripts, jumps
from director_async.lingo.vm.flow import outline
from director_async.lingo.vm.frame import Routine
from director_async.lingo.vm.translating.stretches import Stretches

K = TypeVar("K")
_CodeIfNew: TypeAlias = Callable[[Routine, int], int | None]


class _Way(NamedTuple):
    """A statement that may lead to other code."""

    point: int
    """The start of its stretch."""
    calls: list[str]
    jumps: bool


def prospects(
    win: Window, live: Mapping[K, Iterable[Routine]], code_if_new: _CodeIfNew
) -> dict[K, set[int]]:
    """For each group in `live`, the codes of the handlers and jumps behind its untaken branches."""
    scripts = Scripts(context_of(win))
    return {key: _behind(routines, scripts, code_if_new) for key, routines in live.items()}


def _behind(live: Iterable[Routine], scripts: Scripts, code_if_new: _CodeIfNew) -> set[int]:
    """Calls are followed by name. One that has been made is not: it went to another so named."""
    found, followed = set[int](), set[str]()
    pending = list(live)
    while pending:
        routine = pending.pop()
        for way in _ways(routine):
            if not (code := code_if_new(routine, way.point)):
                continue
            if way.jumps:
                found.add(code)
            for name in set(way.calls) - followed:
                followed.add(name)
                unrun = {it: new for it in scripts.named(name) if (new := code_if_new(it, 0))}
                found.update(unrun.values())
                pending += unrun
    return found


@lru_cache(maxsize=16_384)
def _ways(routine: Routine) -> list[_Way]:
    stretches = Stretches(routine.handler)
    return [
        _Way(stretches.around(it.last).start, it.handlers_called, jumps(it))
        for it in outline(routine).statements
        if it.calls
    ]
