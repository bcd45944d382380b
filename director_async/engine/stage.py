"""The draw: sounds start, the stage is drawn, and a transition takes its time (F5, F6)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.media import Transition
from . import actors
from .nesting import active_events

if TYPE_CHECKING:
    from .playhead import Playhead


def transition(head: Playhead, *, entering: bool) -> Transition | None:
    """One set by puppetTransition replaces the score's."""
    in_score = head.movie.definition.transitions.get(head.frame) if entering else None
    return head.pacing.puppet_transition or in_score


async def draw(head: Playhead, *, entering: bool) -> None:
    engine = head.engine
    if entering:
        engine.mixer.follow_score(head)
    engine.record(head, "draw")
    effect = transition(head, entering=entering)
    if effect is None:
        engine.stage.draw(head.window)
        return
    head.pacing.puppet_transition = None
    subject = f"{head.movie.name} frame {head.frame}"
    duration = engine.choices.time("transition", subject, effect.duration, engine.clock.now)
    engine.record(head, "transition", detail=f"{duration / 1000:g} ms")
    in_hook = "perFrameHook" in active_events(head)
    for step in range(effect.steps):
        if not in_hook:
            await actors.per_frame_hook(head, step + 1)  # A6
        engine.stage.transition(head.window, effect, (step + 1) / effect.steps)
        share = duration * (step + 1) // effect.steps - duration * step // effect.steps
        await engine.guard.block(share)
