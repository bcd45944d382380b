"""Printing a run as it plays."""

import contextlib
import io
import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from director_async import Record, Rules, Sink


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    MESSAGES = "messages"


@contextlib.contextmanager
def printing(form: Format, rules: "Rules") -> Iterator["Sink"]:
    """A sink that streams to standard output. Programs read two forms, so `print` stays out."""
    out = sys.stdout
    if form is Format.MESSAGES:
        from director_async.model.text import printable

        def print_message(record: "Record") -> None:
            if record.event == "put":
                print(printable(record.detail or "", keep="\n\t"), file=out)

        with contextlib.redirect_stdout(sys.stderr):
            yield print_message
    elif form is Format.JSONL:
        from director_async.traces.jsonl import JsonlWriter

        if isinstance(out, io.TextIOWrapper):
            out.reconfigure(encoding="utf-8")  # Whatever the console's own encoding is.
        with contextlib.redirect_stdout(sys.stderr):
            yield JsonlWriter(out, rules)
    else:
        from rich.console import Console

        from director_async.traces.text import TextWriter

        console = Console()
        colour = console.color_system is not None and not console.no_color
        with contextlib.closing(TextWriter(out.write, colour=colour)) as writer:
            yield writer
