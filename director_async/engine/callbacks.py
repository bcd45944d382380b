"""Handlers that scripts hand over to be called later, in the waiting window."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from .dispatch import dispatch
from .scripts import callback, find_handler, script_name
from .sprites import LiveSpan
from .stack import Handler, Owner, Recipient

if TYPE_CHECKING:
    from .playhead import Playhead


class Callback:
    """A function, or the name of a handler of `target` or of a movie script (O1)."""

    def __init__(self, head: Playhead, handler: Handler | str, target: object = None) -> None:
        self.handler = handler
        self._target = target
        self._fixed = () if isinstance(handler, str) else (callback(handler),)
        script = self._fixed[0].script if self._fixed else target
        self._origin = _origin(head, script, is_closure=bool(self._fixed) and script is None)
        if self._fixed:
            self._fixed[0].owner = self._origin

    def run(self, head: Playhead, event: str, args: tuple[Any, ...]) -> Awaitable[object] | None:
        found = self._fixed or self._look_up(head)
        if not found:
            head.drop(event, f"no script has the handler {self.handler!r}")
            head.movie.definition.hooks.unhandled(head.window, str(self.handler))
            return None
        if (origin := self._origin) is not None and not origin.live:
            channel = origin.sprite.channel if isinstance(origin, LiveSpan) else None
            reason = f"its {'movie' if channel is None else 'span'} has ended"
            to = found[0]
            head.engine.record(
                head, "stale", to.name, channel, detail=to.script_name, reason=reason
            )
        return dispatch(head, event, found, args)

    def _look_up(self, head: Playhead) -> tuple[Recipient, ...]:
        name, target = str(self.handler), self._target
        if target is None:
            return head.movie.handlers(name)[:1]
        if (handler := find_handler(target, name)) is None:
            return ()
        return (Recipient(handler, name, target, script_name(target), "callback", self._origin),)


def _origin(head: Playhead, script: object, *, is_closure: bool) -> Owner | None:
    """The span or movie that a callback's script belongs to, where that can be told."""
    call = head.engine.call
    if call is None or call.current.level == "relay":
        return None
    if script is call.current.script or (is_closure and call.current.level in ("sprite", "frame")):
        return call.current.owner
    return None
