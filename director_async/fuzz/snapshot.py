"""A script's values as text that is the same for equal values in any run and any process."""

from collections import deque
from collections.abc import Mapping, Set
from enum import Enum

from director_async.model.text import without_addresses

DEEPEST = 50


def snapshot(value: object) -> str:
    """Plain data is spelled out. Any other object counts only by its type."""
    return _spell(value, set(), 0)


def _spell(value: object, seen: set[int], depth: int) -> str:
    if value is None or isinstance(value, str | bytes | int | float | Enum):
        return without_addresses(repr(value))
    if not isinstance(value, Mapping | Set | list | tuple | deque):
        return f"<{type(value).__name__}>"
    # Each container is spelled once, or rooms that all lead to each other would take for ever.
    if id(value) in seen or depth >= DEEPEST:
        return "..."
    if not isinstance(value, tuple | frozenset):
        seen.add(id(value))

    def part(item: object) -> str:
        return _spell(item, seen, depth + 1)

    if isinstance(value, Mapping):
        pairs = sorted(((part(key), it) for key, it in value.items()), key=lambda pair: pair[0])
        return "{" + ", ".join(f"{key}: {part(it)}" for key, it in pairs) + "}"
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(map(part, value))) + "}"
    return "[" + ", ".join(map(part, value)) + "]"
