"""A script's values as text that is the same for equal values in any run and any process."""

import re
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum

DEEPEST = 8
_ADDRESS = re.compile(r"\b0x[0-9a-f]{6,}")


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("0x...", text)


def snapshot(value: object, within: tuple[int, ...] = ()) -> str:
    """Plain data is spelled out. Any other object counts only by its type."""
    if value is None or isinstance(value, str | bytes | int | float | Enum):
        return without_addresses(repr(value))
    if id(value) in within or len(within) >= DEEPEST:
        return "..."
    within = (*within, id(value))
    if isinstance(value, Mapping):
        pairs = (f"{snapshot(key, within)}: {snapshot(it, within)}" for key, it in value.items())
        return "{" + ", ".join(sorted(pairs)) + "}"
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(snapshot(it, within) for it in value)) + "}"
    if isinstance(value, list | tuple | deque):
        return "[" + ", ".join(snapshot(it, within) for it in value) + "]"
    return f"<{type(value).__name__}>"
