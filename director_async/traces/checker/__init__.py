"""Holding a log against a rule set.

This package is written from the rules, and shares no code with the engine, so that each is a
check on the other.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from director_async import RULE_SETS, InputError, Rules

from ..entry import Line, Log
from ..jsonl import decode_rules
from ..survey import Survey, survey
from ..vocabulary import CYCLE, DELIVERIES, KNOWN
from .findings import RULES, Broken, Monitor
from .gaps import logs_calls
from .order import Order
from .routing import Routing
from .spans import Spans
from .steps import exists
from .timing import Timing

__all__ = ["RULES", "Verdict", "Violation", "check", "named_rules"]

LINES_BEFORE, LINES_AFTER = 8, 2


@dataclass(frozen=True)
class Violation:
    rule: str
    what: str
    line: int
    context: list[Line]
    obeys: list[str]
    """The other rule sets that accept the log as far as this line."""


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
    found = survey(log)
    if not found.records:
        raise InputError("the trace has no records")
    found.handled_only |= handled_only
    if "prepareMovie" in found.events or {"stopMovie", "end"} <= found.events.keys():
        found.events.setdefault("startMovie", set())  # No log has those and omits this.
    rules = rules or named_rules(log)
    reading, lines = _Reading(rules, found), iter(log)
    violation = None
    if broken := reading.first_broken(lines):
        line = reading.recent[-1][0]
        obeys = [
            name
            for name, other in RULE_SETS.items()
            if other != rules
            and not _Reading(other, found).first_broken(takewhile(lambda it: it[0] <= line, log))
        ]
        violation = Violation(*broken, line, [*reading.recent, *islice(lines, LINES_AFTER)], obeys)
    doubts = list(_blind_spots(found, rules))
    if reading.order.gave_up:
        doubts.append("whether all of the order was right: parts allow too many readings")
    return Verdict(rules, found.records, violation, doubts)


class _Reading:
    def __init__(self, rules: Rules, found: Survey) -> None:
        self.recent: deque[Line] = deque(maxlen=LINES_BEFORE + 1)
        self.order = Order(rules, found)
        self._monitors: list[Monitor] = []
        if not _mixes_windows(found):
            self._monitors += self.order, Spans(rules, found), Timing(found)
            if found.has("level", "handler"):
                self._monitors.append(Routing(rules, found))

    def first_broken(self, lines: Iterator[Line]) -> Broken | None:
        for line in lines:
            self.recent.append(line)
            if line[1].event in KNOWN:
                for monitor in self._monitors:
                    if broken := monitor.see(*line):
                        return broken
        return None


def _mixes_windows(found: Survey) -> bool:
    return not found.has("window") and not found.events.keys().isdisjoint(
        ("windowOpen", "openWindow")
    )


def _blind_spots(found: Survey, rules: Rules) -> Iterator[str]:
    """What this log leaves open, each as a phrase that follows "cannot tell"."""
    if found.unknown:
        yield f"what these events are: {', '.join(sorted(found.unknown))}"
    if _mixes_windows(found):
        yield "anything about the order: a window opens, and no record has `window`"
        return
    if found.events.keys().isdisjoint(DELIVERIES | CYCLE):
        yield "anything about the order: the log has none of Director's events"
        return
    if found.handled_only:
        yield "whether an event was left out: the log has only those that had a handler"
    elif absent := [
        event
        for event in sorted(CYCLE - found.events.keys())
        if exists(event, rules) and event not in ("arrive", "stepMovie", "beginSprite", "endSprite")
    ]:
        yield f"whether these were sent, as the log has none: {', '.join(absent)}"
    if not logs_calls(found) or ("go" not in found.events and not found.has("depth")):
        yield "whether jumps were asked for, or kept the nesting limit: there are no `go` records"
    if not found.events.keys().isdisjoint(("playDone", "resume")):
        yield "whether a play returned as it should: that part of the order is not checked"
    if not found.has("depth"):
        yield "whether an event came inside a handler: no record has `depth`"
    if not found.has("frame"):
        yield "whether the playhead moved as it should: no record has `frame`"
    if any(
        event in found.events and not found.has("channel", event)
        for event in ("beginSprite", "endSprite")
    ):
        yield "whether each span began and ended once: they have no `channel`"
    if not found.has("level", "handler") and "end" not in found.events:
        yield "which scripts heard each event: there are no `handler` records with a `level`"
    if not found.has("t"):
        yield "whether anything came early or late: no record has `t`"
