"""The little that scheduling needs from members' media: text, and how long sounds last."""

import re

from director_async.moviefile import limits
from director_async.moviefile.chunk import Chunk
from director_async.moviefile.container import Container
from director_async.moviefile.data import CuePoint

_SECTION_HEADER = re.compile(rb"([0-9A-F]{4})([0-9A-F]{8})[0-9A-F]{8}")
_TEXT_SECTION = b"0002"
_TEXT_BLOCK = re.compile(rb"\0([0-9A-F]{1,8}),")
_PLAY_COMMANDS = (0x8050, 0x8051)
_PLAIN_HEADER = 0


def field_text(container: Container, member_id: int) -> str:
    chunk = container.owned(member_id, "STXT")
    return chunk.text(*chunk.fields("II")) if chunk else ""


def rich_text(container: Container, member_id: int) -> str:
    chunk = container.owned(member_id, "RTE1")
    return chunk.padded_text() if chunk else ""


def styled_text(container: Container, member_id: int) -> str | None:
    """A text member's characters, or None if its layout is not the known one.

    The media is a row of sections, each with a header in hexadecimal digits: kind, length and
    count. A text section holds a NUL, a hexadecimal length, a comma and the characters.
    """
    chunk = container.owned(member_id, "XMED")
    if not chunk:
        return ""
    pieces = []
    at = 0
    while header := _SECTION_HEADER.match(chunk.data, at):
        chunk.budget.spend(limits.TABLE_ENTRIES)
        if header[1] == _TEXT_SECTION and (block := _TEXT_BLOCK.match(chunk.data, header.end())):
            pieces.append(chunk.text(block.end(), int(block[1], 16)))
        at = header.end() + int(header[2], 16)
    return "".join(pieces) if at else None


def sound_milliseconds(container: Container, member_id: int) -> int | None:
    if header := container.owned(member_id, "sndH"):
        frames, rate = header.fields("I4xI", 36)
    elif resource := container.owned(member_id, "snd "):
        frames, rate = _frames_and_rate(resource)
    else:
        return None
    return round(1000 * frames / rate) if rate else None


def _frames_and_rate(sound: Chunk) -> tuple[int, float]:
    """Reads a Macintosh sound resource. Shockwave audio keeps this header uncompressed."""
    layout, modifiers = sound.fields("HH")
    if layout not in (1, 2):
        return 0, 0
    at = 4 + 6 * modifiers if layout == 1 else 4
    for command, header_at in sound.table("H2xI", at + 2, sound.integer("H", at)):
        if command in _PLAY_COMMANDS:
            length, rate, kind = sound.fields("4xII8xB", header_at)
            frames = length if kind == _PLAIN_HEADER else sound.integer("I", header_at + 22)
            return frames, rate / 0x10000
    return 0, 0


def cue_points(container: Container, member_id: int) -> tuple[CuePoint, ...]:
    chunk = container.owned(member_id, "cupt")
    if not chunk:
        return ()
    count = chunk.integer("I", 0)
    rows = chunk.table("I32p", 4, count)
    chunk.budget.spend(limits.NAMES, count)
    return tuple(CuePoint(name.decode(chunk.encoding, "replace"), time) for time, name in rows)
