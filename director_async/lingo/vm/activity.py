"""What a run's scripts did, as far as judging it needs: kept cheaply, and read at the end."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from director_async.lingo.errors import Missing
from director_async.lingo.vm.frame import Routine
from director_async.lingo.vm.stack import Running, running
from director_async.moviefile import Member

_MOST_CALLERS = 8
_MOST_NOTED = 10_000
_OF_INPUT = frozenset(
    {"mousedown", "mouseup", "mouseupoutside", "rightmousedown", "rightmouseup", "mouseenter"}
    | {"keydown", "keyup", "hyperlinkclicked", ""}
)


class Pretence(Enum):
    """How a value that we give differs from Director's."""

    MOVING = auto()  # there it would change by itself
    GUESSED = auto()  # it moves, but by a medium's length that we do not know
    LACKING = auto()  # it says that something is not installed, because we lack it
    UNANSWERED = auto()  # it reports a failure, because nobody modelled that server
    SETTING = auto()  # it describes surroundings that we chose
    IGNORED = auto()  # not a value: a rule made us ignore a jump


class MadeUp(NamedTuple):
    what: str
    pretence: Pretence = Pretence.MOVING
    advice: str = ""


@dataclass(slots=True)
class Reading:
    """One handler's use of a made-up value."""

    routine: Routine
    names: list[str]  # by which its code may ask for it, in lower case
    value: MadeUp
    times: int = 0
    moment: int = 0
    unprompted: tuple[int, int] = (0, 0)  # the last two moments at which no input led to it


class Site(NamedTuple):
    routine: Routine
    instruction: int


Calls = tuple[tuple[Site, str], ...]
"""A statement and then its callers, each with the label of its script."""


class Visit(NamedTuple):
    moment: int
    earlier: int | None  # the moment of the visit before, if any
    times: int


class Delivery(NamedTuple):
    """One event, with those inside it, and the globals, properties and members that it used."""

    handler: str
    time: float  # in milliseconds, as its first record in the trace has it
    reads: set[str]
    writes: set[str]


class Activity:
    """`moment` orders what happened. It grows at least once a frame, and reads no clock."""

    on_moment: Callable[[], None]
    is_prompted = False
    """The outermost handler that is running is an input's."""
    is_told = True
    """Someone may read what its last frame waits for. A search needs only its gaps."""
    ends_as_before = False
    """A search has seen runs end like this one, and they waited on nothing of ours."""

    def __init__(self) -> None:
        self.moment = 0
        self.ran: dict[Routine, int] = {}  # when each was last called
        self.prompted = Counter[Routine]()  # how often input has led to each, at this marker
        self.readings: dict[tuple[Routine, str], Reading] = {}
        self.visits: dict[int, Visit] = {}  # the last to each frame of the stage's movie
        self.movie_began = self._marker = 0
        self.casts: dict[int, tuple[str, Mapping[int, Member]]] = {}
        self._names: dict[int, str] | None = None
        self.missing: dict[str, Missing] = {}
        self.failed_at: list[Site] = []  # for the latest script error, then its callers
        self.cut_off_at: list[Site] = []  # the handlers that were running when playback ended
        self.covered: defaultdict[Routine, set[int]] = defaultdict(set)
        self.deliveries: list[Delivery] = []
        self.behind: dict[tuple[str, str], Counter[Calls]] = {}  # by a record's event and name

    def begin_movie(self) -> None:
        self.visits, self.movie_began = {}, self.moment

    def begin_event(self, handler: str) -> None:
        self.is_prompted = handler.lower() in _OF_INPUT

    def advance(self) -> None:
        self.moment += 1
        self.on_moment()

    def enter(self, frame: int, marker: int) -> None:
        self.advance()
        if marker != self._marker:
            self._marker = marker
            self.prompted.clear()
        last = self.visits.get(frame)
        self.visits[frame] = (
            Visit(self.moment, last.moment, last.times + 1) if last else Visit(self.moment, None, 1)
        )

    def touch(self, what: str, is_write: bool) -> None:
        latest = self.deliveries[-1]
        (latest.writes if is_write else latest.reads).add(what)

    def note_calls(self, event: str, name: str) -> None:
        """The running statement is doing what may prove harmful."""
        calls = tuple(
            (Site(it.routine, it.instruction), it.owner.label if it.owner else "")
            for it in islice(running(), _MOST_CALLERS)
        )
        if calls and ((event, name) in self.behind or len(self.behind) < _MOST_NOTED):
            self.behind.setdefault((event, name), Counter())[calls] += 1

    def load(self, label: str, members: Mapping[int, Member]) -> None:
        if self.casts.get(id(members), (None,))[0] != label:
            self.casts[id(members)], self._names = (label, members), None

    @property
    def names(self) -> Mapping[int, str]:
        """Of the loaded handlers, by their identity, since two may have the same code."""
        if self._names is None:
            self._names = dict(self._name_handlers())
        return self._names

    def _name_handlers(self) -> Iterator[tuple[int, str]]:
        for label, members in self.casts.values():
            for number, member in members.items():
                for script in (member.script, *member.script.factories) if member.script else ():
                    where = f"factory {script.factory_name} in " * bool(script.factory_name)
                    where += f"script {number} of {label}"
                    for handler in script.handlers:
                        if handler.name or len(handler.code) > 1:
                            yield id(handler), f"{handler.name or 'the loose code'} of {where}"

    def clear(self, name: str) -> None:
        """What was made up under that name has been shown to serve the movie."""
        self.readings = {key: it for key, it in self.readings.items() if name not in it.names}

    def read(self, frame: Running, names: str, value: MadeUp) -> None:
        routine = frame.routine
        if frame.scope:  # text, as its caller sees it
            routine, names = frame.scope.routine, "do value"
        reading = self.readings.get((routine, names))
        if reading is None:
            reading = self.readings[routine, names] = Reading(routine, names.lower().split(), value)
        reading.value, reading.moment = value, self.moment
        reading.times += 1
        if reading.unprompted[1] != self.moment and not self.is_prompted:
            reading.unprompted = reading.unprompted[1], self.moment
