"""Plays real Director movies: their Lingo runs as handlers on the engine."""

from director_async.lingo.errors import ScriptError, Unsupported
from director_async.lingo.scenario import load_scenario
from director_async.lingo.values import List, Point, PropList, Rect, Symbol

__all__ = [
    "List",
    "Point",
    "PropList",
    "Rect",
    "ScriptError",
    "Symbol",
    "Unsupported",
    "load_scenario",
]
