"""Colors."""

import re
from copy import copy

from director_async.lingo.values import Color, Symbol, Value, to_int, to_text
from director_async.lingo.vm.registry import builtin, getter, setter


@builtin("rgb")
def rgb(*parts: Value) -> Color:
    if len(parts) >= 3:
        return Color.rgb(*map(to_int, parts[:3]))
    text = to_text(parts[0]).strip().removeprefix("#") if parts else ""
    return Color.rgb(*bytes.fromhex(re.sub("[^0-9a-fA-F]", "0", text[:6]).ljust(6, "0")))


@builtin("paletteIndex")
def palette_index(index: int) -> Color:
    return Color.indexed(index)


@builtin("color")
def color(*args: Value) -> Color:
    parts = [each for each in args if not isinstance(each, Symbol)] or [0]
    if len(parts) == 1 and not isinstance(parts[0], str):
        return Color.indexed(to_int(parts[0]))
    return rgb(*parts)


def _declare_part(name: str) -> None:
    @getter(name)
    def get(color: Color) -> Value:
        return getattr(color, name)

    @setter(name)
    def put(color: Color, value: int) -> None:
        setattr(color, name, min(255, max(0, value)))
        color.index = None


for _name in ("red", "green", "blue"):
    _declare_part(_name)


@getter("paletteIndex")
def index_of(color: Color) -> int:
    return 255 - (color.red + color.green + color.blue) // 3


@getter("colorType")
def color_type(color: Color) -> Symbol:
    return Symbol("rgb" if color.index is None else "paletteIndex")


@setter("colorType")
def set_color_type(color: Color, kind: str) -> None:
    color.index = None if kind.lower() == "rgb" else index_of(color)


@builtin("hexString")
def hex_string(color: Color) -> str:
    return f"#{color.red:02X}{color.green:02X}{color.blue:02X}"


@builtin("duplicate")
def duplicate(color: Color) -> Color:
    return copy(color)
