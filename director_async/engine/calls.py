"""The primitives that call, block or end handlers without moving the playhead."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..model.times import Time, check_time
from . import routing
from .dispatch import dispatch
from .primitives import Nested, running_call
from .scripts import callback
from .stack import Abort, EndHandler, Handler, Stop

if TYPE_CHECKING:
    from .playhead import Playhead


async def send_sprite(head: Playhead, channel: int, name: str, args: tuple[Any, ...]) -> Any:
    if not isinstance(channel, int) or not isinstance(name, str):
        raise TypeError(f"send_sprite takes a channel and a name, not {channel!r} and {name!r}")
    with Nested(head.engine):
        return await routing.send_sprite(head, channel, name, args)


async def send_all_sprites(head: Playhead, name: str, args: tuple[Any, ...]) -> Any:
    with Nested(head.engine):
        return await routing.send_all_sprites(head, name, args)


async def call(head: Playhead, name: str, target: Any, args: tuple[Any, ...]) -> Any:
    found = routing.call_recipients(head, name, target)
    head.engine.record(head, "call", name)
    with Nested(head.engine):
        return (await dispatch(head, "call", found, args)).value if found else None


async def tell(
    head: Playhead, other: Playhead, handler: Handler | str, args: tuple[Any, ...]
) -> Any:
    """W7: the handler runs at once, and sees the other window as its own."""
    if not other.movie.live:
        head.ignore("tell", f"window {other.name!r} has ended")
        return None
    found = other.movie.handlers(handler)[:1] if isinstance(handler, str) else (callback(handler),)
    if not found:
        raise AttributeError(f"movie {other.movie.name!r} has no handler {handler!r}")
    head.engine.record(head, "tell", other.name)
    with Nested(head.engine):
        return (await dispatch(other, "tell", found, args)).value


async def busy(head: Playhead, duration: Time) -> None:
    engine = head.engine
    check_time(duration, "the time given to busy")
    to = running_call(engine, "win.busy").current
    length = engine.choices.time("busy", f"{to.script_name}.{to.name}", duration, engine.clock.now)
    engine.record(head, "busy", detail=f"{length / 1000:g} ms")
    await engine.guard.block(length)


async def halt(head: Playhead, verb: str) -> None:
    """P11. In a window's movie, `halt` stops that window alone."""
    engine = head.engine
    engine.record(head, verb)
    if engine.ended or (verb == "halt" and head.over and head.movie.stopping):
        raise Abort  # Shutdown is under way, and goes on.
    if head.is_stage or verb == "quit":
        engine.stop(verb)
        raise Stop
    head.over = head.over or verb
    head.waiting.interrupt()
    if engine.driver is not head.driver:
        raise Abort  # Another window's handler told it to, and that window plays on.
    head.driver.unwind()
    raise Stop


def abort(head: Playhead) -> None:
    running_call(head.engine, "win.abort")
    head.engine.record(head, "abort")
    raise Abort


def pass_event(head: Playhead) -> None:
    active = running_call(head.engine, "win.pass_event")
    head.engine.record(head, "pass")
    active.passed = active.current
    if head.engine.rules.pass_ends_handler:
        raise EndHandler  # R3


def stop_event(head: Playhead) -> None:
    active = running_call(head.engine, "win.stop_event")
    if active.passed is active.current:
        active.passed = None
    if active.event in ("beginSprite", "endSprite"):
        head.ignore("stopEvent", "every behavior hears its span begin and end")
    elif active.current.level in ("primary", "sprite"):  # R7
        head.engine.record(head, "stopEvent")
        active.stopped = active.current
    else:
        head.ignore("stopEvent", "it acts only in a primary handler or a sprite's script")
