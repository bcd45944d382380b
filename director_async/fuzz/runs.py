"""Playing one schedule, and judging the run."""

import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeAlias

import trio

from director_async import Choice, Player, Result, Scenario, Sink, Trace, run_virtual
from director_async.model.errors import NotSupported
from director_async.model.schedule import Departure, Key
from director_async.model.tracebacks import user_frames

from .detectors import Baseline, Detectors

Answers: TypeAlias = dict[Key, int]
Pick: TypeAlias = Callable[[Choice], int]
Signature: TypeAlias = tuple[str, str]
"""What makes two failures the same kind: the error's type, and where it arose."""


@dataclass
class Run:
    """One playing. It is the player's chooser, and so knows every choice that came up."""

    pick: Pick
    asked: list[tuple[Choice, int]] = field(default_factory=list)
    trace: Trace = field(init=False)
    result: Result | None = None
    error: BaseException | None = None
    unsupported: NotSupported | None = None

    def choose(self, choice: Choice) -> int:
        answer = self.pick(choice)
        self.asked.append((choice, answer))
        return answer

    @property
    def departures(self) -> list[tuple[Choice, int]]:
        return [(choice, answer) for choice, answer in self.asked if answer != choice.usual]

    @property
    def answers(self) -> Answers:
        """All that is needed to play it again."""
        return {choice[:3]: answer for choice, answer in self.departures}

    @property
    def signature(self) -> Signature | None:
        if (error := self.error) is None:
            return None
        if frames := user_frames(traceback.extract_tb(error.__traceback__)):
            # In the handler's own file: a helper such as `pytest.fail` always raises in one place.
            last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
            return type(error).__name__, f"{last.name}, line {last.lineno}"
        # An interpreted script has no Python frames, and its message says where it was.
        return type(error).__name__, re.sub(r"\d+(\.\d+)?", "#", str(error).partition("\n")[0])


@dataclass(frozen=True)
class Subject:
    """What is being fuzzed, and what counts as its failure."""

    scenario: Scenario
    frames: int | None = None
    detectors: Detectors = field(default_factory=Detectors)

    async def play(self, pick: Pick, sink: Sink | None = None) -> Run:
        run = Run(pick)
        player = Player(self.scenario, frames=self.frames, chooser=run, sink=sink)
        run.trace = player.trace
        try:
            run.result = await player.run()
        except (KeyboardInterrupt, trio.Cancelled):
            raise
        except NotSupported as lack:
            run.unsupported = lack
        except BaseException as error:
            run.error = error
        else:
            for alert in run.result.alerts:
                if isinstance(alert, NotSupported):
                    run.unsupported = alert
                    break  # Later errors may well follow from it.
                run.error = run.error or alert
            if run.error is None and run.unsupported is None:
                run.error = self.detectors.inspect(run.result)
        return run

    def replay(self, answers: Answers) -> Run:
        return run_virtual(partial(self.play, following(answers)))

    def changed(self, **changes: object) -> "Subject":
        return replace(self, scenario=self.scenario.replace(**changes)).calibrated()

    def calibrated(self) -> "Subject":
        """With the usual run measured, for the detectors that compare against it."""
        if not self.detectors.names:
            return self
        usual = Subject(self.scenario, self.frames).replay({}).result
        baseline = None if usual is None else Baseline.of(usual)
        return replace(self, detectors=Detectors(self.detectors.names, baseline))


def following(answers: Mapping[Key, int], otherwise: Pick | None = None) -> Pick:
    def pick(choice: Choice) -> int:
        answer = answers.get(choice[:3])
        if answer is not None and choice.low <= answer <= choice.high:
            return answer
        return choice.usual if otherwise is None else otherwise(choice)

    return pick


def headline(error: BaseException | None) -> str | None:
    """Its type and message, even if its own `__str__` fails."""
    if error is None:
        return None
    message = traceback.TracebackException(type(error), error, None, lookup_lines=False)
    return f"{type(error).__name__}: {message}".removesuffix(": ")


def to_departure(choice: Choice, answer: int) -> Departure:
    kind, subject, nth = choice[:3]
    if choice.origin is not None:
        return Departure(kind=kind, subject=subject, nth=nth, ms=answer / 1000)
    option = choice.options[answer] if choice.options else None
    return Departure(kind=kind, subject=subject, nth=nth, number=answer, option=option)
