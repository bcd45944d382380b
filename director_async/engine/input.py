"""A window's input queue, and its key events (I1, I2, I9)."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable
from functools import partial
from typing import TYPE_CHECKING

from ..model.inputs import MODIFIERS, Click, ClickAnySprite, Input, KeyInput, MouseInput
from ..model.media import WaitForClick
from . import routing
from .agenda import Delivery
from .devices import Stroke, describe
from .mouse import MouseEvents
from .sprites import Sprite

if TYPE_CHECKING:
    from .playhead import Playhead

USER = "the user"
"""The lane of all inputs: one person's actions keep their order."""


class InputQueue:
    def __init__(self, head: Playhead) -> None:
        self._head = head
        self.mouse = MouseEvents(head)
        self.key: str | None = None
        self.key_code: int | None = None
        self.modifiers: frozenset[str] | None = None
        """Those of the event that is being delivered."""
        self.last: dict[str, float] = {}
        self.focus: int | None = None
        self.after_labels: list[Input] = []
        self._queued: dict[int, tuple[Stroke, Delivery]] = {}
        self._held: deque[Stroke] = deque()

    def queue(self, stroke: Stroke) -> None:
        label = describe(stroke.source)
        arrive = partial(self._arrive, stroke)
        delivery = self._head.agenda.post(stroke.time, arrive, label, USER, stroke.serial)
        self._queued[stroke.serial] = stroke, delivery

    def enter_frame(self) -> None:
        """Start the clocks of inputs that were waiting for this frame's label."""
        head = self._head
        for given in self.after_labels[:]:
            if head.movie.definition.frame_of(given.after or "") == head.frame:
                self.after_labels.remove(given)
                head.engine.windows.send_input(given, head.engine.clock.now)

    def undelivered(self) -> list[Stroke]:
        return [*self._held, *(stroke for stroke, _ in self._queued.values())]

    def flush(self) -> None:
        head = self._head
        for stroke, delivery in list(self._queued.values()):
            if stroke.time <= head.engine.clock.now:
                head.agenda.cancel(delivery)
                del self._queued[stroke.serial]
                self._held.append(stroke)
        while self._held:
            stroke = self._held.popleft()
            head.drop(describe(stroke.source), "a script flushed the input queue", stroke.time)

    def _arrive(self, stroke: Stroke, due: int) -> Awaitable[None] | None:
        del self._queued[stroke.serial]
        self._held.append(stroke)
        return self._deliver_oldest(due)

    def _deliver_oldest(self, due: int) -> Awaitable[None] | None:
        head = self._head
        engine = head.engine
        delayed_until = head.pacing.delayed_until
        if delayed_until > engine.clock.now and not engine.rules.input_during_delay:  # P9
            head.agenda.post(delayed_until, self._deliver_oldest, "delayed input", USER)
            return None
        return self._deliver(self._held.popleft()) if self._held else None

    async def _deliver(self, stroke: Stroke) -> None:
        head, given = self._head, stroke.source
        head.engine.devices.state()  # forgets strokes that are past
        if isinstance(given, KeyInput) and given.char in MODIFIERS:
            return
        if not head.shown:
            head.drop(describe(given), "its window is closed", stroke.time)
            return
        if stroke.down is not False and not isinstance(given, ClickAnySprite):
            kind = "key" if isinstance(given, KeyInput) else "click" if stroke.down else "move"
            self.last[kind] = stroke.time / 1000
        self.modifiers = frozenset(given.modifiers)
        if stroke.down and isinstance(head.pacing.awaiting, WaitForClick):  # F3
            head.pacing.release()
        if isinstance(given, ClickAnySprite):
            self._click_any_sprite(given)
        elif isinstance(given, KeyInput):
            await self._key(stroke, given)
        elif isinstance(given, MouseInput):
            await self.mouse.deliver(stroke, given)
        self.modifiers = None

    def _click_any_sprite(self, given: ClickAnySprite) -> None:
        engine = self._head.engine
        points = {
            f"sprite {channel}": ((rect[0] + rect[2]) // 2, (rect[1] + rect[3]) // 2)
            for channel, sprite in sorted(self._head.movie.sprites.items())
            if (rect := sprite.rect) and sprite.visible and sprite.takes_mouse
        }
        if index := engine.choices.option("target", "ClickAnySprite", ["nothing", *points]):
            x, y = list(points.values())[index - 1]
            click = Click(x, y, window=given.window, modifiers=given.modifiers)
            engine.windows.send_input(click, engine.clock.now)

    async def _key(self, stroke: Stroke, given: KeyInput) -> None:
        head, event = self._head, "keyDown" if stroke.down else "keyUp"
        head.engine.record(head, event, given.char, None, stroke.time)
        self.key, self.key_code = given.char, given.code
        if stroke.down and head.classic_timeout.reset_by_key:
            head.classic_timeout.reset()
        kept = await routing.after_primary(head, event, routing.levels(head, event, self._focused))
        if stroke.down and not kept and (field := self._focused()):  # I9
            head.movie.definition.hooks.typed(head.window, field, given.char)

    def _focused(self) -> Sprite | None:
        fields = {n: it for n, it in self._head.movie.sprites.items() if it.editable and it.visible}
        if self.focus == 0 or not fields:
            return None
        return fields.get(self.focus or 0) or fields[min(fields)]
