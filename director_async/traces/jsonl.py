"""The JSON Lines trace format."""

from typing import TextIO

import msgspec

from director_async import Record

VERSION = 1


class JsonlWriter:
    """A sink. The first record also carries the format's version and the rule set's name."""

    def __init__(self, out: TextIO, rules: str) -> None:
        self._out = out
        self._preamble: dict[str, object] = {"version": VERSION, "rules": rules}

    def __call__(self, record: Record) -> None:
        fields = {name: value for name, value in record._asdict().items() if value is not None}
        self._out.write(msgspec.json.encode(fields | self._preamble).decode() + "\n")
        self._preamble = {}
