"""Running a scenario inside a trio run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..model.errors import ScenarioError
from ..model.scenario import Scenario
from ..model.times import check_count
from .choices import Chooser
from .clock import virtual_clock
from .core import LEAST_KEPT, Engine
from .errors import call_check
from .interfaces import Audio, Network, Stage
from .realtime import RealClock
from .trace import Sink, Trace


@dataclass(frozen=True)
class Result:
    messages: list[str]
    globals: dict[str, Any]
    trace: Trace = field(repr=False)
    ended: str
    """Why playback stopped: "last frame", "seconds", "frames", "halt", "quit" or "stopped"."""
    now: float
    frames: int
    """How many frames the stage entered."""
    alerts: list[Exception]
    """The errors that an alertHook suppressed."""


class Player:
    """Plays a scenario once.

    `frames` ends playback when the stage has played that many. `sink` is called with each record
    as it is made. `keep` bounds `trace` to its latest rows: by default all are kept in virtual
    time and 100,000 in real time, and 0 turns it off.
    """

    def __init__(
        self,
        scenario: Scenario,
        *,
        realtime: bool = False,
        frames: int | None = None,
        sink: Sink | None = None,
        keep: int | None = None,
        chooser: Chooser | None = None,
        stage: Stage | None = None,
        audio: Audio | None = None,
        network: Network | None = None,
    ) -> None:
        if not isinstance(scenario, Scenario):
            raise ScenarioError(f"expected a Scenario, not a {type(scenario).__name__}")
        if frames is not None:
            check_count(frames, "frames")
        self.scenario = scenario
        self.realtime = realtime
        self.trace = Trace(LEAST_KEPT if keep is None and realtime else keep)
        self._options: dict[str, Any] = {
            "frames": frames,
            "sink": sink,
            "chooser": chooser,
            "stage": stage or Stage(),
            "audio": audio or Audio(),
            "network": network,
        }
        self._engine: Engine | None = None

    def stop(self) -> None:
        """End playback, with the usual shutdown events. Call it from the player's trio run."""
        if self._engine is not None:
            self._engine.stop("stopped")

    async def run(self) -> Result:
        if self._engine is not None:
            raise RuntimeError("a Player plays once: make another from the same scenario")
        clock = RealClock() if self.realtime else virtual_clock()
        engine = self._engine = Engine(self.scenario, clock, trace=self.trace, **self._options)
        with clock.running(lambda: engine.call is not None):
            await engine.drivers.run()
        if engine.failure is not None:
            raise engine.failure
        assert engine.ended is not None
        result = Result(
            messages=list(engine.messages),
            globals=engine.globals,
            trace=self.trace,
            ended=engine.ended,
            now=clock.now / 1000,
            frames=engine.frames_entered,
            alerts=list(engine.alerts),
        )
        if self.scenario.check is not None:
            call_check(self.scenario.check, result, "check")
        return result
