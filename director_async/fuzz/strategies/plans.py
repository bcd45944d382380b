"""What a strategy asks for, and what it hears back."""

from collections import Counter
from collections.abc import Mapping, Set
from enum import Enum, auto
from typing import NamedTuple, Protocol

from director_async import NotSupported

from ..runs.blame import Sighting, Signature
from ..runs.checkpoints import Prefix
from ..runs.playing import Answers
from ..runs.supervision import Asked
from .doors import Button, Doors, Passage, Screen
from .outline import Landmarks, Patterns

PATIENCE = 10
"""The fewest turns with nothing new after which the player leaves."""


class Sampling(Enum):
    """How a run answers the choices that its plan leaves open."""

    USUAL = auto()
    UNIFORM = auto()
    TIES = auto()
    MIXED = auto()
    SEED = auto()
    """As usual, but for the seed of `win.random`."""
    STALLED = auto()
    """As usual, but every download stalls for as long as it can."""


class Siege(NamedTuple):
    """The player takes no door if it can help it, and stays so long unless the screen changes."""

    screen: Screen | None
    turns: int


class Route(NamedTuple):
    """What a movie's run is told besides its answers."""

    prefix: Prefix = Prefix()
    """So far it is the same as an earlier run."""
    patience: int = 0
    """After the moves that it is given, it plays until so many turns have shown nothing new."""
    is_about_timing: bool = False
    """Then it waits for downloads, and a branch that it had not taken itself counts as new."""
    studies: bool = False
    """It looks for deliveries that conflict."""
    is_kept: bool = False
    """It comes from the corpus."""
    may_leave: bool = False
    known: frozenset[int] = frozenset()
    """The codes of what earlier runs have reached."""
    cleared: frozenset[int] = frozenset()
    """Those of the endings that runs have had, and none with a gap."""
    reported: frozenset[Sighting] = frozenset()
    """The failures that earlier runs have shown."""
    menu: tuple[int, int] | None = None
    """The channel that it clicks first, and a number for the place on it."""
    siege: Siege | None = None
    odds: Mapping[Button, float] = {}
    """How readily to press those that lead off their screen."""


class Discovery(NamedTuple):
    position: int
    """How many choices had been made."""
    found: dict[int, tuple[str, int]]
    """Branches by their codes. A marker or a score has a negative code."""
    screen: Screen

    @property
    def handlers(self) -> int:
        """How many of those are the start of one."""
        return sum(bool(name) and not point for name, point in self.found.values())

    def beyond(self, known: Set[int]) -> "Discovery":
        return self._replace(
            found={code: it for code, it in self.found.items() if code not in known}
        )


class Progress(NamedTuple):
    """What a movie's run reports besides."""

    discoveries: list[Discovery]
    length: int
    """How many choices it made."""
    swaps: list[Answers]
    ending: int
    """A code for its last frame, and for the made-up values that it had read."""
    openings: dict[int, int]
    """For each new handler that a move could have run, the first position at which it could."""
    doors: Doors
    turns: Counter[Screen]
    """Those that it played on each, after its prefix."""
    menus: dict[int, Passage]
    """Those by which it left a screen, by the position of the move."""
    prospects: dict[Screen, set[int]]
    """The codes of what its scripts there could lead to. Empty if it found nothing."""


class Plan(NamedTuple):
    number: int
    """From 0. With the seed, it decides every draw of the run."""
    answers: Answers
    sampling: Sampling
    route: Route | None = None


class Reach(NamedTuple):
    """The handlers and markers of a run, as in `Played`, that the first run lacked."""

    handlers: frozenset[str]
    handlers_run: frozenset[str]
    markers: tuple[str, ...]


class Trial(NamedTuple):
    """What a worker sends back of the run that it made from a plan."""

    number: int
    sampling: Sampling
    seconds: float
    handler_order: int
    signature: Signature | None
    error: str | None
    gaps: tuple[NotSupported, ...]
    reach: Reach | None
    arrivals: tuple[str, ...] | None
    asked: Asked
    """Empty for a sampled run that passed and showed nothing new, except in a survey."""
    patterns: Patterns
    landmarks: Landmarks | None
    progress: Progress | None = None
    others: tuple[Signature | None, ...] = ()
    """Of the failures that it showed besides the first."""


class Strategy(Protocol):
    def plan(self, number: int) -> Plan | None:
        """Asked for each number in turn. None means that more trials are needed, if any."""

    def learn(self, trial: Trial) -> None:
        """Told of each run in turn."""


class Blind:
    """After the first run, independent draws."""

    def __init__(self, start: Answers, sampling: Sampling, route: Route | None = None) -> None:
        self._start, self._sampling, self._route = start, sampling, route

    def plan(self, number: int) -> Plan:
        if not number:
            return Plan(0, self._start, Sampling.USUAL)
        return Plan(number, {}, self._sampling, self._route)

    def learn(self, trial: Trial) -> None:
        pass


class HalfUniform:
    """Guided runs find the rare orders, but only uniform ones can tell how frequent any is."""

    def __init__(self, guided: Strategy) -> None:
        self._guided = guided

    def plan(self, number: int) -> Plan | None:
        return Plan(number, {}, Sampling.UNIFORM) if number % 2 else self._guided.plan(number)

    def learn(self, trial: Trial) -> None:
        self._guided.learn(trial)
