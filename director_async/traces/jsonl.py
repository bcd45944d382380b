"""The JSON Lines trace format. docs/traces.md defines it."""

from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import msgspec

from director_async import InputError, Record, Rules

from .entry import Entry, Line
from .vocabulary import JUMPS, KNOWN, spell

VERSION = 1

_HEADER = "(header)"
_HEADER_FIELDS = ("version", "rules", "handledOnly")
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
    return rules.changes_from(Rules()) if rules.name == "custom" else rules.name


def decode_rules(named: str | dict[str, Any]) -> Rules:
    try:
        return Rules.named(named) if isinstance(named, str) else Rules().replace(**named)
    except (InputError, TypeError) as error:
        raise InputError(f"the trace's own `rules` cannot be used: {error}") from None


def read_jsonl(lines: Iterable[str], name: str) -> Iterator[Line]:
    header, is_first = None, True
    for number, text in enumerate(lines, 1):
        if text.isspace():
            continue
        try:
            entry = _read(text, is_first)
        except (msgspec.DecodeError, RecursionError) as error:
            cause = f"{error}: {text.strip()[:80]}"
            if "\0" in text:
                cause = "this is not UTF-8 text. It may be UTF-16, or binary"
            raise InputError(f"{name}, line {number}: {cause}") from None
        is_first = False
        if entry.event == _HEADER:
            header = entry
            continue
        if header is not None:
            entry.rules, entry.handled_only, header = header.rules, header.handled_only, None
        yield number, entry
    if header is not None:
        raise InputError(f"{name} has no records")


def _read(text: str, is_first: bool) -> Entry:
    try:
        entry = _decode(text)
    except msgspec.ValidationError:
        entry = _read_unusual(msgspec.json.decode(text, type=dict[str, Any]), is_first)
    _check_version(entry.version)
    entry.event = spell(entry.event)
    return entry


def _read_unusual(fields: dict[str, Any], is_first: bool) -> Entry:
    """A header on a line of its own, an unknown event with its own fields, or a go to a label."""
    _check_version(fields.get("version"))
    event = fields.get("event")
    if event is None and is_first and not fields.keys().isdisjoint(_HEADER_FIELDS):
        fields["event"] = _HEADER
    elif isinstance(event, str) and spell(event) not in KNOWN:
        fields = {name: fields.get(name) for name in ("event", *_HEADER_FIELDS)}
    elif isinstance(event, str) and spell(event) in JUMPS and isinstance(fields.get("target"), str):
        fields["detail"] = fields.pop("target")
    return msgspec.convert(fields, Entry, strict=False)


def _check_version(version: object) -> None:
    if version not in (None, VERSION, str(VERSION)):
        raise msgspec.DecodeError(
            f"this is format version {str(version)[:20]}, and only version {VERSION} can be read"
        )
