"""What a person playing freely does in one turn, as the answer to a choice."""

import math
from functools import lru_cache
from typing import Annotated, Literal, TypeAlias, cast

import msgspec
from msgspec import Meta

from .inputs import Click, Drag, Input, Key, Move, Type

TURN = 200_000
"""Microseconds from one turn to the next."""
MOVE = "move"
"""The kind of a turn's choice. Its usual answer, 0, is to do nothing."""
ANY_MOVE = cast(int, math.inf)

_Pixel: TypeAlias = Annotated[int, Meta(ge=-100_000, le=100_000)]
_Text: TypeAlias = Annotated[str, Meta(max_length=200)]
Verb: TypeAlias = Literal[
    "click", "right-click", "double-click", "drag", "hover", "key", "type", "wait", "leave"
]


class PlayerMove(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """It says what the hands do, so it is the same move whatever is on the stage by then."""

    does: Verb
    at: tuple[_Pixel, _Pixel] | None = None
    to: tuple[_Pixel, _Pixel] | None = None
    text: _Text = ""
    """A key, as for `Key`, or what is typed."""
    lasts: Annotated[int, Meta(ge=0, le=60_000)] = 0
    delay: Annotated[int, Meta(ge=0, le=60_000)] = 0
    """Both are milliseconds. `delay` counts from the start of the turn."""
    on: _Text = ""
    onto: _Text = ""
    """For the reader: what was at each of the points when the move was chosen."""
    window: _Text | None = None

    def __post_init__(self) -> None:
        if self.at is None and self.does not in ("key", "type", "wait", "leave"):
            raise ValueError(f"a {self.does} needs `at`")
        if self.to is None and self.does == "drag":
            raise ValueError("a drag needs `to`")
        self.inputs()

    @property
    def number(self) -> int:
        """The answer that stands for it. No list of options would hold at another timing."""
        return int.from_bytes(msgspec.json.encode(self))

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(number: int) -> "PlayerMove":
        text = number.to_bytes((number.bit_length() + 7) // 8)
        return msgspec.json.decode(text, type=PlayerMove)

    def inputs(self) -> list[Input]:
        place, start, lasts, window = self.at or (0, 0), self.delay, self.lasts, self.window
        match self.does:
            case "click":
                return [Click(*place, at=start, hold=lasts, window=window)]
            case "right-click":
                return [Click(*place, at=start, hold=lasts, window=window, button="right")]
            case "double-click":
                return [Click(*place, at=start + later, window=window) for later in (0, lasts)]
            case "drag":
                return [Drag(place, self.to or place, at=start, over=lasts, window=window)]
            case "hover":
                return [Move(*place, at=start, window=window)]
            case "key":
                return [Key(self.text, at=start, hold=lasts, window=window)]
            case "type":
                return [Type(self.text, at=start, over=lasts, window=window)]
        return []

    def __str__(self) -> str:
        place = _describe(self.on, self.at)
        held = f" for {self.lasts} ms" if self.lasts else ""
        words = {
            "click": f"pressed {place}{held}" if held else f"clicked {place}",
            "drag": f"dragged from {place} to {_describe(self.onto, self.to)}{held}",
            "hover": f"pointed to {place}",
            "key": f"{'held' if held else 'pressed'} the key {self.text!r}{held}",
            "type": f"typed {self.text!r}",
            "wait": "was still watching",
            "leave": "left",
        }.get(self.does, f"{self.does}ed {place}")
        return words + (f" in window {self.window}" if self.window else "")


def _describe(sprite: str, point: tuple[int, int] | None) -> str:
    x, y = point or (0, 0)
    return f"{sprite} at {x},{y}" if sprite else f"{x},{y}"


LEAVE = PlayerMove("leave").number
WAIT = PlayerMove("wait").number


def name_turn(turn: int) -> str:
    """The subject of its choice."""
    return f"at {turn * TURN // 1000} ms"


def turn_named(subject: str) -> int:
    return int(subject.split()[1]) * 1000 // TURN
