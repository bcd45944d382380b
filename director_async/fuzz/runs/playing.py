"""One run: its choices, its trace, and what became of it."""

import math
from collections.abc import Callable, Container, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeAlias, Unpack

from director_async import (
    Choice,
    Chooser,
    LimitReached,
    MovieHooks,
    Player,
    Replayer,
    Result,
    Scenario,
    Sink,
    Trace,
)
from director_async.engine.kernel.lazy import on_first_use
from director_async.model.scenario import ScenarioKeywords
from director_async.model.schedule import Departure, Key, Schedule
from director_async.model.times import microseconds
from director_async.model.verdicts import Detected, Judgement
from director_async.player.choosing import to_departure

from . import blame
from .detectors import Baseline, Detectors
from .harm import Case, harm_in, upheld, watch_timers
from .judging import play_and_judge
from .picking import Pick, following
from .supervision import Asked, Watch, supervise

Answers: TypeAlias = dict[Key, int]


class Run:
    """It is the player's chooser, and so knows every choice that came up."""

    player: Player
    result: Result | None
    judgement: Judgement
    seconds: float
    """The real time that it took."""
    other_faults: Sequence[BaseException] = ()
    """What it showed besides its `error`."""

    def __init__(self, pick: Pick) -> None:
        self._pick = pick
        self.asked: Asked = []

    def choose(self, choice: Choice) -> int:
        answer = self._pick(choice)
        self.asked.append((choice, answer))
        return answer

    @property
    def trace(self) -> Trace:
        return self.player.trace

    @property
    def error(self) -> BaseException | None:
        return self.judgement.error

    @on_first_use
    def signature(self) -> blame.Signature | None:
        return blame.signature(self.error)

    def showing(self, wanted: blame.Signature | None) -> "Run":
        """With that one of its faults as its error."""
        for fault in self.other_faults:
            if wanted != self.signature and blame.signature(fault) == wanted:
                self.judgement, self.signature = self.judgement._replace(error=fault), wanted
        return self

    @property
    def headline(self) -> str | None:
        return None if self.error is None else blame.headline(self.error)

    @property
    def reached_limit(self) -> bool:
        """So how far it got may depend on the machine."""
        return any(isinstance(gap, LimitReached) for gap in self.judgement.gaps)

    @cached_property
    def departures(self) -> Asked:
        return [(choice, answer) for choice, answer in self.asked if answer != choice.usual]

    @property
    def answers(self) -> Answers:
        return answers_of(self.departures)


@dataclass(frozen=True)
class Subject:
    """What is being played, what counts as its failure, and until when it may play."""

    scenario: Scenario
    frames: int | None = None
    detectors: Detectors = field(default_factory=Detectors)
    deadline: float = math.inf
    ends_spins: bool = False
    """Even with no deadline, a handler that holds the movie up for long is stopped."""
    harms: tuple[str, ...] = ()
    focus: blame.Signature | None = None
    """With one, no harm counts but this failure."""
    probing: Callable[[], AbstractContextManager[object]] = nullcontext
    """Each run plays inside one."""

    @staticmethod
    def of(
        scenario: Scenario, schedule: Schedule, deadline: float = math.inf, ends_spins: bool = False
    ) -> "Subject":
        """Under the schedule's settings."""
        scenario, detectors = schedule.apply(scenario), Detectors.named(schedule.detectors)
        harms = detectors.harms(is_movie=is_interpreted(scenario))
        subject = Subject(scenario, schedule.frames, detectors, deadline, ends_spins, harms)
        return subject._calibrated()

    def make_player(self, chooser: Chooser, sink: Sink | None = None) -> Player:
        player = Player(self.scenario, frames=self.frames, chooser=chooser, sink=sink)
        if "storm" in self.harms:
            watch_timers(player)
        return player

    async def run(
        self,
        pick: Pick,
        watch: Watch,
        sink: Sink | None = None,
        on_start: Callable[[Player], None] | None = None,
        reported: Callable[[], Container[blame.Sighting]] = tuple,
    ) -> Run:
        """`reported` is asked at the end for the harm that need not be shown again."""
        run = Run(pick)
        run.player = player = self.make_player(run, sink)
        watch.begin(run.asked, player.trace)
        if on_start is not None:
            on_start(player)
        with self.probing():
            run.result, run.judgement = await play_and_judge(player)
        is_judged = run.judgement.verdict == "pass"
        if self.detectors.names and run.result and is_judged:
            run.judgement = Judgement(self.detectors.inspect(run.result))
        if self.harms:
            case = Case(
                player, run.departures, self.frames, is_judged, reported(), bool(self.focus)
            )
            await self._look_for_harm(run, case)
        run.seconds = watch.seconds()
        return run

    async def _look_for_harm(self, run: Run, case: Case) -> None:
        focus, (error, gaps) = self.focus, run.judgement
        if isinstance(error, Detected) and error.kind == "storm" and not await upheld(case, error):
            error = None
        found = await harm_in(case, [it for it in self.harms if not focus or it == focus[0]])
        if focus:
            found = [it for it in found if blame.signature(it) == focus]
        faults = [*found, error] if focus else [error, *found]
        shown = [it for it in faults if it is not None]
        run.judgement = Judgement(shown[0] if shown else None, (*gaps, *case.doubts))
        run.other_faults = shown[1:]

    def play(self, answers: Answers) -> Run:
        return self.play_by(following(answers))

    def play_by(self, pick: Pick, sink: Sink | None = None) -> Run:
        work = partial(self.run, pick, sink=sink)
        return supervise(work, self.deadline, ends_spins=self.ends_spins)

    def until(self, deadline: float) -> "Subject":
        return replace(self, deadline=deadline)

    def focused(self, signature: blame.Signature) -> "Subject":
        return replace(self, focus=signature)

    def changed(self, **changes: Unpack[ScenarioKeywords]) -> "Subject":
        return replace(self, scenario=self.scenario.replace(**changes))._calibrated()

    def _calibrated(self) -> "Subject":
        """With the usual run measured, for the detectors that compare against it."""
        if not self.detectors.need_baseline:
            return self
        usual = replace(self, detectors=Detectors(), harms=()).play({})
        baseline = Baseline.of(usual.result) if usual.result and not usual.judgement.gaps else None
        return replace(self, detectors=Detectors(self.detectors.names, baseline))


def play_schedule(
    subject: Subject, schedule: Schedule, sink: Sink | None = None
) -> tuple[Run, list[str]]:
    """The run, and the saved choices that no longer apply."""
    chooser = Replayer(schedule)
    return subject.play_by(chooser.choose, sink), chooser.unused()


def is_interpreted(scenario: Scenario) -> bool:
    """Its scripts are a movie file's, and not the user's Python."""
    return type(scenario.movies[0].hooks) is not MovieHooks


def answers_of(asked: Asked) -> Answers:
    """All that is needed to play a run again."""
    return {choice.key: answer for choice, answer in asked if answer != choice.usual}


def saved_answers(schedule: Schedule) -> Answers:
    """Options go by their numbers, so it is exact only for the scenario that it was made from."""
    return {
        it.key: it.move.number if it.move else it.number or microseconds(it.ms or 0)
        for it in schedule
    }


def to_departures(asked: Asked) -> tuple[Departure, ...]:
    return tuple(to_departure(*it) for it in asked if it[1] != it[0].usual)
