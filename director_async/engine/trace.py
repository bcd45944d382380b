"""The trace: compact rows as they are written, typed records as they are read."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, overload


class Record(NamedTuple):
    """One thing that happened. docs/records.md lists the events and the fields that each fills."""

    t: float
    window: str
    movie: str
    frame: int
    event: str
    depth: int = 0
    name: str | None = None
    channel: int | None = None
    due: float | None = None
    target: int | None = None
    detail: str | None = None
    reason: str | None = None
    script: str | None = None
    level: str | None = None


Sink: TypeAlias = Callable[[Record], object]

Place: TypeAlias = tuple[str, str, int]
"""Window, movie and frame."""

Row: TypeAlias = tuple[Any, ...]
"""(time, place, depth, recipients) for a run of handlers that left no other mark, or else
(time, place, depth, event, name, channel, due, target, detail, reason). Times are microseconds.
A row for each handler would cost several times more than calling it."""

IDLES = "idles"
"""A row for idles that no script heard. `due` holds their spacing, and `target` their number."""


def expand(row: Row) -> Iterator[Record]:
    t, (window, movie, frame), depth, what = row[:4]
    where = (t / 1000, window, movie, frame)
    if len(row) == 4:
        for to in what:
            handler = (
                to.name,
                to.channel or None,
                None,
                None,
                None,
                None,
                to.script_name,
                to.level,
            )
            yield Record._make((*where, "handler", depth, *handler))
    elif what == IDLES:
        for index in range(row[7]):
            yield Record((t + index * row[6]) / 1000, window, movie, frame, "idle")
    else:
        due = None if row[6] is None else row[6] / 1000
        yield Record._make((*where, what, depth, *row[4:6], due, *row[7:], None, None))


class Trace(Sequence[Record]):
    """The records of a run, oldest first. With `keep`, only that many of the latest rows stay."""

    def __init__(self, keep: int | None = None) -> None:
        self.rows: deque[Row] = deque(maxlen=keep)
        self._records: list[Record] = []
        self._expanded_through: Row | None = None

    def handlers(self) -> list[tuple[str, str, str]]:
        """The window, script and name of each handler that ran. Much faster than reading all."""
        return [
            (row[1][0], to.script_name, to.name)
            for row in self.rows
            if len(row) == 4
            for to in row[3]
        ]

    def _read(self) -> list[Record]:
        if self.rows and self.rows[-1] is not self._expanded_through:
            self._records = [record for row in self.rows for record in expand(row)]
            self._expanded_through = self.rows[-1]
        return self._records

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        return self._read()[index]

    def __iter__(self) -> Iterator[Record]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._read() == list(other)

    def __repr__(self) -> str:
        return f"Trace({self._read()!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Rows refer to live scripts, so a copy in another process is a plain list.
        return list, (self._read(),)
