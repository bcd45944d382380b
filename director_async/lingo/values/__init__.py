"""Lingo's values. VOID is None; integers, floats and strings are Python's own."""

from director_async.lingo.values.base import LingoObject, Symbol, Value
from director_async.lingo.values.convert import (
    describe,
    is_true,
    to_float,
    to_int,
    to_number,
    to_text,
)
from director_async.lingo.values.lists import List, Point, PropList, Rect
from director_async.lingo.values.records import Color, Date

__all__ = [
    "Color",
    "Date",
    "LingoObject",
    "List",
    "Point",
    "PropList",
    "Rect",
    "Symbol",
    "Value",
    "describe",
    "is_true",
    "to_float",
    "to_int",
    "to_number",
    "to_text",
]
