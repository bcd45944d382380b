"""Mouse events, aimed at whatever is under the pointer when they are delivered (I3 to I12)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ..model.inputs import MouseInput
from . import routing
from .devices import Stroke, point_of
from .scripts import recipients
from .sprites import LiveSpan, Sprite

if TYPE_CHECKING:
    from .playhead import Playhead

DOUBLE_CLICK = 500_000


class Touch(NamedTuple):
    """A sprite as it was when the pointer met it."""

    sprite: Sprite
    stay: LiveSpan | None
    cast_script: Any

    def is_in_movie(self, head: Playhead) -> bool:
        return head.movie.sprites.get(self.sprite.channel) is self.sprite

    def is_on(self, head: Playhead) -> bool:
        return self.is_in_movie(head) and self.sprite.stay is self.stay


class MouseEvents:
    def __init__(self, head: Playhead) -> None:
        self._head = head
        self.pointer: tuple[float, float] | None = None
        self.click_on = 0
        self.click_loc: tuple[float, float] = (0, 0)
        self.double_click = False
        self._pressed: dict[str, Touch | None] = {}
        self._hovered: Touch | None = None
        self.last_press: int | None = None

    async def deliver(self, stroke: Stroke, given: MouseInput) -> None:
        head = self._head
        self.pointer = point_of(stroke) or self.pointer or (0, 0)
        if stroke.down is None:
            self._record("mouseMove", None, stroke)
        elif stroke.down:
            await head.engine.windows.activate(head)
        await self._track_pointer()
        if stroke.down is not None:
            is_right = given.button == "right" and head.engine.rules.right_button_events  # I8
            handle = self._press if stroke.down else self._release
            await handle(stroke, given.button, "rightMouse" if is_right else "mouse")

    async def _press(self, stroke: Stroke, button: str, prefix: str) -> None:
        head, event = self._head, f"{prefix}Down"
        assert self.pointer is not None
        touch = self._pressed[button] = self._touch()
        self.click_on, self.click_loc = touch.sprite.channel if touch else 0, self.pointer  # I10
        last, self.last_press = self.last_press, stroke.time
        self.double_click = last is not None and stroke.time - last <= DOUBLE_CLICK  # I12
        for channel, sprite in head.movie.sprites.items():
            if sprite.editable and sprite.contains(*self.pointer):
                head.input.focus = channel
        if head.classic_timeout.reset_by_mouse:
            head.classic_timeout.reset()
        self._record(event, touch, stroke)
        await routing.after_primary(head, event, routing.levels(head, event, self._hit))

    async def _release(self, stroke: Stroke, button: str, prefix: str) -> None:
        head, event = self._head, f"{prefix}Up"
        rules = head.engine.rules
        pressed, under = self._pressed.pop(button, None), self._touch()
        if rules.mouse_up_follows_press:
            self._record(event, pressed or under, stroke)
            await routing.after_primary(head, event, self._levels_of_press(event, pressed))
            return
        is_outside = pressed and (under is None or under.sprite is not pressed.sprite)
        if rules.rollover_events and event == "mouseUp" and is_outside:
            await self._tell_sprite("mouseUpOutside", pressed, stroke.time)  # I6
        self._record(event, self._touch(), stroke)
        await routing.after_primary(head, event, routing.levels(head, event, self._hit))

    def _levels_of_press(self, event: str, pressed: Touch | None) -> Iterator[routing.Level]:
        """I4: the cast member that was pressed hears the release, even if its sprite has gone."""
        head = self._head
        sprite = self._hit()  # I3
        if pressed and pressed.is_on(head) and self.pointer != self.click_loc:
            sprite = pressed.sprite  # I5: dragging away does not change who hears it
        if sprite:
            yield sprite.recipients(event)
        if pressed and pressed.is_in_movie(head) and pressed.cast_script is not None:
            yield recipients([pressed.cast_script], event, "cast", None, pressed.sprite.channel)
        yield from routing.frame_levels(head, event)

    async def within(self) -> None:
        await self._track_pointer()
        await self._tell_sprite("mouseWithin", self._hovered)

    async def _track_pointer(self) -> None:
        if self._head.engine.rules.rollover_events:  # I7
            old, new = self._hovered, self._touch()
            if (old and old[:2]) != (new and new[:2]):
                self._hovered = new
                await self._tell_sprite("mouseLeave", old)
                await self._tell_sprite("mouseEnter", new)

    async def _tell_sprite(self, event: str, touch: Touch | None, due: int | None = None) -> None:
        head = self._head
        if touch is not None and touch.is_on(head):
            sprite = touch.sprite
            head.engine.record(head, event, None, sprite.channel, due)
            await routing.descend(
                head, event, (sprite.recipients(event), sprite.cast_recipients(event))
            )

    def _hit(self) -> Sprite | None:
        head = self._head
        assert self.pointer is not None
        return head.engine.stage.hit_test(head.window, *self.pointer)

    def _touch(self) -> Touch | None:
        sprite = self._hit()
        return Touch(sprite, sprite.stay, sprite.cast_script) if sprite else None

    def _record(self, event: str, touch: Touch | None, stroke: Stroke) -> None:
        assert self.pointer is not None
        where = f"{self.pointer[0]:g},{self.pointer[1]:g}"
        channel = touch.sprite.channel if touch else None
        self._head.engine.record(self._head, event, None, channel, stroke.time, detail=where)
