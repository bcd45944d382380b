"""One search over a scenario's schedules: its settings, its start and its end."""

import contextlib
import math
import os
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from director_async import InputError, Scenario, ScenarioError
from director_async.model.schedule import Schedule
from director_async.model.times import check_count, check_number, microseconds
from director_async.model.tracebacks import user_frames

from .detectors import Detectors
from .determinism import confirm, reproduce
from .exhaustive import Exhaustive
from .guided import Guided
from .limits import as_limits, numbers_in
from .replaying import replay_schedule
from .runs import Run, to_departure
from .search import search
from .strategies import Blind, Strategy
from .timeline import Timeline
from .trials import Job, Outcome, Rest
from .workers import MOST_JOBS, open_workers

DEFAULT_RUNS = 1_000
HANG_SECONDS = 5
"""With no outcome for this long before Ctrl-C, the report says so."""
STRATEGIES = ("mixed", "uniform", "ties", "exhaustive")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `explore`. docs/fuzzing.md describes each."""

    runs: int | None = None
    seed: int = 0
    budget: float | None = None
    strategy: str = "mixed"
    step: float = 10
    detect: Iterable[str] | str = ()
    frames: int | None = None
    start: Schedule | str | os.PathLike[str] | None = None
    jobs: int = 1
    scheduler: str | None = None
    progress: Callable[[int], object] | None = None

    def __post_init__(self) -> None:
        for name in ("runs", "frames", "jobs"):
            if getattr(self, name) is not None:
                check_count(getattr(self, name), name)
        if self.budget is not None:
            check_number(self.budget, "budget", "seconds")
        check_number(self.step, "step")
        if not microseconds(self.step):
            raise InputError(f"step must be at least 0.001 ms, not {self.step!r}")
        if not isinstance(self.seed, int):
            raise InputError(f"seed must be a whole number, not {self.seed!r}")
        if self.jobs > MOST_JOBS:
            raise InputError(f"jobs is at most {MOST_JOBS}, not {self.jobs}")
        if self.strategy not in STRATEGIES:
            known = ", ".join(STRATEGIES)
            raise InputError(f"unknown strategy {self.strategy!r}: choose from {known}")

    @property
    def most_runs(self) -> float:
        return self.runs or (DEFAULT_RUNS if self.budget is None else math.inf)

    def deadline(self) -> float:
        return time.monotonic() + (math.inf if self.budget is None else self.budget)


class Campaign:
    def __init__(self, scenario: Scenario, settings: Settings) -> None:
        if not isinstance(scenario, Scenario):
            raise ScenarioError(f"expected a Scenario, not a {type(scenario).__name__}")
        self.settings = settings
        self._deadline = settings.deadline()
        start = Schedule() if settings.start is None else settings.start
        start = start if isinstance(start, Schedule) else Schedule.load(start)
        detectors = Detectors.named(Detectors.named(settings.detect).names + start.detectors)
        start = start.replace(frames=settings.frames or start.frames, detectors=detectors.names)
        self.subject, self.first, _ = replay_schedule(scenario, start)
        self._blank = start.under(self.subject.scenario.rules)
        numbers = numbers_in(scenario, self.first.trace)
        confirm(self.subject, self.first, 1)
        # What a run changes is a counter and no limit, and would make one seed's plans vary.
        self._limits = as_limits(numbers & numbers_in(scenario, self.first.trace))
        self.runs = 0
        self.stopped = "failure"
        self.coverage: str | None = None
        self.hang: str | None = None
        self._heard_at = math.inf
        self.handler_orders: set[bytes] = set()
        self.unsupported: Counter[str] = Counter()
        self._samples: list[Outcome] = []

    def schedule_of(self, run: Run) -> Schedule:
        return self._blank.replace(choices=tuple(to_departure(*it) for it in run.departures))

    def strategy(self) -> Strategy:
        settings, start = self.settings, self.first.answers
        if settings.strategy == "exhaustive":
            return Exhaustive(microseconds(settings.step))
        if settings.strategy == "mixed":
            return Guided(start, settings.seed, self._limits)
        return Blind(start, Rest[settings.strategy.upper()])

    @contextlib.contextmanager
    def searching(
        self, strategy: Strategy, *, wants_arrivals: bool = False
    ) -> Iterator[Iterator[Outcome]]:
        """The outcomes in order. Ctrl-C ends the block quietly, and `stopped` says so."""
        settings = self.settings
        job = Job(
            self.subject,
            settings.seed,
            Timeline(self.first.trace).landmarks(),
            self._limits,
            len(self.first.asked),
            wants_patterns=settings.strategy == "mixed",
            wants_arrivals=wants_arrivals,
        )
        runs = settings.most_runs if self.first.asked else 1
        try:
            with open_workers(job, settings.jobs, settings.scheduler) as workers:
                self._heard_at = time.monotonic()
                yield self._counted(search(strategy, workers, runs, self._deadline))
        except KeyboardInterrupt as interrupt:
            self.stopped = "interrupted"
            if (silence := time.monotonic() - self._heard_at) >= HANG_SECONDS:
                self.hang = _hang(silence, interrupt)
        if isinstance(strategy, Exhaustive) and self.stopped != "failure":
            finished, self.coverage = strategy.coverage()
            self.stopped = "finished" if finished else self.stopped

    def _counted(self, outcomes: Iterator[Outcome]) -> Iterator[Outcome]:
        for outcome in outcomes:
            self.runs += 1
            self._heard_at = time.monotonic()
            self.handler_orders.add(outcome.handlers)
            if outcome.unsupported is not None:
                self.unsupported[outcome.unsupported] += 1
            if outcome.asked and self.runs >= 4 << len(self._samples):
                self._samples.append(outcome)
            self._show_progress()
            yield outcome
        is_spent = self.runs == self.settings.most_runs
        self.stopped = "finished" if not self.first.asked else "runs" if is_spent else "time"

    def shrinking_time(self) -> Callable[[], bool]:
        """Whether shrinking may go on. The search may have spent the budget, so it starts anew."""
        deadline = self.settings.deadline()

        def has_time() -> bool:
            self._show_progress()
            return time.monotonic() < deadline

        return has_time

    def _show_progress(self) -> None:
        if self.settings.progress is not None:
            self.settings.progress(self.runs)

    def check_determinism(self) -> None:
        """At the end: state that built up over the runs, or chance in a rare branch, shows now."""
        if self.stopped == "interrupted":
            return
        with contextlib.suppress(KeyboardInterrupt):  # The search is over, and still counts.
            confirm(self.subject, self.first, 1)
            for outcome in self._samples:
                confirm(self.subject, reproduce(self.subject, outcome), 1)


def _hang(seconds: float, interrupt: KeyboardInterrupt) -> str:
    """A loop that never touches its window is beyond the engine's guard."""
    frames = user_frames(traceback.extract_tb(interrupt.__traceback__))
    where = "".join(f" It was in {it.name}, at {it.filename}:{it.lineno}." for it in frames[-1:])
    return f"No run had ended for {seconds:.0f} s, so a handler may loop for ever.{where}"
