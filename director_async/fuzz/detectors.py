"""Failures that raise nothing by themselves. Each is opt-in, as some movies mean to do them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from director_async import InputError, Result

from .snapshot import snapshot


class Detected(AssertionError):
    """What a detector found."""


class Stay(NamedTuple):
    """The stage's last frame, and since when it was there."""

    movie: str
    frame: int
    since: float

    @staticmethod
    def of(result: Result) -> "Stay":
        rows = [row for row in result.trace.rows if row[1][0] == "stage"]
        place = rows[-1][1]
        since = next((row[0] for row in reversed(rows) if row[1] != place), 0)
        return Stay(place[1], place[2], since / 1000)


class Baseline(NamedTuple):
    """What the usual run did."""

    outcome: dict[str, str]
    frames_left: frozenset[tuple[str, int]]

    @staticmethod
    def of(result: Result) -> "Baseline":
        visited = {row[1][1:] for row in result.trace.rows if row[1][0] == "stage"}
        if result.ended in _LIMITS:
            visited.discard(Stay.of(result)[:2])
        return Baseline(_outcome(result), frozenset(visited))


_LIMITS = ("seconds", "frames")


def _stale(result: Result, usual: Baseline | None) -> str | None:
    for row in result.trace.rows:
        if row[3] == "stale":
            return f"the callback {row[8]}.{row[4]} ran, but {row[9]}"
    return None


def _unread(result: Result, usual: Baseline | None) -> str | None:
    wanted: set[tuple[str, int]] = set()
    arrived: dict[tuple[str, int], tuple[str, int]] = {}
    exits: dict[str, list[int]] = {}
    for index, row in enumerate(result.trace.rows):
        window, event = row[1][0], row[3]
        if event == "exitFrame":
            exits.setdefault(window, []).append(index)
        elif event == "netRequest" and row[8] == "get":
            wanted.add((window, row[7]))
        elif event == "netDone" and row[8] is None and (window, row[7]) in wanted:
            arrived[window, row[7]] = row[4], index
        elif event == "netRead":
            arrived.pop((window, row[7]), None)
    for (window, _), (url, index) in arrived.items():
        # A script that polls needs a whole frame in which to notice.
        if result.ended not in _LIMITS or sum(it > index for it in exits.get(window, ())) > 1:
            return f"the reply from {url} arrived, and was never read"
    return None


def _stuck(result: Result, usual: Baseline | None) -> str | None:
    stay = Stay.of(result)
    is_long = result.ended in _LIMITS and stay.since <= result.now / 2
    if usual is not None and is_long and stay[:2] in usual.frames_left:
        return (
            f"no progress: the stage never left frame {stay.frame} of {stay.movie!r}, as it usually"
            f" does\nIt was there from {stay.since:g} ms to the end, at {result.now:g} ms."
        )
    return None


def _differs(result: Result, usual: Baseline | None) -> str | None:
    if usual is None or (outcome := _outcome(result)) == usual.outcome:
        return None
    lines = ["the outcome depends on the timing"]
    for part in {**usual.outcome, **outcome}:
        now, usually = outcome.get(part, "unset"), usual.outcome.get(part, "unset")
        if now != usually:
            lines.append(f"  {part}: {now:.200}, and usually {usually:.200}")
    return "\n".join(lines)


def _outcome(result: Result) -> dict[str, str]:
    stay = Stay.of(result)
    return {
        "last frame": f"{stay.frame} of {stay.movie!r}",
        "messages": snapshot(sorted(result.messages)),
        **{f"global {name}": snapshot(value) for name, value in result.globals.items()},
    }


DETECTORS: dict[str, Callable[[Result, Baseline | None], str | None]] = {
    "stale": _stale,
    "unread": _unread,
    "stuck": _stuck,
    "outcome": _differs,
}


@dataclass(frozen=True)
class Detectors:
    names: tuple[str, ...] = ()
    baseline: Baseline | None = None

    @staticmethod
    def named(names: Iterable[str] | str) -> "Detectors":
        words = " ".join([names] if isinstance(names, str) else names)
        wanted = set(words.replace(",", " ").lower().split())
        if unknown := wanted - {*DETECTORS, "all"}:
            known = ", ".join(DETECTORS)
            raise InputError(f"unknown detector {min(unknown)!r}: choose from {known} or all")
        return Detectors(tuple(name for name in DETECTORS if wanted & {name, "all"}))

    def inspect(self, result: Result) -> Detected | None:
        for name in self.names:
            if finding := DETECTORS[name](result, self.baseline):
                return Detected(finding)
        return None
