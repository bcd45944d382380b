"""A run's timeline page. The run is played again, to see its stages and its source."""

import contextlib
import io
from collections.abc import Sequence
from pathlib import Path

from director_async import (
    InputError,
    Player,
    Record,
    Recording,
    Replayer,
    Scenario,
    Schedule,
    StageView,
    Trace,
    run_virtual,
)
from director_async.model.verdicts import Judgement, showing
from director_async.traces.page import Beside, Scenery, sources, write_page
from director_async.traces.page.sources import Source

from ..runs.blame import headline, signature
from ..runs.inputs import inputs_of
from ..runs.judging import play_and_judge
from ..runs.playing import Subject, play_schedule

STAGED_RECORDS = 20_000
"""Only this many before the failure get a stage."""
AFTERMATH = 2000
"""Milliseconds of the other run that are shown after the time of the failure."""
_CHANGE_NOTHING = frozenset({"idle", "stepFrame", "prepareFrame", "enterFrame", "exitFrame"})
"""Events that are recorded before their handlers run, and never after sprites have changed."""


def write_run_page(
    path: Path,
    scenario: Scenario,
    saved: Schedule | Recording,
    trace: Trace,
    error: BaseException | None,
    title: str,
) -> None:
    """`trace` and `error` are what `saved` gave. After Ctrl-C, the page has what is known."""
    scenery, beside = Scenery(), None
    end = showing(error, trace)
    if end is None:
        ends = (n for n, it in enumerate(trace) if it.event in ("error", "alertHook"))
        end = next(ends, len(trace))
    since = trace[end - STAGED_RECORDS].t if end > STAGED_RECORDS else 0
    until = trace[min(end, len(trace) - 1)].t + AFTERMATH if trace else 0
    with (
        contextlib.suppress(KeyboardInterrupt, InputError),
        contextlib.redirect_stdout(io.StringIO()),  # The scripts have had their say.
    ):
        again = _Watcher(scenario, saved, since, until)
        again.play()
        if again.player.trace == trace:
            scenery = again.scenery(error, clues=again.clues(error))
        if isinstance(saved, Schedule) and saved.choices and error is not None:
            beside = _other_run(scenario, saved, error, since, until)
    write_page(trace, path, title=title, error=error, scenery=scenery, beside=beside)


def _other_run(
    scenario: Scenario, schedule: Schedule, failure: BaseException, since: float, until: float
) -> Beside:
    """The same inputs at the usual timing, unless that is the run itself."""
    name, inputs = "at the usual timing", inputs_of(schedule).choices
    if len(inputs) == len(schedule):
        name, inputs = "without the fuzzer's choices", ()
    schedule = schedule.replace(choices=inputs)
    other = _Watcher(scenario, schedule, since, until)
    error, gaps = other.play()
    subject = Subject.of(scenario, schedule)
    if error is None and (subject.harms or subject.detectors.names):
        subject = subject.focused(kind) if (kind := signature(failure)) else subject
        error, gaps = play_schedule(subject, schedule)[0].judgement
    outcome = "passes"
    if error is not None:
        outcome = f"fails too ({headline(error):.200})"
    elif gaps:
        outcome = f"cannot be judged ({gaps[0]!s:.200})"
    return Beside(name, outcome, other.player.trace[: other.heard], other.scenery(error))


class _Watcher:
    """A sink that looks at the stage and the call stack as each record is made."""

    def __init__(
        self, scenario: Scenario, saved: Schedule | Recording, since: float, until: float
    ) -> None:
        if isinstance(saved, Recording):
            self.player = Player(scenario, replay=saved, sink=self._hear)
        else:
            self.player = Subject.of(scenario, saved).make_player(Replayer(saved), self._hear)
        self._hooks = scenario.movies[0].hooks
        self._since, self._until = since, until
        self._stages: dict[int, StageView] = {}
        self._latest: dict[str, StageView] = {}
        self._calls: dict[int, list[Source]] = {}
        self._failed_on: int | None = None
        self.heard = 0

    def play(self) -> Judgement:
        return run_virtual(lambda: play_and_judge(self.player))[1]

    def _hear(self, record: Record) -> None:
        if record.t > self._until:
            return
        self.heard += 1
        if record.event == "error" or (record.event == "alertHook" and not self._failed_on):
            self._failed_on = self.heard
        elif record.depth and record.event not in ("handler", "return", "unwound"):
            self._calls[self.heard] = sources.running(until=run_virtual.__code__)
        is_known = record.event in _CHANGE_NOTHING and record.window in self._latest
        if record.t >= self._since and not is_known:
            self._look(record.window)

    def _look(self, name: str) -> None:
        stage = self.player.window
        if (win := stage if name == stage.name else stage.windows.get(name)) is not None:
            view, last = win.view(), self._latest.get(name)
            if last is None or (view.sprites, view.size) != (last.sprites, last.size):
                self._stages[self.heard] = self._latest[name] = view

    def clues(self, error: BaseException | None) -> list[Source]:
        """Not for an error that an alertHook suppressed: the movie has moved on since."""
        stage = self.player.window
        is_last = stage.ended == "error" and not self.player.alerts
        clues = self._hooks.clues(stage, error) if error is not None and is_last else []
        return [sources.of_place(place)._replace(title=said) for said, place in clues]

    def scenery(self, error: BaseException | None, clues: Sequence[Source] = ()) -> Scenery:
        calls, hooks = dict(self._calls), self._hooks
        trace = self.player.trace
        lines = (n for n, it in enumerate(trace[: self.heard], 1) if it.event == "handler")
        ran = (
            to for event, it in trace.columns("event", "name") if event == "handler" for to in it
        )
        known: dict[object, list[Source]] = {}
        for line, to in zip(lines, ran, strict=False):
            if to not in known:
                known[to] = sources.of_handler(to.handler, hooks.place_of(to.handler))
            calls[line] = known[to]
        if error is not None:
            shown = showing(error, trace)
            line = (self._failed_on or len(trace) + 1) if shown is None else shown + 1
            calls[line] = sources.of_error(error)
        return Scenery(self._stages, calls, clues)
