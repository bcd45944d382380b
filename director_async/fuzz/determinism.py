"""A finding means nothing unless one schedule always gives one run."""

import itertools
import random
from typing import NoReturn

from director_async.engine.trace import Record, expand
from director_async.model.errors import NotDeterministic
from director_async.model.text import without_addresses
from director_async.traces.text import to_line

from .runs import Run, Subject, headline
from .snapshot import snapshot
from .timeline import Timeline
from .trials import Outcome

SUSPICION = 20
"""A run that draws from Python's `random` is played this many times as often."""


def confirm(subject: Subject, run: Run, times: int) -> None:
    """Play a run again, and raise NotDeterministic if anything differs."""
    state = random.getstate()
    for played in range(1, times * SUSPICION + 1):
        difference = _difference(run, subject.replay(run.answers))
        uses_random = state != random.getstate()
        if difference:
            _refuse(difference, uses_random=uses_random)
        if played >= times and not uses_random:
            return


def reproduce(subject: Subject, outcome: Outcome) -> Run:
    """The whole run behind an outcome, which may have come from another process."""
    state = random.getstate()
    run = subject.replay(outcome.answers)
    if run.signature != outcome.signature:
        difference = _verdicts(outcome.error, headline(run.error))
    elif Timeline(run.trace).handler_order != outcome.handlers:
        difference = "Its handlers ran in another order the second time."
    else:
        return run
    _refuse(difference, uses_random=state != random.getstate())


def _difference(first: Run, second: Run) -> str | None:
    if first.signature != second.signature:
        return _verdicts(headline(first.error), headline(second.error))
    for rows in itertools.zip_longest(first.trace.rows, second.trace.rows):
        if rows[0] == rows[1]:
            continue
        for records in itertools.zip_longest(*(expand(row) if row else () for row in rows)):
            if records[0] != records[1] and _line(records[0]) != _line(records[1]):
                return _pair(*map(_line, records))
    if first.result is not None and second.result is not None:
        for name in first.result.globals | second.result.globals:
            one, other = (snapshot(it.globals.get(name)) for it in (first.result, second.result))
            if one != other:
                return _pair(f"global {name} = {one}", f"global {name} = {other}")
    return None


def _line(record: Record | None) -> str:
    return "nothing more" if record is None else without_addresses(str(to_line(record)).strip())


def _verdicts(first: str | None, second: str | None) -> str:
    return _pair(*(f"it failed with {it}" if it else "it passed" for it in (first, second)))


def _pair(first: str, second: str) -> str:
    return f"  once:  {first:.300}\n  again: {second:.300}"


def _refuse(difference: str, *, uses_random: bool) -> NoReturn:
    cause = (
        "A handler uses Python's `random`: use `win.random`, which each run seeds."
        if uses_random
        else "Look for the wall clock (use `win.now`), unseeded randomness (use `win.random`), or"
        " state that outlives a run, such as a module's or class's variable (use `win.globals`)."
    )
    raise NotDeterministic(
        "the scenario is not deterministic: one schedule gave two different runs.\n"
        f"{difference}\n{cause}"
    )
