"""The timeline in Chrome's trace event format, which ui.perfetto.dev opens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from . import timeline
from .entry import Entry


def is_chrome_trace(path: Path) -> bool:
    opening = b'{"traceEvents":'
    with path.open("rb") as file:
        return file.read(len(opening)) == opening


def write_chrome_trace(entries: Sequence[Entry], path: Path) -> None:
    """A window is a process and a row is a thread. With no times, a record is a millisecond."""
    times: Sequence[float] = timeline.times_of(entries) or range(len(entries))
    items = timeline.build(entries)
    windows: dict[str, int] = {}
    tracks: dict[timeline.Row, dict[str, int]] = {}
    events: list[dict[str, Any]] = []
    for tid, row in enumerate(timeline.rows_of(items), 1):
        track = tracks[row] = {"pid": windows.setdefault(row.window, len(windows) + 1), "tid": tid}
        lane = f"{row.lane} {row.number + 1}" if row.number else row.lane
        for name, args in (
            ("process_name", {"name": row.window}),
            ("thread_name", {"name": lane}),
            ("thread_sort_index", {"sort_index": tid}),
        ):
            events.append({"ph": "M", "name": name, "args": args, **track})
    for item in items:
        start, end = (round(times[n] * 1000) for n in (item.first, item.last or item.first))
        shape = {"ph": "X", "dur": end - start} if item.is_bar else {"ph": "i", "s": "t"}
        events.append(
            {"name": item.label, "cat": item.row.lane, "ts": start, "args": entries[item.first]}
            | shape
            | tracks[item.row]
        )
    path.write_bytes(msgspec.json.encode({"traceEvents": events, "displayTimeUnit": "ms"}))
