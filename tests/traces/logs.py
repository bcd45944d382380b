"""Logs for tests: written in shorthand, or played by the engine."""

import contextlib
import re

import msgspec
from typer.testing import CliRunner

from director_async import Player, Rules, run_virtual
from director_async.cli import app
from director_async.traces.checker import check
from director_async.traces.entry import Entry, numbered, to_entry


def entries(text):
    """Records part at `;` or a new line. `..go@2 target=3` is at depth 2, in frame 2.

    If any record has a leading dot, all have a depth.
    """
    parts = [part.split() for part in re.split(r"[;\n]", text) if part.strip()]
    has_depth = any(first.startswith(".") for first, *_ in parts)
    found = []
    for first, *pairs in parts:
        dots, event, frame = re.fullmatch(r"(\.*)(\w+)(?:@(\d+))?", first).groups()
        fields = dict(pair.split("=") for pair in pairs)
        fields |= {"event": event, "frame": frame, "depth": len(dots) if has_depth else None}
        found.append(msgspec.convert(fields, Entry, strict=False))
    return found


def log(records):
    return list(numbered(entries(records) if isinstance(records, str) else records))


def verdict(records, rules="standard", **options):
    return check(log(records), Rules.named(rules) if isinstance(rules, str) else rules, **options)


def broken(records, rules="standard", **options):
    """The rule and line of the violation, or None."""
    violation = verdict(records, rules, **options).violation
    return violation and (violation.rule, violation.line)


def played(scenario, *, may_fail=False):
    player = Player(scenario)
    with contextlib.suppress(*([Exception] if may_fail else [])):
        run_virtual(player.run)
    return [to_entry(record) for record in player.trace]


def without(records, *fields):
    return [msgspec.structs.replace(it, **dict.fromkeys(fields)) for it in records]


def saved(path, records):
    records = entries(records) if isinstance(records, str) else records
    path.write_bytes(msgspec.json.Encoder().encode_lines(records))
    return path


def command(*words, input=None):
    result = CliRunner().invoke(app, [str(word) for word in words], input=input)
    assert isinstance(result.exception, SystemExit | None), result.exception
    return result
