"""What guides the search: the patterns that a run showed, and the times worth landing near."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Mapping
from random import Random
from typing import TypeAlias

from director_async import Trace

from .ordering import ARRIVALS

Patterns: TypeAlias = dict[tuple[Hashable, ...], int | None]
"""Each with the time at which it showed. A pattern of one part is a milestone: something
happened at all. Longer ones say what followed what, and how closely."""

_ROUTINE = frozenset(
    {"idle", "draw", "stepFrame", "prepareFrame", "stepMovie", "perFrameHook", "mouseWithin"}
)
_DETAILED = frozenset({"netDone", "netMessage", "put"})
_COUNTED = 6
"""Counts up to this are told apart. Higher ones are all alike."""
_READING = re.compile(r"\d[\d.]+")


class Landmarks:
    """Times grouped by what happens then, so that frequent ticks drown nothing out."""

    def __init__(self, groups: list[tuple[int, ...]]) -> None:
        self._groups = groups

    def stressing(self, times: set[int]) -> "Landmarks":
        """A copy in which half of all draws are among `times`."""
        return Landmarks(self._groups + [tuple(sorted(times))] * len(self._groups))

    def draw(self, random: Random, earliest: int, latest: int) -> int | None:
        """One from `earliest` to `latest`, if a few tries find any."""
        for _ in range(8):
            times = random.choice(self._groups)
            first, end = bisect_left(times, earliest), bisect_right(times, latest)
            if first < end:
                return times[random.randrange(first, end)]
        return None


class Timeline:
    """A run without its routine: what happened when, and where the frames' edges were."""

    def __init__(self, trace: Trace) -> None:
        self._moments: list[tuple[int, str, int, bool]] = []
        self._other_times: list[tuple[int, str]] = []
        frames = 0
        places: dict[str, Hashable] = {}
        for row in trace.rows:
            if (event := row[3]) == "handler" or event in _ROUTINE:
                continue
            time, place = row[0], row[1]
            if event == "enterFrame":
                frames += 1
                if places.get(place[0]) != place:
                    places[place[0]] = place
                    self._moments.append((time, str(place), frames, False))
            elif event == "exitFrame" or event == "return":
                self._other_times.append((time, event))
            elif event != "go" or row[7] != place[2]:
                detail = _gist(row[8]) if event in _DETAILED else None
                # Text, since it is hashed many times over, and a tuple forgets its hash.
                what = f"{place[0]} {event} {row[4]} {row[5]} {detail}"
                self._moments.append((time, what, frames, event in ARRIVALS))
                if row[6] is not None and row[6] != time:
                    self._other_times.append((row[6], what))

    def patterns(self, state: Mapping[str, object]) -> Patterns:
        """`state` is the globals at the end."""
        found: Patterns = {((_gist(name), _gist(it)),): None for name, it in state.items()}
        counts: dict[str, int] = {}
        earlier = last = ""
        last_time = last_frame = in_instant = in_frame = 0
        # The latest arrivals with no empty frame among them, and the frames between each two.
        burst: tuple[Hashable, ...] = ()
        for time, what, frame, is_arrival in self._moments:
            count = counts[what] = counts.get(what, 0) + 1
            this = what if count == 1 else f"{what} {min(count, _COUNTED)}"
            found.setdefault((this,), time)
            if not is_arrival:
                found[last, this] = time
                continue
            gap, frames = time - last_time, frame - last_frame
            in_instant = 1 if gap else min(in_instant + 1, _COUNTED)
            in_frame = 1 if frames else min(in_frame + 1, _COUNTED)
            distance = 0 if gap == 0 else 1 if gap <= 1000 else min(2 + frames, 4)
            burst = (*burst[-5:], frames, this) if burst and frames < 2 else (this,)
            found[(("at one instant", in_instant),)] = time
            found[(("in one frame", in_frame),)] = time
            found[(("in a burst", burst[-2::-2]),)] = time
            found[last, this, distance] = found[earlier, last, this] = found[burst] = time
            earlier, last, last_time, last_frame = last, this, time, frame
        return found

    def landmarks(self) -> Landmarks:
        groups: dict[str, set[int]] = {"start": {0}}
        for time, what in [moment[:2] for moment in self._moments] + self._other_times:
            groups.setdefault(what, set()).add(time)
        # Things that always happen together are one landmark.
        return Landmarks(list(dict.fromkeys(tuple(sorted(it)) for it in groups.values())))


def _gist(value: object) -> Hashable:
    """Enough to tell a script's stages apart, but not its clock readings."""
    if type(value) is str:
        return _READING.sub("#", value[:40])
    if type(value) in (list, dict, set):
        return "items", min(len(value), _COUNTED)  # type: ignore[arg-type]
    if type(value) in (int, bool) and value in range(-1, _COUNTED + 1):
        return value
    return None if value is None else "other"
