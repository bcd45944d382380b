"""The stretched axis, which makes room for labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..timeline import Item, Row

LONGEST_LABEL = 48

# In pixels, at the natural zoom.
_PER_RECORD, _PER_MILLISECOND, _WIDEST_GAP, _PER_CHARACTER, _PADDING = 1.2, 0.8, 60, 6.6, 14
_RARE = 3
"""Only labels that occur at most this often get room made for them."""


def shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def stretch(items: Sequence[Item], times: Sequence[float], vital: Sequence[Item]) -> list[float]:
    """An x for each record, and one for the end, such that what is unusual has room for a label.

    In virtual time most handlers take no time at all, so a true axis would hide their order.
    """
    counts = Counter(item.label for item in items)
    vital_starts = {item.first for item in vital}
    starting: dict[int, list[Item]] = defaultdict(list)
    for item in items:
        is_unusual = counts[item.label] <= _RARE or item.first in vital_starts
        if is_unusual and item.row.lane not in ("Events", "Waiting window", "Frames"):
            starting[item.first].append(item)
    free_from: dict[Row, float] = {}
    at_least: dict[int, float] = defaultdict(float)
    xs: list[float] = []
    x = 0.0
    for index, t in enumerate(times):
        if index:
            x += _PER_RECORD + min((t - times[index - 1]) * _PER_MILLISECOND, _WIDEST_GAP)
        x = max(x, at_least[index], *(free_from.get(it.row, 0) for it in starting[index]))
        for item in starting[index]:
            end = x + len(shortened(item.label)) * _PER_CHARACTER + _PADDING
            free_from[item.row] = end
            if item.row.lane in ("Handlers", "Messages", "Errors"):
                after = (item.last or index) + 1
                at_least[after] = max(at_least[after], end)
        xs.append(round(x, 1))
    return [*xs, max(x + _PER_RECORD, at_least[len(times)])]
