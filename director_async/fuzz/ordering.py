"""The order of arrivals in a trace, read from rows: making records would double a run's cost."""

from typing import NamedTuple

from director_async import Trace

ARRIVALS = {
    "timeout": "timeout {name}",
    "timeOut": "timeOut",
    "netDone": "{name}",
    "netMessage": "message {detail}",
    "keyDown": "keyDown {name}",
    "keyUp": "keyUp {name}",
    "mouseDown": "mouseDown {detail}",
    "mouseUp": "mouseUp {detail}",
    "mouseUpOutside": "mouseUpOutside {detail}",
    "rightMouseDown": "rightMouseDown {detail}",
    "rightMouseUp": "rightMouseUp {detail}",
    "soundEnd": "the end of {name}",
    "cuePassed": "cue {name}",
    "posted": "a posted call",
}


class Arrival(NamedTuple):
    time: int
    label: str
    frames: int
    """How many frames had been entered."""


def arrivals(trace: Trace) -> list[Arrival]:
    """The timeouts, completions and inputs, in the order of their delivery."""
    found, frames = [], 0
    for row in trace.rows:
        if row[3] == "handler":
            continue
        frames += row[3] == "enterFrame"
        if (words := ARRIVALS.get(row[3])) is not None:
            label = words.format(name=row[4], detail=row[8] or "").strip()
            if row[3] == "netDone":
                label = short_url(label) + (f" ({row[8]})" if row[8] else "")
            window = "" if row[1][0] == "stage" else f" in window {row[1][0]}"
            found.append(Arrival(row[0], label + window, frames))
    return found


def short_url(url: str) -> str:
    """Without its scheme and host, if anything else is left."""
    return url.partition("://")[2].partition("/")[2] or url
