"""Trace files, in either format, as logs that can be read again and again."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from director_async import InputError

from .entry import Line
from .jsonl import read_jsonl
from .scummvm import is_scummvm_line, read_scummvm

LONGEST_LINE = 4_000_000


class TraceFile:
    """Each iteration streams the file from its start."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self._path = path
        self.name = name or str(path)

    def __iter__(self) -> Iterator[Line]:
        first = next((text for text in self._lines() if text.strip()), "")
        if not first:
            raise InputError(f"{self.name} is empty")
        if first.lstrip().startswith("{") or not any(map(is_scummvm_line, self._lines())):
            return read_jsonl(self._lines(), self.name)
        return read_scummvm(self._lines(), self.name)

    def _lines(self) -> Iterator[str]:
        # Emulators print a movie's own bytes, in whatever encoding it had.
        with self._path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, text in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if len(text) == LONGEST_LINE:
                    raise InputError(
                        f"{self.name}, line {number}: a line must have"
                        f" fewer than {LONGEST_LINE:,} characters"
                    )
                yield text


@contextlib.contextmanager
def open_trace(path: Path) -> Iterator[TraceFile]:
    """`-` is standard input. A pipe can be read only once, so it is copied to disk first."""
    if str(path) != "-" and path.is_file():
        yield TraceFile(path)
        return
    with contextlib.ExitStack() as stack:
        pipe = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "trace"
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield TraceFile(copy, "standard input" if str(path) == "-" else str(path))
