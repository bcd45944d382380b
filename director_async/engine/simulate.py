"""Running a scenario from synchronous code."""

from ..model.scenario import Scenario
from .clock import run_virtual
from .player import Player, Result


def simulate(scenario: Scenario, *, frames: int | None = None) -> Result:
    """Play a scenario in virtual time. A handler's exception comes out as itself."""
    return run_virtual(Player(scenario, frames=frames).run)
