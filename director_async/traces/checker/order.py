"""The order of each window's events."""

import functools
from dataclasses import dataclass

from director_async import EVENTS, Rules

from ..entry import Entry
from ..survey import Survey
from ..vocabulary import CYCLE, DELIVERIES, HANDLERS
from . import steps
from .automaton import ALPHABET, UNKNOWN, Automaton, Symbol
from .explanation import Explanation, outside_the_wait
from .findings import Broken
from .holds import Holds
from .starts import possible_starts
from .steps import Frame, Jump, Phase, State

_MOVIE_EVENTS = frozenset({"prepareMovie", "startMovie", "stopMovie"})
_FRAMED = (CYCLE | DELIVERIES | {"go", "play"}) - _MOVIE_EVENTS
_STARTS = ("prepareMovie", "startMovie")
_UNHELD = "after an exitFrame that logged no pause or delay"
_HANDLER_NAMES = {event.lower(): event for event in EVENTS if event != "timeOut"}


def handled_event(entry: Entry) -> str | None:
    """The event that a handler's record answers, as far as its name tells."""
    if entry.level in ("callback", "hook", "primary", "object"):
        return None
    return _HANDLER_NAMES.get((entry.name or "").lower())


def _only_a_hold_fits(states: frozenset[State]) -> bool:
    return all(state.phase is Phase.PERHAPS_HELD for state in states)


@functools.cache
def _descriptions(is_same: bool, is_next: bool, is_target: bool) -> frozenset[Frame]:
    return frozenset(
        kind
        for kind, holds in zip(Frame, (is_same, is_next, is_target, True), strict=True)
        if holds
    )


@dataclass
class _Window:
    automaton: Automaton
    states: frozenset[State]
    frame: int | None = None
    target: int | None = None
    inside: int = 0
    """The least depth of any window's records since this window's last one."""

    def symbol(self, entry: Entry, logs_movies: bool) -> Symbol:
        event, frame, depth = entry.event, entry.frame, entry.depth
        if event in HANDLERS:
            return Symbol(event, depth, self.inside, handles=handled_event(entry))
        frames = self._describe(frame) if frame and event in _FRAMED else None
        if event in ("go", "play"):
            to = Frame.ANY if entry.target is None else Frame.TARGET
            switches = (True,) if entry.name else (False, True) if logs_movies else (False,)
            jumps = tuple(Jump(to, it) for it in switches)
            may_be_hold = frame is None or entry.target in (None, frame)
            return Symbol(event, depth, self.inside, frames, jumps=jumps, may_be_hold=may_be_hold)
        return Symbol(event, depth, self.inside, frames)

    def explain(self, symbol: Symbol, entry: Entry) -> Broken:
        explanation = Explanation(self.automaton, self.states, symbol, entry)
        return explanation.broken(self.frame, self.target)

    def _describe(self, frame: int) -> frozenset[Frame]:
        is_next = frame == 1 or frame - 1 == self.frame  # The score's length is not in the log.
        return _descriptions(frame == self.frame, is_next, frame == self.target)


class Order:
    def __init__(self, rules: Rules, survey: Survey) -> None:
        self._rules = rules
        self._stage = Automaton(rules, survey, is_stage=True)
        self._others = Automaton(rules, survey, is_stage=False)
        self._windows: dict[object, _Window] = {}
        self._logs_calls = survey.logs_calls
        self._logs_handlers = "handler" in survey.events
        self._logs_movies = not _MOVIE_EVENTS.isdisjoint(survey.events)
        self._is_excerpt = False
        # Then nothing warns of a `return` from a handler that began before an excerpt.
        self._hides_callers = (
            self._logs_handlers and survey.logs("return") and not survey.has("depth")
        )
        self._now: float | None = None
        self.holds = Holds(rules, survey)

    @property
    def gave_up(self) -> bool:
        return self._stage.gave_up or self._others.gave_up

    def see(self, line: int, entry: Entry) -> Broken | None:
        if entry.event in ("end", "error"):
            self._windows.clear()
        elif entry.event == "windowEnd":
            self._windows.pop(entry.window, None)
        elif self._cuts_short(entry):
            self._windows[entry.window].states = frozenset({UNKNOWN})
        # Handlers may end unseen, and others take their depth, unless the log would show that.
        is_sure = self._logs_calls and (self._logs_handlers or entry.t == self._now)
        depth, self._now = (entry.depth or 0) if is_sure else 0, entry.t
        for window in self._windows.values():
            window.inside = min(window.inside, depth)
        if entry.event not in ALPHABET:
            return None
        if not steps.exists(entry.event, self._rules):
            return Broken("L3", f"{entry.event} does not exist under these rules")
        window = self._windows.get(entry.window) or self._open(entry)
        symbol = window.symbol(entry, self._logs_movies)
        states = window.automaton.advance(window.states, symbol)
        if not states:
            return self.holds.unexcused() or window.explain(symbol, entry)
        if entry.event in DELIVERIES and _only_a_hold_fits(states) and self.holds.is_new(entry):
            self.holds.suspect(entry, outside_the_wait(entry.event, _UNHELD)._replace(line=line))
        window.states, window.inside = states, (entry.depth or 0) + 1
        if symbol.frames is not None:
            window.frame = entry.frame
        if symbol.jumps:
            window.target = entry.target
        return self.holds.see(entry)

    def _cuts_short(self, entry: Entry) -> bool:
        """No rule says how much of an entry or an endSprite survives the end of its window."""
        if entry.event not in ("unwound", "windowForget", "halt"):
            return False
        if (window := self._windows.get(entry.window)) is None:
            return False
        return entry.name == "endSprite" or window.automaton is not self._stage

    def _open(self, entry: Entry) -> _Window:
        is_first = not self._windows
        if is_first:
            self._is_excerpt = bool(entry.depth) or entry.event not in _STARTS
        # An excerpt may begin in any window, and each window anywhere.
        may_be_other = self._is_excerpt and self._stage.survey.several_windows
        is_stage = is_first and (not may_be_other or entry.window in (None, "stage"))
        automaton = self._stage if is_stage else self._others
        states = possible_starts(self._rules, automaton.survey, entry.event)
        is_inside = entry.depth or entry.event not in CYCLE | DELIVERIES
        is_lost = self._is_excerpt and (is_inside or self._hides_callers)
        window = _Window(automaton, frozenset([UNKNOWN] if is_lost else states))
        self._windows[entry.window] = window
        return window
