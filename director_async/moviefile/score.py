"""Reads the score. Files store each frame as patches to the one before; this keeps only changes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from director_async.moviefile import limits
from director_async.moviefile.channels import Cell, layout_for
from director_async.moviefile.chunk import Chunk, ItemList
from director_async.moviefile.data import (
    Behavior,
    Label,
    MemberRef,
    Run,
    Score,
    Span,
    SpriteState,
    Tempo,
    Transition,
)

T = TypeVar("T")
_Patch = tuple[int, bytes, range]  # offset in the frame, new bytes, records touched

_HAS_SPANS = -3
_MOST_RECORDS = 1006


@dataclass
class _Track(Generic[T]):
    """Turns a channel's changes into runs. None is an empty channel."""

    changes: list[tuple[int, T | None]] = field(default_factory=list)

    def set(self, frame: int, value: T | None) -> None:
        if value != (self.changes[-1][1] if self.changes else None):
            self.changes.append((frame, value))

    def runs(self, frame_count: int) -> tuple[Run[T], ...]:
        ends = [frame - 1 for frame, _ in self.changes[1:]] + [frame_count]
        return tuple(
            Run(start, end, value)
            for (start, value), end in zip(self.changes, ends, strict=False)
            if value is not None
        )


def read_score(chunk: Chunk, version: int) -> Score:
    entries = _read_entries(chunk)
    stream = entries[0] if entries else chunk
    record_size, record_count, channels_in_use = stream.fields("HHH", 14)
    layout = layout_for(record_size, version)
    if layout is None or not layout.effects_records <= record_count <= _MOST_RECORDS:
        raise chunk.corrupt(f"has frames of unknown layout, {record_count} x {record_size} bytes")
    scripts: _Track[tuple[MemberRef, int]] = _Track()
    tempos: _Track[Tempo] = _Track()
    transitions: _Track[Transition] = _Track()
    sounds: list[_Track[MemberRef]] = [_Track(), _Track()]
    sprites: dict[int, _Track[Cell]] = {}
    buffer = bytearray(record_size * record_count)
    frame = 0
    for frame, records in enumerate(_play(stream, buffer, record_size), 1):
        if records and min(records) < layout.effects_records:
            effects = layout.effects(buffer, record_size)
            scripts.set(frame, (effects.script, effects.script_span) if effects.script else None)
            tempos.set(frame, effects.tempo)
            transitions.set(frame, effects.transition)
            for track, sound in zip(sounds, effects.sounds, strict=True):
                track.set(frame, sound)
        for record in records:
            if (channel := record - layout.effects_records + 1) > 0:
                cell = layout.sprite(buffer[record * record_size : (record + 1) * record_size])
                sprites.setdefault(channel, _Track()).set(frame, cell)
    spans = [
        span
        for channel, cells in sprites.items()
        for span in _sprite_spans(channel, cells.runs(frame), entries)
    ]
    channel_count = record_count - layout.effects_records
    if version >= 700 and 0 < channels_in_use < channel_count:
        channel_count = max([channels_in_use, *(span.channel for span in spans)])
    return Score(
        frame,
        channel_count,
        frame_scripts=tuple(_script_span(run, entries) for run in scripts.runs(frame)),
        sprites=tuple(sorted(spans, key=lambda span: (span.start, span.channel))),
        tempos=tempos.runs(frame),
        transitions=transitions.runs(frame),
        sounds={channel: track.runs(frame) for channel, track in enumerate(sounds, 1)},
    )


def _read_entries(chunk: Chunk) -> ItemList | None:
    """From Director 6 on, the frames are the first of many entries."""
    marker, at = chunk.fields("iI", 4)
    if marker != _HAS_SPANS:
        return None
    count, slots = chunk.fields("II", at)
    return ItemList(chunk.part(at + 12 + 4 * slots), chunk.integers("I", at + 12, count + 1))


def _play(stream: Chunk, buffer: bytearray, record_size: int) -> Iterator[set[int]]:
    """Patches the buffer frame by frame, and yields which records each frame touched."""
    for patches in _read_patches(stream, len(buffer), record_size):
        touched: set[int] = set()
        for offset, data, records in patches:
            buffer[offset : offset + len(data)] = data
            touched.update(records)
        yield touched


def _read_patches(stream: Chunk, frame_size: int, record_size: int) -> list[list[_Patch]]:
    """Reads them all before any is decoded, so that a score past the limits is refused early."""
    end, at = stream.fields("II")
    frames = []
    while at < end:
        stream.budget.spend(limits.FRAMES)
        length = stream.integer("H", at)
        frame = stream.part(at + 2, length - 2)
        at += length
        patches = []
        position = 0
        while position < len(frame):
            count, offset = frame.fields("HH", position)
            if offset + count > frame_size:
                raise stream.corrupt("changes a channel that does not exist")
            records = range(offset // record_size, -(-(offset + count) // record_size))
            stream.budget.spend(limits.SCORE_CHANGES, len(records) or 1)
            patches.append((offset, bytes(frame.view(position + 4, count)), records))
            position += 4 + count
        frames.append(patches)
    return frames


def _sprite_spans(
    channel: int, runs: tuple[Run[Cell], ...], entries: ItemList | None
) -> Iterator[Span]:
    states: list[tuple[int, SpriteState]] = []
    for run, following in zip(runs, (*runs[1:], None), strict=False):
        link, state = run.value
        states.append((run.start, state))
        if following and following.start == run.end + 1 and following.value.link == link:
            continue
        behaviors: tuple[Behavior, ...] = ()
        name = ""
        if isinstance(link, MemberRef):
            behaviors = (Behavior(link),)
        elif entries and link:
            behaviors, name = _behaviors(entries, link), entries[link + 2].padded_text()
        yield Span(channel, states[0][0], run.end, behaviors, tuple(states), name)
        states = []


def _script_span(run: Run[tuple[MemberRef, int]], entries: ItemList | None) -> Span:
    script, index = run.value
    listed = _behaviors(entries, index) if entries and index else ()
    behavior = next((each for each in listed if each.script == script), Behavior(script))
    return Span(0, run.start, run.end, (behavior,))


def _behaviors(entries: ItemList, span: int) -> tuple[Behavior, ...]:
    chunk = entries[span + 1]
    chunk.budget.spend(limits.SCORE_CHANGES, len(chunk) // 8)
    return tuple(
        Behavior(MemberRef(library or 1, number), entries[entry].padded_text() if entry else "")
        for library, number, entry in chunk.table("HHI", 0, len(chunk) // 8)
        if number
    )


def read_labels(chunk: Chunk) -> tuple[Label, ...]:
    count = chunk.integer("H", 0)
    if not count:
        return ()
    rows = chunk.table("HH", 2, count + 1)
    texts = ItemList(chunk.part(6 + 4 * count), [offset for _, offset in rows])
    # A marker's comment follows its name, on further lines.
    labels = (Label(rows[n][0], texts[n].text().partition("\r")[0]) for n in range(count))
    return tuple(sorted(labels, key=lambda label: label.frame))
