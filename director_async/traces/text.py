"""The trace as indented text, with repeats folded."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.style import Style

from director_async import Record
from director_async.model.events import LIFECYCLE_EVENTS

from .wording import indented, place_of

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
    window: str = ""

    def __str__(self) -> str:
        return f"{self.t:10.3f}  {self.place:<14} {self.text}{self.timing}"


def to_line(record: Record) -> Line:
    is_due = record.due is not None and record.due != record.t
    return Line(
        record.t,
        place_of(record),
        indented(record),
        _STYLES.get(record.event, "dim" if record.due is None else "blue"),
        record.event if record.depth == 0 and record.event != "handler" else "",
        f"  [due at {record.due:.3f}]" if is_due else "",
        record.window,
    )


class Folder:
    """Cuts lines into blocks where `is_cut`, and replaces repeats of a block with a count.

    A line is held back only while its block may still be a repeat, so a live run shows at once.
    """

    def __init__(
        self, is_cut: Callable[[Line], bool], event: str, emit: Callable[[Line], object]
    ) -> None:
        self._is_cut, self._event, self._emit = is_cut, event, emit
        self._block: list[Line] = []
        self._is_held = True
        self._is_repeat = False
        # By window, as the blocks of several windows alternate.
        self._shown: dict[str, list[Line]] = {}
        self._repeats: dict[str, tuple[int, Line]] = {}

    def __call__(self, line: Line) -> None:
        if self._is_cut(line) or len(self._block) >= LONGEST_FOLD:
            self._end_block()
        if self._is_held and not self._continues_repeat(line):
            self._release(is_whole=bool(line.starts))
        self._block.append(line)
        if not self._is_held:
            self._show([line])

    def close(self) -> None:
        self._end_block()
        self._report_repeats()

    def _continues_repeat(self, line: Line) -> bool:
        first, index = self._block[0] if self._block else line, len(self._block)
        shown = self._shown.get(first.window, [])
        if first.starts != self._event or index >= len(shown):
            return False
        return (line.place, line.text) == (shown[index].place, shown[index].text)

    def _release(self, *, is_whole: bool) -> None:
        """Count the lines held so far as a repeat, or show them. What follows them shows."""
        block, self._is_held = self._block, False
        self._is_repeat = (
            bool(block) and is_whole and len(block) == len(self._shown[block[0].window])
        )
        if self._is_repeat:
            repeats, _ = self._repeats.get(block[0].window, (0, block[0]))
            self._repeats[block[0].window] = repeats + 1, block[0]
        else:
            self._show(block)

    def _end_block(self) -> None:
        if self._is_held:
            self._release(is_whole=True)
        if self._block and not self._is_repeat:
            self._shown[self._block[0].window] = self._block
        self._block, self._is_held = [], True

    def _show(self, lines: list[Line]) -> None:
        for line in lines:
            self._report_repeats()
            self._emit(line)

    def _report_repeats(self) -> None:
        pending, self._repeats = self._repeats, {}
        for repeats, last in sorted(pending.values(), key=lambda it: it[1].t):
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
