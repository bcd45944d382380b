"""A log as bars and marks in lanes, for the page and for Perfetto."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import accumulate
from typing import NamedTuple

from director_async.model.text import printable

from .entry import Entry
from .vocabulary import CYCLE, DELIVERIES, INPUT, JUMPS, NETWORK, TIMERS, UNPLACED
from .wording import describe

LANES = (
    *("Frames", "Waiting window", "Events", "Network", "Timeouts", "Input", "Other arrivals"),
    *("Handlers", "Parked", "Jumps", "Messages", "Ignored", "Errors"),
)

_MARK_LANES = {
    **dict.fromkeys(DELIVERIES, "Other arrivals"),
    **dict.fromkeys(CYCLE | UNPLACED | {"idle"}, "Events"),
    **dict.fromkeys(NETWORK, "Network"),
    **dict.fromkeys(TIMERS, "Timeouts"),
    **dict.fromkeys(INPUT, "Input"),
    **dict.fromkeys(JUMPS | {"pause", "continue", "delay", "halt", "quit"}, "Jumps"),
    **dict.fromkeys(("put", "note"), "Messages"),
    **dict.fromkeys(("ignored", "dropped", "stale", "unwound"), "Ignored"),
    **dict.fromkeys(("error", "alertHook"), "Errors"),
}


class Row(NamedTuple):
    window: str
    lane: str
    number: int = 0


@dataclass(eq=False)
class Item:
    """A bar from one record to another, or a mark at one. Records are given by index."""

    row: Row
    label: str
    first: int
    last: int | None = None
    is_bar: bool = False
    due: float | None = None
    cause: "Item | None" = None
    """For a handler, the arrival that it ran for."""


@dataclass
class _Window:
    frame: Item | None = None
    wait: Item | None = None
    latest: int = 0
    pending: dict[tuple[str, object], Item] = field(default_factory=dict)
    """The bars of live timeouts and unfinished requests."""
    free_rows: dict[str, list[int]] = field(default_factory=dict)
    """For each lane, a heap. Its greatest number has never been taken."""
    parked: list[tuple[Item, list[tuple[int, Item]]]] = field(default_factory=list)


def window_of(entry: Entry) -> str:
    return printable(str("stage" if entry.window is None else entry.window))


def times_of(entries: Sequence[Entry]) -> list[float] | None:
    """Milliseconds that never fall, carried over records that have none."""
    known = [entry.t for entry in entries if entry.t is not None]
    if not known:
        return None
    return list(accumulate((known[0] if it.t is None else it.t for it in entries), max))


def build(entries: Sequence[Entry]) -> list[Item]:
    """No two bars of one row overlap."""
    builder = _Builder()
    for index, entry in enumerate(entries):
        builder.add(index, entry)
    for item in builder.items:
        if item.last is None:
            item.last = len(entries) - 1
    return builder.items


def rows_of(items: Sequence[Item]) -> list[Row]:
    """From the top down. Windows are in the order in which they appear."""
    windows = {name: n for n, name in enumerate(dict.fromkeys(item.row.window for item in items))}
    rows = {item.row for item in items}
    return sorted(rows, key=lambda row: (windows[row.window], LANES.index(row.lane), row.number))


class _Builder:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self._windows: dict[str, _Window] = defaultdict(_Window)
        self._running: list[tuple[int, Item]] = []
        self._arrival: Item | None = None

    def add(self, index: int, entry: Entry) -> None:
        name = window_of(entry)
        window = self._windows[name]
        self._frames(window, name, index, entry)
        self._handlers(window, name, index, entry)
        row = self._pending(window, name, index, entry)
        if lane := _MARK_LANES.get(entry.event):
            mark = Item(row or Row(name, lane), _label(entry), index, index, due=entry.due)
            self.items.append(mark)
            if lane != "Errors" and not entry.depth:
                self._arrival = mark if entry.event in DELIVERIES - {"idle"} else None
        window.latest = index

    def _bar(self, row: Row, label: str, first: int) -> Item:
        self.items.append(bar := Item(row, label, first, is_bar=True))
        return bar

    def _frames(self, window: _Window, name: str, index: int, entry: Entry) -> None:
        event = entry.event
        if event in CYCLE and entry.frame is not None:
            label = printable(
                f"frame {entry.frame}" + (f" of {entry.movie}" if entry.movie else "")
            )
            if window.frame is None or window.frame.label != label:
                _close(window.frame, index)
                window.frame = self._bar(Row(name, "Frames"), label, index)
        if event == "windowEnd":
            _close(window.frame, index)
            window.frame = None
        if (
            window.wait is None
            and (event in DELIVERIES or event == "exitFrame")
            and not entry.depth
        ):
            window.wait = self._bar(Row(name, "Waiting window"), "waiting", window.latest)
        if event in ("exitFrame", "enterFrame", "endSprite", "beginSprite", "stopMovie", "play"):
            _close(window.wait, index)
            window.wait = None

    def _handlers(self, window: _Window, name: str, index: int, entry: Entry) -> None:
        event, running = entry.event, self._running
        if event == "resume" and window.parked:
            self._unwind(0, index - 1)
            bar, stack = window.parked.pop()
            bar.last = index
            running += [(depth, self._bar(it.row, it.label, index)) for depth, it in stack]
        elif event == "park" and running:
            row = Row(name, "Parked", len(window.parked))
            window.parked.append((self._bar(row, running[-1][1].label, index), running[:]))
            self._unwind(0, index)
        elif event in ("return", "unwound"):
            depth = (entry.depth or 0) - (event == "unwound")
            self._unwind(depth + 1, index - 1)
            self._unwind(depth, index)
        elif entry.depth is not None or event == "handler" or event in CYCLE | DELIVERIES:
            self._unwind(entry.depth or 0, index - 1)
        if event == "handler":
            bar = self._bar(Row(name, "Handlers", len(running)), describe(entry), index)
            bar.cause = None if running else self._arrival
            running.append((entry.depth or 0, bar))

    def _unwind(self, depth: int, last: int) -> None:
        while self._running and self._running[-1][0] >= depth:
            self._running.pop()[1].last = last

    def _pending(self, window: _Window, name: str, index: int, entry: Entry) -> Row | None:
        """A timeout or request keeps one row from its start to its end."""
        event = entry.event
        if event.startswith("timeout"):
            key: tuple[str, object] = "Timeouts", entry.name
        elif event in ("netRequest", "netProgress", "netDone"):
            key = "Network", entry.target or entry.name
        else:
            return None
        bar = window.pending.get(key)
        free = window.free_rows.setdefault(key[0], [0])
        if bar and event in ("timeoutSet", "netRequest", "timeoutForget", "netDone"):
            window.pending.pop(key).last = index
            heappush(free, bar.row.number)
        if event in ("timeoutSet", "netRequest"):
            row = Row(name, key[0], heappop(free))
            if not free:
                free.append(row.number + 1)
            verb = "set" if event == "timeoutSet" else "requested"
            label = f"{_subject(entry)} {verb}" if entry.name else event
            window.pending[key] = self._bar(row, label, index)
        return bar.row if bar else None


def _close(bar: Item | None, index: int) -> None:
    if bar is not None:
        bar.last = index


def _subject(entry: Entry) -> str:
    """A timeout's name, or the end of a URL."""
    name = entry.name or ""
    return printable(name if entry.event.startswith("timeout") else name.split("/")[-1] or name)


def _label(entry: Entry) -> str:
    if entry.event == "timeout" and entry.name:
        return f"{_subject(entry)} fires"
    if entry.event == "netDone" and entry.name:
        trouble = entry.reason or entry.detail
        return f"{_subject(entry)} " + (f"ends: {printable(trouble)}" if trouble else "arrives")
    if entry.event in ("error", "alertHook") and entry.name:
        return printable(entry.name)
    return describe(entry)
