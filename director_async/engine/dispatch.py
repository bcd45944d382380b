"""Calling handlers. They are awaited inline: a task or scope for each would cost far more."""

from __future__ import annotations

from types import CoroutineType
from typing import TYPE_CHECKING, Any

import trio

from ..model.events import LIFECYCLE_EVENTS
from . import errors
from .stack import Call, LeaveFrame, Recipient, Stop

if TYPE_CHECKING:
    from .playhead import Playhead

_OF_THE_FRAME = frozenset({*LIFECYCLE_EVENTS, "perFrameHook", "idle"})


@trio.lowlevel.disable_ki_protection
async def dispatch(
    head: Playhead, event: str, recipients: tuple[Recipient, ...], args: tuple[Any, ...] = ()
) -> Call:
    """Run each of `recipients`, of which there is at least one, to its end."""
    engine = head.engine
    clock = engine.clock
    if engine.driver.unwinding:
        raise Stop
    parent = engine.call
    if parent is not None:
        engine.mark(parent)
    call = engine.call = Call(head, event, recipients, parent, clock.now)
    if engine.watches_every_handler:
        call.disturbed = True
    win = head.window
    value = None
    try:
        for recipient in recipients:
            if call.disturbed and _withheld(call, recipient):
                continue
            call.current = recipient
            try:
                handler = recipient.handler
                value = handler(win, *args) if args else handler(win)
                if type(value) is CoroutineType:
                    value = await value
            except BaseException as error:
                value = None
                await errors.handler_raised(call, error)
            if call.disturbed or clock.now != call.started:
                await _after_handler(call)
    except (Stop, trio.Cancelled):
        if engine.driver.unwinding and not engine.failure:
            engine.record(head, "unwound", call.current.name, reason=engine.ended or head.over)
        raise
    finally:
        if call.disturbed:
            engine.log_handlers(call)
        else:
            engine.write(call.row(recipients))
        engine.call = parent
    call.value = value
    return call


def _withheld(call: Call, recipient: Recipient) -> bool:
    """Recipients are fixed when an event starts, but earlier ones can rule later ones out."""
    if call.logged == 0:
        return False
    if call.stopped is not None and call.stopped.channel == recipient.channel:
        reason = "an earlier behavior called stopEvent"  # R7
    elif recipient.owner is not None and not recipient.owner.live:
        reason = "its span, movie or timeout ended after the event began"  # G25, O3
    else:
        return False
    _drop(call, recipient, reason)
    call.logged += 1
    return True


def _drop(call: Call, to: Recipient, reason: str) -> None:
    _record_beside(call, "dropped", call.event, to.channel or None, to.script_name, reason)


def _record_beside(
    call: Call,
    event: str,
    name: str,
    channel: int | None = None,
    detail: str | None = None,
    reason: str | None = None,
) -> None:
    """At the depth of the call's handlers, where `Engine.record` would put it inside one."""
    head = call.head
    now = head.engine.clock.now
    head.engine.write(
        (now, head.place, call.depth, event, name, channel, None, None, detail, reason)
    )


@trio.lowlevel.enable_ki_protection
async def _after_handler(call: Call) -> None:
    head = call.head
    engine = head.engine
    recipient = call.current
    call.disturbed = True
    engine.log_handlers(call)
    if call.unawaited:
        errors.fail_unawaited(call)
    engine.clock.handler_ended()
    engine.guard.check_running()
    try:
        if cost := engine.scenario.handler_cost:
            subject = f"{recipient.script_name}.{recipient.name}"
            await engine.guard.block(engine.choices.time("cost", subject, cost, engine.clock.now))
    except (Stop, trio.Cancelled):
        errors.check_invariant(call)  # The body ran whole, though playback ends in its cost.
        raise
    now = engine.clock.current()
    if call.marked is recipient or now != call.started:
        _record_beside(call, "return", recipient.name)
    if call.parent is None:
        engine.guard.polls = 0
        errors.check_invariant(call)
    call.started, call.place = now, head.place
    if call.was_parked and call.event in _OF_THE_FRAME:
        for owed in call.recipients[call.logged :]:
            _drop(call, owed, "an earlier handler's play left the frame")
        raise LeaveFrame
