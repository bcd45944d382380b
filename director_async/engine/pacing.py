"""How long a frame lasts: tempo, tempo cells, pause and delay (F1 to F4, P8 to P10)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.media import Transition, Wait, WaitForClick, WaitForSound
from ..model.times import FOREVER, frame_period, from_ticks

if TYPE_CHECKING:
    from .playhead import Playhead


class Pacing:
    def __init__(self, head: Playhead) -> None:
        self._head = head
        self._clock = head.engine.clock
        self.deadline = 0
        self.paused = False
        self.delayed_until = 0
        self.awaiting: WaitForClick | WaitForSound | None = None
        self.puppet_transition: Transition | None = None
        self._score_tempo: float = 1
        self._puppet_tempo: float | None = None
        self._entered = 0
        self._not_before = 0
        self._paced = 0

    @property
    def tempo(self) -> float:
        return self._puppet_tempo or self._score_tempo

    def enter_frame(self) -> None:
        """The timer starts at entry, so a frame lasts the longer of its work and its period."""
        head = self._head
        movie = head.movie.definition
        self._entered = self._paced = self._not_before = now = self._clock.now
        self.awaiting = None
        if not head.movie.prepared:
            self._score_tempo, self._puppet_tempo = movie.tempo, None
        if (cell := movie.tempos.get(head.frame)) is not None:
            if head.engine.rules.tempo_cell_ends_puppet_tempo:
                self._puppet_tempo = None
            if isinstance(cell, Wait):
                subject = f"{movie.name} frame {head.frame}"
                self._not_before += head.engine.choices.time("wait", subject, cell.duration, now)
            elif isinstance(cell, WaitForClick | WaitForSound):
                self.awaiting = cell
            else:
                self._score_tempo = cell
        self._update()

    def release(self) -> None:
        """What the tempo cell was waiting for has happened."""
        self.awaiting, self._not_before = None, self._clock.now
        self._update()

    def puppet_tempo(self, tempo: float | None) -> None:
        self._puppet_tempo = tempo
        self._update()

    def pause(self) -> None:
        self.paused = True
        self._update()

    def resume(self) -> None:
        if self.paused:
            self.paused, self._not_before = False, max(self._not_before, self._clock.now)
            self._update()

    def delay(self, ticks: float) -> None:
        head = self._head
        if self.delayed_until > self._clock.now:
            head.ignore("delay", "another delay is pending")  # P10
        elif self.paused:
            head.ignore("delay", "the playhead is not moving")  # P9
        else:
            head.engine.record(head, "delay", detail=f"{ticks:g} ticks")
            self.delayed_until = self._clock.now + from_ticks(ticks)
            self._update()

    def holds(self) -> bool:
        return self.paused or self.delayed_until > self._clock.now

    async def tempo_wait(self) -> None:
        engine = self._head.engine
        engine.record(self._head, "tempoWait")
        now = self._clock.current()
        self._paced = max(now, self._paced + frame_period(self.tempo))
        await engine.guard.block(self._paced - now)

    def _update(self) -> None:
        if self.paused or self.awaiting is not None:
            self.deadline = FOREVER
        else:
            period = frame_period(self._puppet_tempo or self._score_tempo)
            self.deadline = max(self._entered + period, self._not_before, self.delayed_until)
        if self._clock.waiting:
            self._clock.wake()
