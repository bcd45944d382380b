"""The trace as indented text, with repeats folded."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.style import Style

from director_async import Record
from director_async.model.events import LIFECYCLE_EVENTS
from director_async.model.text import printable

LONGEST_FOLD = 5_000
"""Lines held back while looking for a repeat, which bounds the memory of a stream."""

_STYLES = {
    **dict.fromkeys(LIFECYCLE_EVENTS, "bold"),
    **dict.fromkeys(("go", "play", "playDone", "park", "resume", "halt", "end"), "magenta"),
    **dict.fromkeys(("ignored", "dropped", "stale", "unwound"), "yellow"),
    **dict.fromkeys(("error", "alertHook"), "bold red"),
    "handler": "green",
    "put": "bold cyan",
}


class Line(NamedTuple):
    t: float
    place: str
    text: str
    style: str
    starts: str = ""
    """The event, if no handler encloses it."""
    timing: str = ""

    def __str__(self) -> str:
        return f"{self.t:10.3f}  {self.place:<14} {self.text}{self.timing}"


def describe(record: Record) -> str:
    """One record in words, without its time and place."""
    if record.event == "handler":
        sprite = f" (sprite {record.channel})" if record.channel else ""
        return printable(f"{record.script}.{record.name}{sprite}")
    words = [record.event]
    if record.event in ("go", "play"):
        words.append(f'"{record.detail}"' if record.detail else str(record.target))
        words.append(f'of movie "{record.name}"' if record.name else "")
    else:
        words.append(record.name or "")
        if record.channel is not None:
            words.append(f"sprite {record.channel}" if record.channel else "frame script")
        if record.detail is not None:
            words.append(f'"{record.detail}"' if record.event == "put" else f"({record.detail})")
    return printable(
        " ".join(filter(None, words)) + (f": {record.reason}" if record.reason else "")
    )


def to_line(record: Record) -> Line:
    window = "" if record.window == "stage" else f"{record.window}/"
    indent = "  " * (2 * record.depth + (record.event == "handler"))
    is_due = record.due is not None and record.due != record.t
    return Line(
        record.t,
        printable(f"{window}{record.movie}:{record.frame}"),
        indent + describe(record),
        _STYLES.get(record.event, "dim" if record.due is None else "blue"),
        record.event if record.depth == 0 and record.event != "handler" else "",
        f"  [due at {record.due:.3f}]" if is_due else "",
    )


class Folder:
    """Cuts lines into blocks where `is_cut`, and replaces repeats of a block with a count."""

    def __init__(
        self, is_cut: Callable[[Line], bool], event: str, emit: Callable[[Line], object]
    ) -> None:
        self._is_cut, self._event, self._emit = is_cut, event, emit
        self._shown: list[tuple[str, str]] = []
        self._block: list[Line] = []
        self._repeats = 0
        self._last_repeat = Line(0, "", "", "")

    def __call__(self, line: Line) -> None:
        if self._is_cut(line) or len(self._block) >= LONGEST_FOLD:
            self._end_block()
        self._block.append(line)

    def close(self) -> None:
        self._end_block()
        self._report_repeats()

    def _end_block(self) -> None:
        block, self._block = self._block, []
        shape = [(line.place, line.text) for line in block]
        size = len(self._shown)
        is_whole = all(line.starts for line in block[size : size + 1])
        if size and shape[:size] == self._shown and is_whole and block[0].starts == self._event:
            self._repeats, self._last_repeat = self._repeats + 1, block[0]
            block = block[size:]  # What arrived after the repeat still shows.
        else:
            self._shown = shape
        if block:
            self._report_repeats()
            for line in block:
                self._emit(line)

    def _report_repeats(self) -> None:
        repeats, self._repeats = self._repeats, 0
        if repeats:
            last = self._last_repeat
            what = "frame" if self._event == "exitFrame" else self._event
            times = "once more" if repeats == 1 else f"{repeats:,} more times"
            self._emit(Line(last.t, last.place, f"... the same {what}, {times}", "italic"))


class TextWriter:
    """A sink. Call `close` at the end, for the lines that are still held back.

    It leaves out what indentation shows already, and each idle that no script handles.
    """

    def __init__(self, write: Callable[[str], object], *, colour: bool = False) -> None:
        self._write, self._colour = write, colour
        self._frames = Folder(lambda line: line.starts == "exitFrame", "exitFrame", self._print)
        self._idles = Folder(lambda line: bool(line.starts), "idle", self._frames)
        self._idle: Record | None = None

    def __call__(self, record: Record) -> None:
        idle, self._idle = self._idle, record if record.event == "idle" else None
        if idle is not None and record.event == "handler":
            self._idles(to_line(idle))
        if record.event not in ("idle", "return"):
            self._idles(to_line(record))

    def close(self) -> None:
        self._idles.close()
        self._frames.close()

    def _print(self, line: Line) -> None:
        if self._colour:
            line = line._replace(text=Style.parse(line.style).render(line.text))
        self._write(f"{line}\n")


def format_trace(records: Iterable[Record]) -> str:
    lines: list[str] = []
    writer = TextWriter(lines.append)
    for record in records:
        writer(record)
    writer.close()
    return "".join(lines)
