"""Macromedia Director's main loop on trio.

Names load on first use, so that `--help` and pytest's startup do not pay for trio.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engine.choices import Choice, Chooser
    from .engine.clock import run_virtual
    from .engine.connections import Connection, Link
    from .engine.devices import DeviceState
    from .engine.interfaces import Audio, Network, Stage
    from .engine.live_movie import LiveMovie
    from .engine.net import Operation, Transfer
    from .engine.player import Player, Result
    from .engine.recording import Recording
    from .engine.scripts import Script, find_handler
    from .engine.simulate import Replayer, simulate
    from .engine.sound import SoundChannel
    from .engine.sprites import Sprite
    from .engine.stack import Handler
    from .engine.state import PlayerState
    from .engine.timeouts import Timeout
    from .engine.trace import Record, Sink, Trace
    from .engine.window import Window
    from .fuzz.exploration import explore, explore_async
    from .fuzz.orders import Order, Survey, survey_orders
    from .fuzz.report import Failure, Report
    from .model.errors import (
        InputError,
        MovieNotFound,
        NotAwaited,
        NotDeterministic,
        NotSupported,
        PlaybackError,
        ReplayDiverged,
        Runaway,
        ScenarioError,
    )
    from .model.events import EVENTS
    from .model.inputs import (
        Click,
        ClickAnySprite,
        Input,
        Key,
        KeyPress,
        KeyRelease,
        Move,
        Press,
        Release,
    )
    from .model.media import Sound, SoundSpan, Transition, Wait, WaitForClick, WaitForSound
    from .model.movie import Movie, MovieHooks, Span
    from .model.network import Message, NetError, OneOf, Reply, Request, Server, Stall
    from .model.rules import RULE_SETS, Rules
    from .model.scenario import Scenario
    from .model.schedule import Departure, Schedule
    from .model.scripts import WithWindow
    from .model.times import Between

_HOMES = {
    "engine.choices": "Choice Chooser",
    "engine.clock": "run_virtual",
    "engine.connections": "Connection Link",
    "engine.devices": "DeviceState",
    "engine.interfaces": "Audio Network Stage",
    "engine.live_movie": "LiveMovie",
    "engine.net": "Operation Transfer",
    "engine.player": "Player Result",
    "engine.recording": "Recording",
    "engine.scripts": "Script find_handler",
    "engine.simulate": "Replayer simulate",
    "engine.sound": "SoundChannel",
    "engine.sprites": "Sprite",
    "engine.stack": "Handler",
    "engine.state": "PlayerState",
    "engine.timeouts": "Timeout",
    "engine.trace": "Record Sink Trace",
    "engine.window": "Window",
    "fuzz.exploration": "explore explore_async",
    "fuzz.orders": "Order Survey survey_orders",
    "fuzz.report": "Failure Report",
    "model.errors": "InputError MovieNotFound NotAwaited NotDeterministic NotSupported PlaybackError ReplayDiverged Runaway ScenarioError",
    "model.events": "EVENTS",
    "model.inputs": "Click ClickAnySprite Input Key KeyPress KeyRelease Move Press Release",
    "model.media": "Sound SoundSpan Transition Wait WaitForClick WaitForSound",
    "model.movie": "Movie MovieHooks Span",
    "model.network": "Message NetError OneOf Reply Request Server Stall",
    "model.rules": "RULE_SETS Rules",
    "model.scenario": "Scenario",
    "model.schedule": "Departure Schedule",
    "model.scripts": "WithWindow",
    "model.times": "Between",
}

__all__ = [
    "EVENTS",
    "RULE_SETS",
    "Audio",
    "Between",
    "Choice",
    "Chooser",
    "Click",
    "ClickAnySprite",
    "Connection",
    "Departure",
    "DeviceState",
    "Failure",
    "Handler",
    "Input",
    "InputError",
    "Key",
    "KeyPress",
    "KeyRelease",
    "Link",
    "LiveMovie",
    "Message",
    "Move",
    "Movie",
    "MovieHooks",
    "MovieNotFound",
    "NetError",
    "Network",
    "NotAwaited",
    "NotDeterministic",
    "NotSupported",
    "OneOf",
    "Operation",
    "Order",
    "PlaybackError",
    "Player",
    "PlayerState",
    "Press",
    "Record",
    "Recording",
    "Release",
    "ReplayDiverged",
    "Replayer",
    "Reply",
    "Report",
    "Request",
    "Result",
    "Rules",
    "Runaway",
    "Scenario",
    "ScenarioError",
    "Schedule",
    "Script",
    "Server",
    "Sink",
    "Sound",
    "SoundChannel",
    "SoundSpan",
    "Span",
    "Sprite",
    "Stage",
    "Stall",
    "Survey",
    "Timeout",
    "Trace",
    "Transfer",
    "Transition",
    "Wait",
    "WaitForClick",
    "WaitForSound",
    "Window",
    "WithWindow",
    "explore",
    "explore_async",
    "find_handler",
    "run_virtual",
    "simulate",
    "survey_orders",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names.split():
            globals()[name] = value = getattr(import_module(f".{home}", __name__), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
