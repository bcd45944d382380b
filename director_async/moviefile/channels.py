"""What the bytes of one frame mean, in each of the score's layouts."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from director_async.moviefile.data import MemberRef, SpriteState, Tempo, TempoKind, Transition

_HAS_BLEND = 0x10  # in the line width's byte
_BLEND_INK = 32


class Cell(NamedTuple):
    """A sprite channel in one frame. A span lasts while `link` stays the same."""

    link: int | MemberRef | None  # a span's index from Director 6 on; before, its script if any
    state: SpriteState


class Effects(NamedTuple):
    """The channels above the sprites."""

    script: MemberRef | None
    script_span: int
    tempo: Tempo | None
    transition: Transition | None
    sounds: tuple[MemberRef | None, MemberRef | None]


@dataclass(frozen=True)
class Layout:
    effects_records: int  # how many records come before sprite 1
    effects: Callable[[bytearray, int], Effects]  # takes the frame and the size of a record
    sprite: Callable[[bytearray], Cell | None]


def layout_for(record_size: int, version: int) -> Layout | None:
    if version < 600:
        return {20: Layout(2, _effects_4, _sprite_4), 24: Layout(2, _effects_5, _sprite_5)}.get(
            record_size
        )
    return Layout(6, _effects_6, _sprite_6) if record_size in (24, 48) else None


def _ref(library: int, number: int) -> MemberRef | None:
    return MemberRef(library or 1, number) if number else None


def _ref_at(frame: bytearray, at: int) -> MemberRef | None:
    return _ref(*struct.unpack_from(">HH", frame, at))


def _effects_4(frame: bytearray, record_size: int) -> Effects:
    quarters, tempo, kind, sound_1, sound_2, script = struct.unpack_from(">2xBxBBHH6xH", frame)
    transition = Transition(milliseconds=250 * (quarters & 0x7F)) if kind else None
    sounds = _ref(1, sound_1), _ref(1, sound_2)
    return Effects(_ref(1, script), 0, _tempo_byte(tempo), transition, sounds)


def _effects_5(frame: bytearray, record_size: int) -> Effects:
    script, sound_1, sound_2, transition = (_ref_at(frame, at) for at in (0, 4, 8, 12))
    tempo = _tempo_byte(frame[21])
    return Effects(script, 0, tempo, _transition(transition), (sound_1, sound_2))


def _effects_6(frame: bytearray, record_size: int) -> Effects:
    script, transition, sound_2, sound_1 = (_ref_at(frame, n * record_size) for n in (0, 2, 3, 4))
    (span,) = struct.unpack_from(">I", frame, 4)
    tempo = _tempo_code(*struct.unpack_from(">hB", frame, record_size + 4))
    return Effects(script, span, tempo, _transition(transition), (sound_1, sound_2))


def _transition(member: MemberRef | None) -> Transition | None:
    return Transition(member) if member else None


def _tempo_byte(code: int) -> Tempo | None:
    if 1 <= code <= 120:
        return Tempo(TempoKind.RATE, code)
    if code == 128:
        return Tempo(TempoKind.WAIT_FOR_INPUT)
    if code in (134, 135):
        return Tempo(TempoKind.WAIT_FOR_SOUND, 136 - code)
    if 136 <= code <= 183:
        return Tempo(TempoKind.WAIT_FOR_SPRITE, code - 135)
    return Tempo(TempoKind.WAIT_SECONDS, 256 - code) if code >= 196 else None


def _tempo_code(parameter: int, code: int) -> Tempo | None:
    match code:
        case 0:
            return None
        case 246:
            return Tempo(TempoKind.RATE, parameter) if parameter > 0 else None
        case 247:
            return Tempo(TempoKind.WAIT_SECONDS, parameter) if parameter > 0 else None
        case 248:
            return Tempo(TempoKind.WAIT_FOR_INPUT)
        case 254 | 255:
            return Tempo(TempoKind.WAIT_FOR_SOUND, 256 - code, parameter)
    return Tempo(TempoKind.WAIT_FOR_SPRITE, code, parameter)


def _sprite_4(record: bytearray) -> Cell | None:
    kind, fore, back, line, ink, number, *box, script, flags, blend = struct.unpack(
        ">x5BH4hHBB", record
    )
    if not kind:
        return None
    state = _state(MemberRef(1, number), box, kind, ink, fore, back, flags, blend, line)
    return Cell(_ref(1, script), state)


def _sprite_5(record: bytearray) -> Cell | None:
    kind, ink, library, number, fore, back, *box, flags, blend, line = struct.unpack(
        ">BBHH4xBB4h3Bx", record
    )
    if not kind:
        return None
    state = _state(MemberRef(library or 1, number), box, kind, ink, fore, back, flags, blend, line)
    return Cell(_ref_at(record, 6), state)


def _sprite_6(record: bytearray) -> Cell | None:
    kind, ink, fore, back, library, number, span, *box, flags, blend, line = struct.unpack_from(
        ">4BHHI4h3B", record
    )
    if not kind:
        return None
    state = _state(MemberRef(library or 1, number), box, kind, ink, fore, back, flags, blend, line)
    if len(record) == 48:  # from Director 7 on
        rotation, skew = struct.unpack_from(">ii", record, 28)
        state = state._replace(
            flip_h=bool(line & 0x20),
            flip_v=bool(line & 0x40),
            rotation=rotation / 100,
            skew=skew / 100,
        )
    return Cell(span, state)


def _state(member: MemberRef, box: list[int], *codes: int) -> SpriteState:
    y, x, height, width = box
    kind, ink, fore, back, flags, transparency, line = codes
    blends = line & _HAS_BLEND or ink & 0x3F == _BLEND_INK
    return SpriteState(
        member,
        x,
        y,
        width,
        height,
        type=kind,
        ink=ink & 0x3F,
        fore_color=fore,
        back_color=back,
        blend=round(100 * (255 - transparency) / 255) if blends else 100,
        stretch=bool(ink & 0x80),
        trails=bool(ink & 0x40),
        moveable=bool(flags & 0x80),
        editable=bool(flags & 0x40),
    )
