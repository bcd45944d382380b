"""The JSON Lines trace format. docs/traces.md defines it."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import msgspec

from director_async import InputError, Record, Rules

from .entry import Entry, Line
from .vocabulary import spell

VERSION = 1

_decode = msgspec.json.Decoder(Entry, strict=False).decode


class JsonlWriter:
    """A sink. The first record also carries the format's version and the rules."""

    def __init__(self, out: TextIO, rules: Rules | str) -> None:
        self._out = out
        named = rules if isinstance(rules, str) else _encode_rules(rules)
        self._preamble: dict[str, object] = {"version": VERSION, "rules": named}

    def __call__(self, record: Record) -> None:
        fields = {name: value for name, value in record._asdict().items() if value is not None}
        self._out.write(msgspec.json.encode(fields | self._preamble).decode() + "\n")
        self._preamble = {}


def _encode_rules(rules: Rules) -> str | dict[str, Any]:
    """A set's name, or else the fields that differ from the standard set."""
    if rules.name != "custom":
        return rules.name
    standard = dataclasses.asdict(Rules())
    return {
        name: sorted(value) if isinstance(value, frozenset) else value
        for name, value in dataclasses.asdict(rules).items()
        if value != standard[name]
    }


def decode_rules(named: str | dict[str, Any]) -> Rules:
    try:
        return Rules.named(named) if isinstance(named, str) else Rules().replace(**named)
    except (InputError, TypeError) as error:
        raise InputError(f"the trace's own `rules` cannot be used: {error}") from None


def read_jsonl(lines: Iterable[str], name: str) -> Iterator[Line]:
    for number, text in enumerate(lines, 1):
        if text.isspace():
            continue
        try:
            entry = _decode(text)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{name}, line {number}: {error}: {text.strip()[:80]}") from None
        if entry.version not in (None, VERSION):
            raise InputError(
                f"{name}, line {number}: this is format version {entry.version},"
                f" and only version {VERSION} can be read"
            )
        entry.event = spell(entry.event)
        yield number, entry
