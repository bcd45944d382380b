"""The timeline as one HTML page that needs no network."""

import html
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import msgspec

from director_async import Record
from director_async.model.text import printable

from .. import timeline
from ..entry import Entry, Line, numbered
from ..text import indented, place_of
from ..timeline import Item

MOST_RECORDS = 200_000
MOST_ROWS = 8
"""In one lane. Whatever does not fit shares the last."""
STORY_LENGTH = 3
LONGEST_LABEL, LONGEST_TEXT = 48, 500

# The stretched axis, in pixels at its natural zoom.
_PER_RECORD, _PER_MILLISECOND, _WIDEST_GAP, _PER_CHARACTER, _PADDING = 1.2, 0.8, 60, 6.6, 14
_RARE = 3
"""Only labels that occur at most this often get room made for them."""


class Failure(NamedTuple):
    line: int
    message: str


def write_page(records: Iterable[Record | Entry], path: Path, *, title: str = "") -> None:
    """Draw the records, and open on their error if they have one."""
    write_lines(numbered(records), path, title=title)


def write_lines(
    lines: Iterable[Line], path: Path, *, title: str = "", failure: Failure | None = None
) -> None:
    kept = deque(enumerate(lines), maxlen=MOST_RECORDS)
    data = _data([line for _, line in kept], failure)
    data["skipped"] = kept[0][0] if kept else 0
    assets = files(__name__)
    page = Template((assets / "page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(printable(title, keep="\n") or "Timeline"),
        style=(assets / "page.css").read_text(encoding="utf-8"),
        script="\n".join(
            (assets / name).read_text(encoding="utf-8") for name in ("chart.js", "page.js")
        ),
        # With no "<" in it, no text from a movie can end the script element.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )
    path.write_text(page, encoding="utf-8")


def _data(lines: list[Line], failure: Failure | None) -> dict[str, Any]:
    entries = [entry for _, entry in lines]
    times = timeline.times_of(entries)
    items = timeline.build(entries)
    for item in items:
        item.row = item.row._replace(number=min(item.row.number, MOST_ROWS - 1))
    rows = {row: number for number, row in enumerate(timeline.rows_of(items))}
    failure = failure or own_failure(lines)
    failed = next((n for n, line in enumerate(lines) if failure and line[0] == failure.line), None)
    culprits = [] if failed is None else _running_at(items, failed)
    story = [] if failed is None else _story(items, failed)
    return {
        "rows": list(rows),
        "records": [
            (number, entry.t, place_of(entry), indented(entry)[:LONGEST_TEXT], entry.due)
            for number, entry in lines
        ],
        "times": times,
        "stretched": _stretch(items, times or [0] * len(entries), [*culprits, *story]),
        "items": [
            {
                "row": rows[item.row],
                "label": _shortened(item.label),
                "first": item.first,
                "last": item.last,
                **({"bar": True} if item.is_bar else {}),
                **({"due": item.due} if item.due is not None else {}),
                **({"cause": (rows[item.cause.row], item.cause.first)} if item.cause else {}),
                **({"failed": True} if item in culprits else {}),
            }
            for item in items
        ],
        "failure": failure
        and failed is not None
        and {
            "record": failed,
            "message": printable(failure.message)[:LONGEST_TEXT],
            "handler": culprits[-1].label if culprits else None,
            "story": [
                {
                    "row": rows[it.cause.row],
                    "record": it.cause.first,
                    "text": _told(it, items, it in culprits),
                }
                for it in story
                if it.cause
            ],
        },
    }


def own_failure(lines: Iterable[Line]) -> Failure | None:
    """The error that ended the run, or else the first that an alertHook heard."""
    found = None
    for number, entry in lines:
        if entry.event == "error" or (entry.event == "alertHook" and found is None):
            message = ": ".join(filter(None, (entry.name, entry.detail)))
            found = Failure(number, message or entry.event)
    return found


def _running_at(items: Sequence[Item], index: int) -> list[Item]:
    return [
        item
        for item in items
        if item.row.lane == "Handlers" and item.first <= index <= (item.last or 0)
    ]


def _story(items: Sequence[Item], failed: int) -> list[Item]:
    """The first handler of each of the last few arrivals before the failure."""
    handlers: dict[int, Item] = {}
    for item in items:
        if item.cause and item.first <= failed:
            handlers.setdefault(item.cause.first, item)
    return list(handlers.values())[-STORY_LENGTH:]


def _told(handler: Item, items: Sequence[Item], has_failed: bool) -> str:
    assert handler.cause is not None
    calls = [
        item.label
        for item in items
        if item.row.lane == "Jumps" and handler.first < item.first <= (handler.last or 0)
    ]
    deed = "runs and fails" if has_failed else f"calls {calls[0]}" if calls else "runs"
    return f"{handler.cause.label}, and {handler.label} {deed}"[:LONGEST_TEXT]


def _shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _stretch(items: Sequence[Item], times: Sequence[float], vital: Sequence[Item]) -> list[float]:
    """An x for each record, and one for the end, such that what is unusual has room for a label.

    In virtual time most handlers take no time at all, so a true axis would hide their order.
    """
    counts = Counter(item.label for item in items)
    vital_starts = {item.first for item in vital}
    starting: dict[int, list[Item]] = defaultdict(list)
    for item in items:
        is_unusual = counts[item.label] <= _RARE or item.first in vital_starts
        if is_unusual and item.row.lane not in ("Events", "Waiting window", "Frames"):
            starting[item.first].append(item)
    free_from: dict[timeline.Row, float] = {}
    at_least: dict[int, float] = defaultdict(float)
    xs: list[float] = []
    x = 0.0
    for index, t in enumerate(times):
        if index:
            x += _PER_RECORD + min((t - times[index - 1]) * _PER_MILLISECOND, _WIDEST_GAP)
        x = max(x, at_least[index], *(free_from.get(it.row, 0) for it in starting[index]))
        for item in starting[index]:
            end = x + len(_shortened(item.label)) * _PER_CHARACTER + _PADDING
            free_from[item.row] = end
            if item.row.lane in ("Handlers", "Messages", "Errors"):
                after = (item.last or index) + 1
                at_least[after] = max(at_least[after], end)
        xs.append(round(x, 1))
    return [*xs, max(x + _PER_RECORD, at_least[len(times)])]
