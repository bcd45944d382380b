"""Timeout objects (O1 to O9)."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from ..model.times import Between, Time, check_time
from .agenda import Delivery
from .callbacks import Callback
from .scripts import recipients
from .stack import Handler, Recipient

if TYPE_CHECKING:
    from .playhead import Playhead


class Timeout:
    """Calls `handler(win, timeout)` every `period` milliseconds until it is forgotten."""

    def __init__(
        self,
        head: Playhead,
        name: str,
        period: Time,
        handler: Handler | str,
        target: Any,
        persistent: bool,
    ) -> None:
        self._head = head
        self.name = name
        self.persistent = persistent
        self.live = True
        self._target = target
        self._callback = Callback(head, handler, target)
        self._action = self._fire
        self._rank = next(head.engine.serials)  # O6: ties go in the order of creation
        self._delivery: Delivery | None = None
        self._due = 0
        self.period = period

    def __repr__(self) -> str:
        return f"<Timeout {self.name!r} every {self._period} ms>"

    @property
    def period(self) -> Time:
        """Setting it starts the count afresh. At 0 the timeout is dormant (O9)."""
        return self._period

    @period.setter
    def period(self, period: Time) -> None:
        check_time(period, f"the period of timeout {self.name!r}")
        self._period = period
        jitter = self._head.engine.scenario.timer_jitter
        is_fixed = not jitter and not isinstance(period, Between)
        self._fixed_wait = self._draw_wait(0) if is_fixed else 0
        self._head.agenda.cancel(self._delivery)
        self._delivery = None
        if self.live and period:
            now = self._head.engine.clock.current()
            self._due = now + (self._fixed_wait or self._draw_wait(now))
            label = f"timeout {self.name}"
            self._delivery = self._head.agenda.post(
                self._due, self._action, label, None, self._rank
            )

    @property
    def time(self) -> float | None:
        """When it is next due, in milliseconds (O2)."""
        return None if self._delivery is None else self._due / 1000

    @property
    def handler(self) -> Handler | str:
        return self._callback.handler

    @handler.setter
    def handler(self, handler: Handler | str) -> None:
        self._callback = Callback(self._head, handler, self._target)

    @property
    def target(self) -> Any:
        """An object that also hears the relayed system events (O7)."""
        return self._target

    @target.setter
    def target(self, target: Any) -> None:
        self._target = target
        self.handler = self.handler
        self._head.timeouts.targets_changed()

    def forget(self) -> None:
        if self.live:
            self._head.engine.record(self._head, "timeoutForget", self.name)
            self.discard()

    def discard(self) -> None:
        """Forget it, with no record."""
        self.live = False
        self._head.agenda.cancel(self._delivery)
        self._delivery = None
        self._head.timeouts.remove(self)

    def _draw_wait(self, now: int) -> int:
        engine = self._head.engine
        wait = max(1, engine.choices.time("period", self.name, self._period, now))
        jitter = engine.scenario.timer_jitter
        return wait + engine.choices.time("jitter", self.name, jitter, now + wait)

    def _fire(self, due: int) -> Awaitable[object] | None:
        head = self._head
        engine = head.engine
        engine.record(head, "timeout", self.name, None, due)
        now = engine.clock.now
        self._due = now + (self._fixed_wait or self._draw_wait(now))  # O5: one firing, however late
        assert self._delivery is not None
        head.agenda.repeat(self._due, self._delivery, self._action, self._rank)
        return self._callback.run(head, "timeout", (self,))


class Timeouts:
    """One window's timeoutList."""

    def __init__(self, head: Playhead) -> None:
        self._head = head
        self.by_name: dict[str, Timeout] = {}
        self._relays: dict[str, tuple[Recipient, ...]] = {}

    def start(
        self, name: str, period: Time, handler: Handler | str, target: Any, persistent: bool | None
    ) -> Timeout:
        head = self._head
        persistent = head.engine.rules.timeouts_persist if persistent is None else persistent
        timeout = Timeout(head, name, period, handler, target, persistent)
        if (old := self.by_name.get(name)) is not None:
            head.drop("timeout", f"a new timeout took the name {name!r}")  # O9
            old.discard()
        self.by_name[name] = timeout
        head.engine.record(head, "timeoutSet", name, None, timeout._due or None)
        if target is not None:
            self.targets_changed()
        return timeout

    def remove(self, timeout: Timeout) -> None:
        del self.by_name[timeout.name]
        if timeout.target is not None:
            self.targets_changed()

    def targets_changed(self) -> None:
        self._relays.clear()
        self._head.movie.routes.clear()

    def relays(self, event: str) -> tuple[Recipient, ...]:
        """O8: one relay for each timeout, even where several have the same target."""
        if event not in self._relays:
            self._relays[event] = tuple(
                recipient
                for timeout in self.by_name.values()
                if timeout.target is not None
                for recipient in recipients([timeout.target], event, "relay", timeout)
            )
        return self._relays[event]

    def movie_stopped(self) -> None:
        head = self._head
        for timeout in list(self.by_name.values()):
            if not timeout.persistent and not head.engine.ended:  # O4
                head.drop("timeout", f"{timeout.name!r} is not persistent, and its movie stopped")
                timeout.discard()
