"""beginSprite and endSprite (L6, L8, L9)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .dispatch import dispatch
from .stack import Recipient

if TYPE_CHECKING:
    from .playhead import Playhead
    from .sprites import LiveSpan


async def begin(head: Playhead) -> None:
    """Make the scripts of every span that is new in this frame, then send them beginSprite."""
    movie = head.movie
    new = movie.open_spans(head.frame)
    movie.definition.hooks.moved(head.window)
    for span in _in_order(head, new) if new else ():
        span.begun = True
        await _send(head, span, "beginSprite", span.unbegun)
        span.ready = True


async def end(head: Playhead, target: int | None) -> None:
    """End the spans that are not in frame `target`, or all of them."""
    leaving = head.movie.spans_left(target)
    if not leaving:
        return
    # Playback may have ended amid a span's endSprite, which is then finished first.
    for span in sorted(_in_order(head, leaving), key=lambda span: span.unended is None):
        if span.unended is None:
            span.unended = span.owed_end_sprite()
            await _send(head, span, "endSprite", span.unended)
        else:
            await _run(head, "endSprite", span.unended)
        span.sprite.close_span()


def _in_order(head: Playhead, spans: list[LiveSpan]) -> list[LiveSpan]:
    if spans[0].sprite.channel == 0 and not head.engine.rules.frame_script_spans_first:
        return [*spans[1:], spans[0]]
    return spans


async def _send(head: Playhead, span: LiveSpan, event: str, owed: list[Recipient]) -> None:
    if head.engine.rules.director_6_events and span.begun:
        head.engine.record(head, event, None, span.sprite.channel)
        await _run(head, event, owed)


async def _run(head: Playhead, event: str, owed: list[Recipient]) -> None:
    """One at a time, so that `owed` stays true if playback ends midway."""
    while owed:
        await dispatch(head, event, (owed.pop(0),))
