"""The windowList (W1 to W8)."""

from __future__ import annotations

from collections.abc import Awaitable
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from ..model.inputs import Input
from . import navigation, routing
from .devices import Stroke, describe
from .jumps import Jump
from .playhead import STAGE, Playhead
from .primitives import Nested

if TYPE_CHECKING:
    from .core import Engine
    from .window import Window

MOST_WINDOWS = 1_000


class Windows:
    stage: Playhead

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.playing: list[Playhead] = []
        """In the order of their turns: the stage, then the others as they were opened (W2)."""
        self.active: Playhead | None = None
        self._unsent: list[Stroke] = []
        self._after_labels: list[Input] = []

    def named(self, name: str | None) -> Playhead | None:
        name = (name or STAGE).casefold()
        found = (head for head in self.playing if head.name.casefold() == name)
        return next((head for head in found if head.is_stage or not head.over), None)

    def open_stage(self) -> None:
        engine = self._engine
        self.stage = self.active = Playhead(engine, STAGE, engine.scenario.movies[0])
        self.stage.driver.take_over()
        self._after_labels = [given for given in engine.scenario.inputs if given.after is not None]
        self._add(self.stage)
        for given in engine.scenario.inputs:
            if given.after is None:
                self.send_input(given, 0)

    async def open(self, opener: Playhead, name: str, movie_name: str) -> Window:
        engine = self._engine
        movie = navigation.find_movie(opener, movie_name)
        if not isinstance(name, str) or name.casefold() in ("", STAGE):
            raise ValueError(f"a window cannot be named {name!r}")
        if len(self.playing) > MOST_WINDOWS:
            raise ValueError(f"{MOST_WINDOWS} windows are open already")
        engine.record(opener, "windowOpen", name, detail=movie.name)
        head = self.named(name)
        if head is None:
            head = Playhead(engine, name, movie)
            head.shown = False
            self._add(head)
            with Nested(engine):
                head.movie.load()
        elif head.movie.definition is not movie:
            navigation.jump_later(head, Jump(1, movie))
        self.show(head)
        return head.window

    def _add(self, head: Playhead) -> None:
        self.playing.append(head)
        self._engine.drivers.start_window(head)
        mine = [given for given in self._after_labels if self.named(given.window) is head]
        self._after_labels = [given for given in self._after_labels if given not in mine]
        head.input.after_labels = mine
        self.drop_unsent_inputs()
        waiting, self._unsent = self._unsent, []
        for stroke in waiting:
            self._queue(stroke)

    def show(self, head: Playhead) -> None:
        """W3. Its movie hears of it in its first waiting window."""
        was_shown, head.shown = head.shown, True
        if not was_shown:
            self._announce(head, "openWindow")

        def activate(due: int) -> Awaitable[None]:
            return self.activate(head, due)

        head.agenda.post(self._engine.clock.current(), activate, "activateWindow", head)

    def close(self, head: Playhead) -> None:
        """W4: the window is hidden, and its movie plays on."""
        if head.is_stage or not head.shown:
            head.ignore("close", "the stage cannot close" if head.is_stage else "already closed")
            return
        self._engine.record(head, "windowClose", head.name)
        head.shown = False
        self._announce(head, "closeWindow")
        if self.active is head:
            self.active = self.stage

    def forget(self, head: Playhead) -> None:
        """W5: the window ends at its next turn, with no stopMovie."""
        if head.is_stage:
            head.ignore("forget", "the stage cannot be forgotten")
        elif not head.over:
            self._engine.record(head, "windowForget", head.name)
            head.over = "forget"
            head.waiting.interrupt()

    def remove(self, head: Playhead) -> None:
        self._engine.record(head, "windowEnd", head.name, reason=head.over)
        self.playing.remove(head)
        # Another window may take its name.
        for stroke in head.input.undelivered():
            self._queue(stroke)
        heir = self.named(head.name)
        (heir.input.after_labels if heir else self._after_labels).extend(head.input.after_labels)
        self._engine.mixer.window_ended(head)
        if self.active is head:
            self.active = self.stage
        assert head.nursery is not None
        head.nursery.cancel_scope.cancel()

    async def activate(self, head: Playhead, due: int | None = None) -> None:
        """W8: the stage hears neither event."""
        old = self.active
        if old is head or not head.shown:
            return
        self.active = head
        for window, event in ((old, "deactivateWindow"), (head, "activateWindow")):
            if window and self._engine.rules.window_events and not (window.is_stage or window.over):
                await routing.to_movie(window, event, due=due)

    def _announce(self, head: Playhead, event: str) -> None:
        def send(due: int) -> Awaitable[None]:
            return routing.to_movie(head, event, due=due)

        if self._engine.rules.window_events:
            head.agenda.post(self._engine.clock.current(), send, event, head)

    def send_input(self, given: Input, origin: int) -> None:
        for stroke in self._engine.devices.plan(given, origin):
            self._queue(stroke)

    def _queue(self, stroke: Stroke) -> None:
        if (head := self.named(stroke.source.window)) is not None:
            head.input.queue(stroke)
        else:
            heappush(self._unsent, stroke)
            self.drop_unsent_inputs()

    def drop_unsent_inputs(self) -> None:
        while self._unsent and self._unsent[0].time < self._engine.clock.now:
            stroke = heappop(self._unsent)
            reason = f"no window named {stroke.source.window!r} was open"
            self.stage.drop(describe(stroke.source), reason, stroke.time)
