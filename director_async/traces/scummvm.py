"""ScummVM's debug log as a trace. It shows only the events that had a handler."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from director_async import InputError

from .entry import Entry, Line
from .vocabulary import spell

HOW_TO_LOG = "run ScummVM with --debugflags=events,loading -d 5"

_BANNER = re.compile(r"\*{5}\s+Current frame: (\d{1,9}), time: (\d{1,15})")
_HANDLER = re.compile(r"Lingo::processEvent\((\w+), (\w+), (.*)\): executing ")
_STARTING = re.compile(
    r"Lingo::processEvents: starting event script \((\w+), (\w+), .*, (\d{1,9})\)"
)
_MOVIE = re.compile(r"@@@@\s+(Loading|Stepping|Finishing|Switching to) movie '(.*)' in '")
_VERSION = re.compile(r"(?:Starting v|Switching to Director v)(\d{3,4})\b")
_PUT = re.compile(r"(?:\[[-\d: ]+\] )?-- (.*)")

_LEVELS = {"EventScript": "primary", "CastScript": "cast", "MovieScript": "movie"}
_UNFRAMED = ("beginSprite", "endSprite", "prepareMovie", "startMovie")


def is_scummvm_line(text: str) -> bool:
    return any(pattern.search(text) for pattern in (_HANDLER, _BANNER, _MOVIE, _VERSION))


def read_scummvm(lines: Iterable[str], name: str) -> Iterator[Line]:
    reader, is_empty = _Reader(), True
    for number, text in enumerate(chain(lines, [None]), 1):
        for entry in reader.arrive() if text is None else reader.read(text.rstrip("\n")):
            if is_empty:
                entry.rules, entry.handled_only, is_empty = reader.rules, True, False
            yield number, entry
    if is_empty:
        raise InputError(f"{name} is a ScummVM log with no events in it: {HOW_TO_LOG}")


class _Reader:
    def __init__(self) -> None:
        self.rules = "standard"
        self._windows = {"stage": Entry("", window="stage")}
        """Where each window is. The log names movies, so a window takes its first movie's name."""
        self._place = self._windows["stage"]
        self._is_switching = False
        self._arrival: Entry | None = None
        self._event: Entry | None = None
        self._scripts: set[str] = set()

    def read(self, text: str) -> Iterator[Entry]:
        if match := _PUT.match(text):
            message = match[1]
            is_string = len(message) > 1 and message[0] == message[-1] == '"'
            yield replace(self._place, event="put", detail=message[1:-1] if is_string else message)
        elif match := _HANDLER.search(text):
            yield from self._handler(spell(match[1]), match[2], match[3])
        elif match := _STARTING.search(text):
            is_span = match[1].lower() in ("beginsprite", "endsprite")
            yield from self._begin(spell(match[1]), int(match[3]) if is_span else None)
        elif match := _BANNER.search(text):
            yield from self.arrive()
            self._place.frame, self._place.t = int(match[1]), float(match[2])
            self._arrival, self._event = replace(self._place, event="arrive"), None
        elif match := _MOVIE.search(text):
            yield from self.arrive()
            self._movie(match[1], match[2])
        elif match := _VERSION.search(text):
            version = int(match[1])
            self.rules = "d4" if version < 500 else "d5" if version < 600 else "mx"

    def arrive(self) -> Iterator[Entry]:
        """The banner is held back until after beginSprite, where `arrive` belongs."""
        arrival, self._arrival = self._arrival, None
        if arrival is not None:
            yield arrival

    def _begin(self, event: str, channel: int | None = None) -> Iterator[Entry]:
        """Successive lines for one event are one event that several scripts heard."""
        last = self._event
        if last is not None and last.event == event and channel in (None, last.channel):
            return
        if event not in ("beginSprite", "endSprite"):
            yield from self.arrive()
        frame = None if event in _UNFRAMED else self._place.frame
        self._event = replace(self._place, event=event, frame=frame, channel=channel)
        self._scripts.clear()
        yield self._event

    def _handler(self, event: str, kind: str, member: str) -> Iterator[Entry]:
        if member in self._scripts and kind != "ScoreScript":
            self._event = None
        yield from self._begin(event)
        assert self._event is not None
        self._scripts.add(member)
        yield replace(
            self._event, event="handler", name=event, script=member, level=_LEVELS.get(kind)
        )
        if kind == "MovieScript":  # An event goes no further.
            self._event = None

    def _movie(self, verb: str, movie: str) -> None:
        self._event = None
        if verb == "Switching to":
            self._is_switching = True
        elif verb == "Loading" and (self._is_switching or self._place.movie is None):
            self._place.movie, self._place.frame, self._is_switching = movie, None, False
        elif self._place.movie != movie:
            playing = (place for place in self._windows.values() if place.movie == movie)
            self._place = next(playing, None) or self._open(movie)

    def _open(self, movie: str) -> Entry:
        if self._place.movie is None:
            self._place.movie = movie
            return self._place
        self._windows[movie] = Entry("", window=movie, movie=movie)
        return self._windows[movie]
