"""Holding a log against a rule set.

This package is written from the rules, and shares no code with the engine, so that each is a
check on the other.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from director_async import RULE_SETS, InputError, Rules

from ..entry import Line, Log
from ..jsonl import decode_rules
from ..survey import Survey, survey
from ..vocabulary import KNOWN
from .doubts import blind_spots, mixes_windows
from .findings import RULES, Broken, Monitor
from .order import Order
from .plays import Plays, shows_returns
from .routing import Routing
from .spans import Spans
from .timing import Timing

__all__ = ["RULES", "Verdict", "Violation", "check", "named_rules"]

LINES_BEFORE, LINES_AFTER = 8, 2
_LIFECYCLE_RULES = ("L1", "L2", "L3", "L4")


@dataclass(frozen=True)
class Violation:
    rule: str
    what: str
    line: int
    context: list[Line]
    obeys: list[str]
    """The other rule sets that accept the log as far as this line."""
    unless: str | None
    """What the log would have to leave out for this line to be legal, if anything would do."""


@dataclass(frozen=True)
class Verdict:
    rules: Rules
    records: int
    violation: Violation | None
    cannot_tell: list[str]


def named_rules(log: Log) -> Rules:
    """The rules that the log's first record names, or else the standard set."""
    named = next((entry.rules for _, entry in log), None)
    return Rules() if named is None else decode_rules(named)


def check(log: Log, rules: Rules | None = None, *, handled_only: bool = False) -> Verdict:
    """Find the first record that no run under `rules` could have logged. Memory is constant."""
    found = survey(log, handled_only=handled_only)
    if not found.records:
        raise InputError("the trace has no records")
    if "prepareMovie" in found.events or {"stopMovie", "end"} <= found.events.keys():
        found.events.setdefault("startMovie", set())  # No log has those and omits this.
    rules = rules or named_rules(log)
    reading = _Reading(rules, found)
    broken = reading.first_broken(log)
    doubts = list(blind_spots(found, rules))
    if line := reading.order.holds.first_excused:
        doubts.insert(0, f"whether line {line} is legal: only a pause or delay would allow it")
    if reading.order.gave_up:
        doubts.append("whether all of the order was right: parts allow too many readings")
    return Verdict(rules, found.records, broken and _violation(broken, log, rules, found), doubts)


def _violation(broken: Broken, log: Log, rules: Rules, found: Survey) -> Violation:
    line = broken.line or 0

    def passes(rules: Rules, found: Survey) -> bool:
        return not _Reading(rules, found).first_broken(takewhile(lambda it: it[0] <= line, log))

    obeys = [name for name, other in RULE_SETS.items() if other != rules and passes(other, found)]
    unless = None
    if broken.rule in _LIFECYCLE_RULES and not (found.logs("end") or found.handled_only):
        choosy = replace(found, logs_calls=False)
        gappy = _Reading(rules, replace(choosy, handled_only=True))
        if found.logs_calls and not found.logs("play") and passes(rules, choosy):
            unless = "a script made a call that the log leaves out, such as play"
        elif not gappy.first_broken(log):
            unless = "the log leaves out events that no script handled: see --handled-only"
    before = deque(takewhile(lambda it: it[0] <= line, log), maxlen=LINES_BEFORE + 1)
    after = islice((it for it in log if it[0] > line), LINES_AFTER)
    return Violation(broken.rule, broken.what, line, [*before, *after], obeys, unless)


class _Reading:
    def __init__(self, rules: Rules, found: Survey) -> None:
        self.order = Order(rules, found)
        self._monitors: list[Monitor] = []
        if not mixes_windows(found):
            self._monitors += self.order, Spans(rules, found), Timing(found)
            if found.has("level", "handler"):
                self._monitors.append(Routing(rules, found))
            if shows_returns(found):
                self._monitors.append(Plays(found))

    def first_broken(self, lines: Iterable[Line]) -> Broken | None:
        for line, entry in lines:
            if entry.event in KNOWN:
                for monitor in self._monitors:
                    if broken := monitor.see(line, entry):
                        return broken._replace(line=broken.line or line)
        return self.order.holds.unexcused()
