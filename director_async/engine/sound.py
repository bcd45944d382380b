"""Sounds and other media, as durations with cue points (F3, F4, F9, F10)."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from ..model.media import Sound, SoundSpan, WaitForSound
from ..model.times import microseconds
from . import routing
from .agenda import Delivery

if TYPE_CHECKING:
    from .core import Engine
    from .playhead import Playhead


class SoundChannel:
    """A sound channel, which all windows share, or the media of one sprite."""

    def __init__(self, mixer: Mixer, head: Playhead, number: int, is_sprite: bool) -> None:
        self._mixer = mixer
        self._engine = head.engine
        self.head = head
        """The window that last asked for the channel."""
        self.number = number
        self.is_sprite = is_sprite
        self.sound: Sound | None = None
        self.from_score: SoundSpan | None = None
        self.player: Playhead = head
        self._label = f"{'sprite' if is_sprite else 'sound'} {number}"
        self._ends = 0
        self._deliveries: list[Delivery] = []

    @property
    def busy(self) -> bool:
        """True from the call that starts a sound, and live inside a blocked handler."""
        self._engine.guard.poll()
        return self.sound is not None and self._engine.clock.now < self._ends

    @property
    def position(self) -> float:
        """Milliseconds into the sound, or 0 if there is none. Live, like `busy`."""
        if not self.busy or self.sound is None:
            return 0
        return self.sound.duration - (self._ends - self._engine.clock.now) / 1000

    def play(
        self, sound: Sound, *, start: float = 0, then: Callable[[], object] | None = None
    ) -> None:
        """From `start` milliseconds in. At its end, `then()` may play the next with no gap."""
        self._silence()
        head = self.player = self.head
        zero = self._engine.clock.current() - microseconds(min(start, sound.duration))
        self.sound, self.from_score, self._ends = sound, None, zero + microseconds(sound.duration)
        self._engine.record(head, "soundStart", sound.name, detail=self._label)
        post = partial(head.agenda.post, label=self._label, lane=self)
        self._deliveries = [
            post(zero + microseconds(offset), partial(self._cue, number, name))
            for number, (name, offset) in enumerate(sound.cue_points, 1)
            if offset >= start
        ]
        self._deliveries.append(post(self._ends, partial(self._finish, then)))
        self._engine.audio.play(head.window, self)

    def stop(self) -> None:
        if self.sound is not None:
            self._silence()
            self._mixer.release_waits(self, None)

    def _silence(self) -> None:
        if self.sound is not None:
            self._engine.audio.stop(self.player.window, self)
        for delivery in self._deliveries:
            self.player.agenda.cancel(delivery)
        self.sound, self._deliveries = None, []

    def _finish(self, then: Callable[[], object] | None, due: int) -> None:
        self._engine.record(self.player, "soundEnd", self._label, None, due)
        self._silence()
        if then is not None:
            then()
        if self.sound is None:
            self._mixer.release_waits(self, None)

    def _cue(self, number: int, name: str, due: int) -> Awaitable[object]:
        head, channel = self.player, self.number if self.is_sprite else None
        self._engine.record(head, "cuePassed", name, channel, due, detail=self._label)
        self._mixer.release_waits(self, (0, number, name))
        route = routing.levels(head, "cuePassed", lambda: head.movie.sprites.get(channel or -1))
        source = channel or f"sound{self.number}"
        return routing.descend(head, "cuePassed", route, (source, number, name))


class Mixer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._channels: dict[tuple[Playhead | None, int], SoundChannel] = {}
        self._score_frames: dict[Playhead, int] = {}

    def channel(self, head: Playhead, number: int, is_sprite: bool) -> SoundChannel:
        key = (head if is_sprite else None, number)
        if key not in self._channels:
            self._channels[key] = SoundChannel(self, head, number, is_sprite)
        self._channels[key].head = head
        return self._channels[key]

    def follow_score(self, head: Playhead) -> None:
        """Start and stop the score's sounds, as a frame is drawn."""
        movie = head.movie.definition
        if movie.sounds:
            last, self._score_frames[head] = self._score_frames.get(head, 0), head.frame
            for key in movie.sound_score.channels_changing(last, head.frame):
                channel = self.channel(head, abs(key), key < 0)
                span = movie.sound_score.span_at(key, head.frame)
                if span is not None and span is not movie.sound_score.span_at(key, last):
                    channel.play(span.sound)
                    channel.from_score = span
                elif span is None and channel.from_score and channel.player is head:
                    channel.stop()
        cell = head.pacing.awaiting
        if (
            isinstance(cell, WaitForSound)
            and not self.channel(head, cell.channel, cell.sprite).sound
        ):
            head.pacing.release()  # F4

    def leave_score(self, head: Playhead) -> None:
        self._score_frames.pop(head, None)
        for channel in self._channels.values():
            if channel.player is head and (channel.from_score or channel.is_sprite):
                channel.stop()

    def window_ended(self, head: Playhead) -> None:
        for key, channel in list(self._channels.items()):
            if channel.player is head:
                channel.stop()
            if key[0] is head:
                del self._channels[key]

    def release_waits(self, channel: SoundChannel, cue: tuple[int, int, str] | None) -> None:
        """End the tempo waits for this cue point, or all waits on a channel that is now silent."""
        for head in self._engine.windows.playing:
            cell = head.pacing.awaiting
            if isinstance(cell, WaitForSound) and (cue is None or cell.cue in cue):
                key = (head if cell.sprite else None, cell.channel)
                if self._channels.get(key) is channel:
                    head.pacing.release()
