"""Plays real Director movies: their Lingo runs as handlers on the engine."""

from director_async.lingo.errors import Exhausted, ScriptError, TooCostly, Unsupported
from director_async.lingo.scenario import load_scenario
from director_async.lingo.values import List, Point, PropList, Rect, Symbol

__all__ = [
    "Exhausted",
    "List",
    "Point",
    "PropList",
    "Rect",
    "ScriptError",
    "Symbol",
    "TooCostly",
    "Unsupported",
    "load_scenario",
]
