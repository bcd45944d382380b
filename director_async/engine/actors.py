"""The actorList and the perFrameHook (A1 to A6)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .dispatch import dispatch
from .nesting import active_events, may_nest
from .scripts import callback, recipients

if TYPE_CHECKING:
    from .playhead import Playhead


async def step(head: Playhead) -> None:
    engine = head.engine
    is_nested = engine.call is not None and "stepFrame" in active_events(head)
    counts = is_nested and engine.rules.step_frame_counts_as_nesting
    if counts and not may_nest(head, "stepFrame"):  # G24
        return
    engine.record(head, "stepFrame")
    fixed = None if engine.rules.actor_list_is_live else list(head.window.actors)
    index = 0
    # An actor that removes itself makes the walk skip the next one (A2).
    while index < len(actors := head.window.actors if fixed is None else fixed):
        if found := recipients([actors[index]], "stepFrame", "actor"):
            await dispatch(head, "stepFrame", found)
        index += 1


async def per_frame_hook(head: Playhead, subframe: int = 0) -> None:
    if (hook := head.window.per_frame_hook) is not None:
        head.engine.record(head, "perFrameHook")
        await dispatch(head, "perFrameHook", (callback(hook, "hook"),), (head.frame, subframe))
