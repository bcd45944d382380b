"""A movie as it plays: its live scripts and channels."""

from __future__ import annotations

from bisect import bisect_right
from typing import TYPE_CHECKING, Any

from ..model.events import RELAYED_EVENTS
from ..model.movie import Movie
from ..model.scripts import ScriptMaker
from .scripts import ScriptList, make_script, recipients
from .sprites import LiveSpan, Sprite
from .stack import Recipient

if TYPE_CHECKING:
    from .playhead import Playhead


class LiveMovie:
    def __init__(self, head: Playhead, definition: Movie) -> None:
        self.head = head
        self.window = head.window
        self.rules = head.engine.rules
        self.definition = definition
        self.name = definition.name
        self.frames = definition.frames
        self.labels = definition.labels
        self.sprites: dict[int, Sprite] = {}
        """Each channel that a span or a script has used."""
        self.routes: dict[str, tuple[Recipient, ...]] = {}
        self.live = True
        self.prepared = self.started = self.stopping = self.stopped = False
        self._loaded = False
        self._scripts = ScriptList(self._scripts_changed)
        self._handlers: dict[str, tuple[Recipient, ...]] = {}
        self._scripted: dict[int, Sprite] = {}
        self._cast_scripts: dict[int, Any] = {}
        self._spans_frame = 0

    def __repr__(self) -> str:
        return f"<LiveMovie {self.name!r}>"

    @property
    def scripts(self) -> list[Any]:
        """The movie scripts, in the order in which they are searched."""
        return self._scripts

    @scripts.setter
    def scripts(self, scripts: list[Any]) -> None:
        self._scripts[:] = list(scripts)

    def load(self) -> None:
        if not self._loaded:
            self._loaded = True
            self.definition.hooks.loaded(self.window)
            self._scripts += [make_script(maker, self.window) for maker in self.definition.scripts]

    def unload(self) -> None:
        head = self.head
        self.live = False
        head.timeouts.movie_stopped()
        head.engine.mixer.leave_score(head)
        for event in ("mouseDown", "mouseUp", "keyDown", "keyUp"):  # R6
            head.primary.pop(event, None)

    def sprite(self, channel: int) -> Sprite:
        if channel not in self.sprites:
            self.sprites[channel] = Sprite(self, channel)
        return self.sprites[channel]

    def marker(self, offset: int, frame: int) -> int:
        """G19: counted from the nearest marker at or before `frame`, and held within the score."""
        markers = self.definition.markers
        index = bisect_right(markers, frame) - 1 + offset
        return markers[max(0, min(index, len(markers) - 1))] if markers else 1

    def cast_script(self, maker: ScriptMaker | None) -> Any:
        """A cast member has one script, however many sprites show it."""
        if maker is not None and id(maker) not in self._cast_scripts:
            self._cast_scripts[id(maker)] = make_script(maker, self.window)
        return self._cast_scripts.get(id(maker))

    def spans_left(self, target: int | None) -> list[LiveSpan]:
        """By channel, the live spans that do not reach frame `target`."""
        if target is None:
            return [stay for _, sprite in sorted(self.sprites.items()) if (stay := sprite.stay)]
        return [
            stay
            for channel in self.definition.score.channels_changing(self._spans_frame, target)
            if (stay := self.sprite(channel).stay)
            and not stay.definition.first <= target <= stay.definition.last
        ]

    def open_spans(self, frame: int) -> list[LiveSpan]:
        score = self.definition.score
        channels = score.channels_changing(self._spans_frame, frame)
        self._spans_frame = frame
        return [
            sprite.open_span(span)
            for channel in channels
            if not (sprite := self.sprite(channel)).stay and (span := score.span_at(channel, frame))
        ]

    def handlers(self, name: str) -> tuple[Recipient, ...]:
        """Every movie script's handler for `name`."""
        found = self._handlers.get(name)
        if found is None:
            found = self._handlers[name] = recipients(self._scripts, name, "movie", self)
        return found

    def behaviors(self, name: str) -> tuple[Recipient, ...]:
        """Every sprite's handlers for `name`, by ascending channel."""
        sprites = (self._scripted[channel] for channel in sorted(self._scripted) if channel)
        return tuple(to for sprite in sprites for to in sprite.recipients(name))

    def route(self, event: str) -> tuple[Recipient, ...]:
        """Who gets a frame event if nobody passes it (L7, R10, O8). Kept in `routes`."""
        route = self.head.timeouts.relays(event) if event in RELAYED_EVENTS else ()
        if self.rules.sprites_get_frame_events and event != "idle":  # R9, R12
            route += self.behaviors(event)
        route += self.sprite(0).recipients(event) or self.handlers(event)[:1]
        self.routes[event] = route
        return route

    def behaviors_changed(self, sprite: Sprite) -> None:
        if sprite.behaviors:
            self._scripted[sprite.channel] = sprite
        elif self._scripted.pop(sprite.channel, None) is None:
            return
        self.routes.clear()

    def _scripts_changed(self) -> None:
        self._handlers.clear()
        self.routes.clear()
