"""The unit of work: plans go to a worker, and small outcomes come back."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from director_async import Choice, run_virtual

from .ordering import arrivals
from .runs import Answers, Pick, Signature, Subject, following, headline
from .tactics import Sampler
from .timeline import Landmarks, Patterns, Timeline

MOST_PATTERNS = 200_000
"""Bounds the memory of a long campaign."""


class Rest(Enum):
    """How a run answers the choices that its plan leaves open."""

    USUAL = auto()
    UNIFORM = auto()
    TIES = auto()
    MIXED = auto()


class Plan(NamedTuple):
    number: int
    """From 0. With the seed, it decides every draw of the run."""
    answers: Answers
    rest: Rest


class Outcome(NamedTuple):
    plan: Plan
    handlers: bytes
    signature: Signature | None
    error: str | None
    unsupported: str | None
    arrivals: tuple[str, ...] | None
    asked: list[tuple[Choice, int]]
    """Empty for a sampled run that passed and showed nothing new, except in a survey."""
    patterns: Patterns
    landmarks: Landmarks | None

    @property
    def answers(self) -> Answers:
        return {choice[:3]: answer for choice, answer in self.asked if answer != choice.usual}


@dataclass(frozen=True)
class Job:
    """All that a worker needs, besides plans."""

    subject: Subject
    seed: int
    landmarks: Landmarks
    limits: list[int]
    choices: int
    """The landmarks, limits and number of choices of the first run."""
    wants_patterns: bool = False
    wants_arrivals: bool = False
    """Asked by a survey of orders, which also goes on after a failure."""
    _first_seen: dict[Hashable, int] = field(default_factory=dict)

    def run(self, plans: list[Plan]) -> list[Outcome]:
        """Stop after a failure: later runs cannot matter."""
        outcomes: list[Outcome] = []

        async def run_all() -> None:
            for plan in plans:
                outcomes.append(await self._try(plan))
                if outcomes[-1].signature and not self.wants_arrivals:
                    break

        run_virtual(run_all)
        return outcomes

    async def _try(self, plan: Plan) -> Outcome:
        run = await self.subject.play(following(plan.answers, self._rest(plan)))
        patterns: Patterns = {}
        landmarks = order = None
        timeline = Timeline(run.trace)
        if self.wants_patterns:
            state = {} if run.result is None else run.result.globals
            if patterns := self._new(timeline.patterns(state), plan.number):
                landmarks = timeline.landmarks()
        if self.wants_arrivals:
            order = tuple(arrival.label for arrival in arrivals(run.trace))
        is_wanted = (
            self.wants_arrivals or plan.rest is Rest.USUAL or patterns or run.error is not None
        )
        return Outcome(
            Plan(plan.number, {}, plan.rest),
            timeline.handler_order,
            run.signature,
            headline(run.error),
            None if run.unsupported is None else str(run.unsupported),
            order,
            run.asked if is_wanted else [],
            patterns,
            landmarks,
        )

    def _new(self, patterns: Patterns, number: int) -> Patterns:
        """Leave out what this worker has reported from an earlier run."""
        seen = self._first_seen
        new = {it: time for it, time in patterns.items() if seen.get(it, number) >= number}
        if len(seen) < MOST_PATTERNS:
            seen.update(dict.fromkeys(new, number))
        return new

    def _rest(self, plan: Plan) -> Pick | None:
        if plan.rest is Rest.USUAL:
            return None
        sampler: Sampler | None = None

        def pick(choice: Choice) -> int:
            nonlocal sampler
            if sampler is None:  # Seeding is slow, and many plans leave nothing open.
                random = Random(f"{self.seed} {plan.number}")
                sampler = Sampler(random, self.landmarks, self.limits, self.choices)
            if plan.rest is Rest.MIXED:
                return sampler(choice)
            is_drawn = plan.rest is Rest.UNIFORM or choice.kind in ("tie", "window")
            return sampler.uniform(choice) if is_drawn else choice.usual

        return pick
