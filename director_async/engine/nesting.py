"""What is already running in a window, and the limit on nested frame entries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .stack import chain

if TYPE_CHECKING:
    from .playhead import Playhead


def active_events(head: Playhead) -> list[str]:
    """The events of this window whose handlers are running or suspended, innermost first."""
    return [call.event for call in chain(head.engine.call) if call.head is head]


def may_nest(head: Playhead, event: str) -> bool:
    """G7: past the limit the playhead still moves, but `event` is dropped."""
    if head.engine.call is None:
        return True
    rules = head.engine.rules
    active = active_events(head)
    depth = active.count("enterFrame") + active.count("stepMovie")
    if rules.step_frame_counts_as_nesting:
        depth += active.count("stepFrame")
    if depth >= rules.nesting_limit:
        head.drop(event, f"the nesting limit of {rules.nesting_limit} is reached")
    return depth < rules.nesting_limit
