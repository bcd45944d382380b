"""Characters, words, items and lines of a string."""

import re
from functools import lru_cache
from typing import NamedTuple

from director_async.lingo import limits

KINDS = ("char", "word", "item", "line")
LAST = -30000  # how the compiler writes `the last word of`

_WORD = re.compile(r"[^\x00-\x20]+")
_LINE_END = re.compile(r"\r\n?")


class Chunk(NamedTuple):
    """`first` to `last`, from 1. A `last` of 0 means one piece, and a `first` of 0 everything."""

    kind: str
    first: int
    last: int = 0
    delimiter: str = ","

    def read(self, text: str) -> str:
        start, end = self._bounds(text)
        return text[start:end]

    def write(self, text: str, new: str) -> str:
        """Writing past the last item or line adds empty ones up to it."""
        if self.kind in ("item", "line"):
            missing = self.first - count(text, self.kind, self.delimiter)
            limits.check_string(len(text) + missing)
            text += (self.delimiter if self.kind == "item" else "\r") * missing
        start, end = self._bounds(text)
        limits.check_string(len(text) + len(new))
        return text[:start] + new + text[end:]

    def delete(self, text: str) -> str:
        """Takes the separator after the chunk too, or else the one before it."""
        start, end = self._bounds(text)
        if self.kind != "char" and self.first <= count(text, self.kind, self.delimiter):
            spans = _spans(text, self.kind, self.delimiter)
            following = next((begin for begin, _ in spans if begin > end), None)
            if following is None:
                start = max((stop for _, stop in spans if stop < start), default=start)
            else:
                end = following
        return text[:start] + text[end:]

    def _bounds(self, text: str) -> tuple[int, int]:
        kind, first, last, delimiter = self
        if first == 0 and last == 0:
            return 0, len(text)
        spans = None if kind == "char" else _spans(text, kind, delimiter)
        total = len(text if spans is None else spans)
        if first < 0:
            first = total
        last = first if last == 0 else total if last < 0 else min(last, total)
        first = max(first, 1)
        if first > total:
            return len(text), len(text)
        if spans is None:
            return first - 1, max(last, first - 1)
        start = spans[first - 1][0]
        return start, start if last < first else spans[last - 1][1]


def count(text: str, kind: str, delimiter: str = ",") -> int:
    return len(text if kind == "char" else _spans(text, kind, delimiter))


@lru_cache(maxsize=16)  # a loop over a text's lines would otherwise split it once for each
def _spans(text: str, kind: str, delimiter: str) -> list[tuple[int, int]]:
    if kind == "word":
        return [word.span() for word in _WORD.finditer(text)]
    separator = _LINE_END if kind == "line" else re.compile(re.escape(delimiter))
    spans, start = [], 0
    for found in separator.finditer(text):
        spans.append((start, found.start()))
        start = found.end()
    return [*spans, (start, len(text))]
