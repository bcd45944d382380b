"""Lays a score out in the format of each version of Director."""

import struct
from collections import defaultdict
from itertools import accumulate

from director_async.moviefile import MemberRef, TempoKind

NOTHING = MemberRef(0, 0)


class ScoreWriter:
    def __init__(self, version, encoding):
        self.version, self.encoding = version, encoding
        self.record_size = 20 if version < 500 else 24 if version < 700 else 48
        self.record_count = 50 if version < 600 else 126 if version < 700 else 1006
        self.cells = defaultdict(dict)  # frame -> offset -> bytes
        self.entries = [b"", b""]  # the frames come first, then a list that readers ignore
        self.frame_count = 0

    def fill(self, frames, offset, data):
        for frame in range(frames[0], frames[1] + 1):
            self.cells[frame][offset] = data
        self.frame_count = max(self.frame_count, frames[1])

    def by_version(self, four, five, later):
        return four if self.version < 500 else five if self.version < 600 else later

    def reference(self, ref):
        return struct.pack(">HH", *ref)[self.by_version(2, 0, 0) :]

    def span(self, frames, record, behaviors, name=""):
        listed = b""
        for script, initializer in behaviors:
            listed += struct.pack(">HHI", *script, len(self.entries) if initializer else 0)
            self.entries += [initializer.encode(self.encoding) + b"\0"] if initializer else []
        header = struct.pack(">II8xI20x", *frames, record)
        self.entries += [header, listed, name.encode(self.encoding)]
        return len(self.entries) - 3

    def frame_script(self, frames, script, initializer):
        span = struct.pack(">I", self.span(frames, 0, [(script, initializer)]))
        self.fill(
            frames, self.by_version(16, 0, 0), self.reference(script) + span * (self.version >= 600)
        )

    def sprite(self, channel, frames, states, behaviors, name):
        record = channel + self.by_version(1, 1, 5)
        span = self.span(frames, record, behaviors, name)
        script = behaviors[0][0] if behaviors else NOTHING
        for start, state in states.items():
            data = self.sprite_record(state, script, span)
            self.fill((start, frames[1]), record * self.record_size, data)

    def sprite_record(self, s, script, span):
        ink = s.ink | 0x40 * s.trails | 0x80 * s.stretch
        box = struct.pack(">4h", s.y, s.x, s.height, s.width)
        line = 0x10 * (s.blend != 100) | 0x20 * s.flip_h | 0x40 * s.flip_v
        flags = bytes([0x40 * s.editable | 0x80 * s.moveable, round(255 - 2.55 * s.blend)])
        colors, member = bytes([s.fore_color, s.back_color]), self.reference(s.member)
        if self.version < 500:
            head = bytes([0, s.type]) + colors + bytes([line, ink])
            return head + member + box + self.reference(script) + flags
        if self.version < 600:
            middle = member + self.reference(script) + colors
        else:
            middle = colors + member + struct.pack(">I", span)
        turn = struct.pack(">B5xii", line, round(100 * s.rotation), round(100 * s.skew))
        return (bytes([s.type, ink]) + middle + box + flags + turn)[: self.record_size]

    def tempo(self, frames, tempo):
        kind, value, cue = tempo
        old, parameter, new = {
            TempoKind.RATE: (value, value, 246),
            TempoKind.WAIT_SECONDS: (256 - value, value, 247),
            TempoKind.WAIT_FOR_INPUT: (128, 0, 248),
            TempoKind.WAIT_FOR_SOUND: (136 - value, cue, 256 - value),
            TempoKind.WAIT_FOR_SPRITE: (135 + value, cue, value),
        }[kind]
        data = struct.pack(">hB", parameter, new) if self.version >= 600 else bytes([old])
        self.fill(frames, self.by_version(4, 21, self.record_size + 4), data)

    def sound(self, frames, channel, member):
        offset = self.by_version(4 + 2 * channel, 4 * channel, (5 - channel) * self.record_size)
        self.fill(frames, offset, self.reference(member))

    def transition(self, frames, member, milliseconds):
        if self.version < 500:
            self.fill(frames, 2, bytes([milliseconds // 250]))
            self.fill(frames, 5, b"\1")
        else:
            self.fill(frames, self.by_version(0, 12, 2 * self.record_size), self.reference(member))

    def chunk(self):
        frames, before = bytearray(), {}
        for frame in range(1, self.frame_count + 1):
            now = self.cells[frame]
            cleared = {at: bytes(len(data)) for at, data in before.items() if at not in now}
            changed = {at: data for at, data in now.items() if before.get(at) != data}
            patches = b"".join(
                struct.pack(">HH", len(data), at) + data for at, data in (cleared | changed).items()
            )
            frames += struct.pack(">H", len(patches) + 2) + patches
            before = now
        layout = self.by_version(4, 7, 13), self.record_size, self.record_count, 150
        stream = struct.pack(">III4H", 20 + len(frames), 20, 0, *layout) + frames
        if self.version < 600:
            return stream
        entries = [stream, *self.entries[1:]]
        offsets = [0, *accumulate(map(len, entries))]
        count = len(entries)
        body = struct.pack(f">iIIII{count + 1}I", -3, 12, count, count + 1, offsets[-1], *offsets)
        return struct.pack(">I", 4 + len(body) + offsets[-1]) + body + b"".join(entries)
