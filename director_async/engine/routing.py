"""Who hears an event, and in what order (R1 to R14)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..model.events import RELAYED_EVENTS
from .dispatch import dispatch
from .scripts import callback, recipients, script_name
from .stack import Call, Recipient

if TYPE_CHECKING:
    from .playhead import Playhead
    from .sprites import Sprite

Level = tuple[Recipient, ...]


async def broadcast(head: Playhead, event: str) -> None:
    """A frame event: every sprite, then the frame script, and the movie if that lets it by."""
    head.engine.record(head, event)
    movie = head.movie
    route = movie.routes.get(event)
    if route is None:
        route = movie.route(event)
    if route:
        call = await dispatch(head, event, route)
        if call.passed is route[-1] and movie.live and call.passed.level in ("frame", "movie"):
            after = call.passed if call.passed.level == "movie" else None
            await descend(head, event, movie_levels(head, event, after))


async def to_movie(head: Playhead, event: str, *args: Any, due: int | None = None) -> None:
    head.engine.record(head, event, None, None, due)
    movie = head.movie
    if event in RELAYED_EVENTS and (relays := head.timeouts.relays(event)):
        await dispatch(head, event, relays)
    if movie.live:
        await descend(head, event, movie_levels(head, event), args)


def movie_levels(head: Playhead, name: str, after: Recipient | None = None) -> Iterator[Level]:
    """R11: only the first movie script with the handler, under most rules."""
    found = head.movie.handlers(name)
    if not head.engine.rules.pass_reaches_next_movie_script:
        found = found[:1]
    if after is not None:
        found = found[found.index(after) + 1 :] if after in found else ()
    for recipient in found:
        yield (recipient,)


def levels(head: Playhead, name: str, find_sprite: Callable[[], Sprite | None]) -> Iterator[Level]:
    """R1. Each level is looked up at its turn, so that `pass` after a jump meets the new frame."""
    if sprite := find_sprite():
        yield sprite.recipients(name)
    if sprite := find_sprite():
        yield sprite.cast_recipients(name)
    yield from frame_levels(head, name)


def frame_levels(head: Playhead, name: str) -> Iterator[Level]:
    yield head.movie.sprite(0).recipients(name)
    yield from movie_levels(head, name)


async def descend(
    head: Playhead, event: str, route: Iterable[Level], args: tuple[Any, ...] = ()
) -> Call | None:
    """Offer an event to each level until one keeps it (R2). Returns the last call made."""
    call = None
    for level in route:
        if level:
            call = await dispatch(head, event, level, args)
            if call.consumed:
                break
    return call


async def after_primary(head: Playhead, event: str, route: Iterable[Level]) -> bool:
    """Send an event that has a primary handler (R4, R5), and say whether a script kept it."""
    if (primary := head.primary.get(event)) is not None:
        first = await dispatch(head, event, (callback(primary, "primary"),))
        if first.stopped or (first.consumed and not head.engine.rules.primary_handler_passes):
            return True
    call = await descend(head, event, route)
    return call is not None and call.consumed


async def send_sprite(head: Playhead, channel: int, name: str, args: tuple[Any, ...]) -> Any:
    """R13."""
    head.engine.record(head, "sendSprite", name, channel)
    route = levels(head, name, lambda: head.movie.sprites.get(channel) if channel > 0 else None)
    return _answer(head, name, await descend(head, "sendSprite", route, args))


async def send_all_sprites(head: Playhead, name: str, args: tuple[Any, ...]) -> Any:
    head.engine.record(head, "sendAllSprites", name)

    def route() -> Iterator[Level]:
        yield head.movie.behaviors(name)
        sprites = (sprite for channel, sprite in sorted(head.movie.sprites.items()) if channel)
        yield tuple(to for sprite in sprites for to in sprite.cast_recipients(name))
        yield from frame_levels(head, name)

    return _answer(head, name, await descend(head, "sendAllSprites", route(), args))


def _answer(head: Playhead, name: str, call: Call | None) -> Any:
    if call is None:
        head.drop(name, "no script has that handler")
        return False
    return call.value


def call_recipients(head: Playhead, name: str, target: Any) -> Level:
    """R14: a list skips objects without the handler, but a lone object must have it."""
    is_list = isinstance(target, list | tuple)
    channels = {id(to.script): to.channel for to in head.movie.behaviors(name)}
    found = tuple(
        recipient
        for script in (target if is_list else [target])
        for recipient in recipients([script], name, "object", None, channels.get(id(script), 0))
    )
    if not found and not is_list:
        raise AttributeError(f"{script_name(target)} has no handler {name!r}")
    return found
