"""Live sprite channels. The score seeds them; scripts change them; routing reads them."""

from __future__ import annotations

import functools
import inspect
from typing import TYPE_CHECKING, Any

from ..model.events import MOUSE_EVENTS
from ..model.movie import Rect, Span
from .scripts import ScriptList, make_script, recipients
from .stack import Recipient

if TYPE_CHECKING:
    from .live_movie import LiveMovie


class LiveSpan:
    """One stay of the playhead inside a span."""

    def __init__(self, sprite: Sprite, definition: Span) -> None:
        self.sprite = sprite
        self.definition = definition
        self.live = True
        self.begun = False
        self.ready = False
        self.unbegun: list[Recipient] = []
        self.unended: list[Recipient] | None = None

    def owed_end_sprite(self) -> list[Recipient]:
        """If playback ended amid beginSprite, only the scripts that began are ended."""
        waiting = [to.script for to in self.unbegun]
        heard = self.sprite.recipients("endSprite") if self.begun else ()
        return [to for to in heard if not _among(to.script, waiting)]


class Sprite:
    """A channel. Channel 0 holds the frame script.

    `visible`, `puppet` and `depth` last as long as the movie. The rest comes from each span as it
    begins, except that a puppet keeps its rect and cast script.
    """

    def __init__(self, movie: LiveMovie, channel: int) -> None:
        self._movie = movie
        self.channel = channel
        self.visible = True
        self.puppet = False
        self.depth: float = channel
        self.button = False
        """Takes clicks even with no mouse handler."""
        self.editable = False
        self.text = ""
        self.stay: LiveSpan | None = None
        self._rect: Rect | None = None
        self._rect_is_written = False
        self.cast_script: Any = None
        self._behaviors = ScriptList(self._behaviors_edited)
        self._recipients: dict[str, tuple[Recipient, ...]] = {}

    def __repr__(self) -> str:
        return f"<Sprite {self.channel} rect={self._rect}>"

    @property
    def span(self) -> Span | None:
        return None if self.stay is None else self.stay.definition

    @property
    def rect(self) -> Rect | None:
        if self.stay is None or self.stay.ready or self._rect_is_written:
            return self._rect
        return self._rect if self._movie.rules.rect_ready_in_begin_sprite else None

    @rect.setter
    def rect(self, rect: Rect | None) -> None:
        self._rect, self._rect_is_written = rect, True

    @property
    def behaviors(self) -> list[Any]:
        """The scriptInstanceList. An object added here gets no beginSprite (L9)."""
        return self._behaviors

    @behaviors.setter
    def behaviors(self, scripts: list[Any]) -> None:
        self._behaviors[:] = list(scripts)

    def contains(self, x: float, y: float) -> bool:
        if self._rect is None or not self.visible:
            return False
        left, top, right, bottom = self._rect
        return left <= x < right and top <= y < bottom

    @property
    def takes_mouse(self) -> bool:
        """Clicks pass through any other sprite (I10)."""
        return self.button or any(
            self.recipients(event) or self.cast_recipients(event) for event in MOUSE_EVENTS
        )

    def recipients(self, name: str) -> tuple[Recipient, ...]:
        found = self._recipients.get(name)
        if found is None:
            level, owner = "sprite" if self.channel else "frame", self.stay or self._movie
            found = recipients(self._behaviors, name, level, owner, self.channel)
            self._recipients[name] = found
        return found

    def cast_recipients(self, name: str) -> tuple[Recipient, ...]:
        if self.cast_script is None:
            return ()
        return recipients([self.cast_script], name, "cast", None, self.channel)

    def open_span(self, span: Span) -> LiveSpan:
        movie = self._movie
        self.stay = stay = LiveSpan(self, span)
        # What prepareMovie wrote outlasts the first frame's spans.
        if not self.puppet and (movie.started or not self._rect_is_written):
            self._rect, self._rect_is_written = span.rect, False
        if not self.puppet and (movie.started or self.cast_script is None):
            self.cast_script = movie.cast_script(span.cast_script)
        self.editable = span.editable
        made = [make_script(maker, movie.window) for maker in span.behaviors]
        for script in made:
            if _declares_sprite_num(script.__class__):
                script.sprite_num = self.channel
        self._seed(made if movie.started else [*made, *self._behaviors])
        if movie.rules.director_6_events:
            stay.unbegun = [to for to in self.recipients("beginSprite") if _among(to.script, made)]
        return stay

    def close_span(self) -> None:
        assert self.stay is not None
        self.stay.live = False
        self.stay = None
        self._seed([])
        self.editable, self.text = False, ""
        if not self.puppet:
            self._rect, self._rect_is_written, self.cast_script = None, False, None

    def _seed(self, scripts: list[Any]) -> None:
        list.__setitem__(self._behaviors, slice(None), scripts)
        self._behaviors_changed()

    def _behaviors_edited(self) -> None:
        head = self._movie.head
        head.engine.record(head, "behaviors", None, self.channel)
        self._behaviors_changed()

    def _behaviors_changed(self) -> None:
        self._recipients.clear()
        self._movie.behaviors_changed(self)


def _among(script: object, scripts: list[Any]) -> bool:
    return any(script is other for other in scripts)


@functools.lru_cache(maxsize=1024)
def _declares_sprite_num(script: type) -> bool:
    """As `property spriteNum` does in Lingo."""
    return any("sprite_num" in inspect.get_annotations(base) for base in script.__mro__)
