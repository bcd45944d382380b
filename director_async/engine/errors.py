"""What becomes of an exception in a handler."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING

import trio

from ..model.errors import NotAwaited, ScenarioError
from . import dispatch
from .scripts import callback
from .stack import Abort, Call, EndHandler, Signal, Stop, chain, describe

if TYPE_CHECKING:
    from .playhead import Playhead

DIRECT_CALLS = frozenset({"sendSprite", "sendAllSprites", "call", "tell"})
"""Calls that belong to their caller's chain, where engine events each start a new one (P12)."""


def unwrap(error: BaseException) -> BaseException:
    """Nurseries wrap whatever passes through them. Find the one exception that matters, if any."""
    if not isinstance(error, BaseExceptionGroup):
        return error
    _, faults = error.split((Signal, trio.Cancelled))
    if faults is not None and len(_leaves(faults)) > 1 and not faults.subgroup(KeyboardInterrupt):
        return faults
    gravest = error.subgroup(KeyboardInterrupt) or faults or error.subgroup(Signal) or error
    return _leaves(gravest)[0]


def _leaves(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for member in error.exceptions for leaf in _leaves(member)]
    return [error]


def fail_unawaited(call: Call) -> None:
    call.head.engine.fail(NotAwaited(_discard_unawaited(call)))
    raise Stop


def _discard_unawaited(call: Call) -> str:
    """Close the primitives that a handler left unstarted, and explain the first."""
    left, call.unawaited = list((call.unawaited or {}).values()), None
    for _, coroutine in left:
        coroutine.close()
    name = left[0][0]
    return f"{name}() was never awaited: write `await {name}(...)` in an `async def` handler"


@trio.lowlevel.enable_ki_protection
async def handler_raised(call: Call, error: BaseException) -> None:
    """Return if the event goes on to its next recipient, and raise if it does not."""
    engine = call.head.engine
    call.disturbed = True
    error = unwrap(error)
    if isinstance(error, EndHandler):
        return
    if call.unawaited:
        if isinstance(error, Signal | trio.Cancelled):
            fail_unawaited(call)
        error.add_note(_discard_unawaited(call))
    if isinstance(error, trio.Cancelled) and engine.driver.unwinding:
        raise Stop
    if isinstance(error, Stop | trio.Cancelled | KeyboardInterrupt | GeneratorExit):
        raise error
    if not isinstance(error, Abort) and not await _suppressed(call.head, error):
        # Through the engine, so that a suspended caller cannot catch it.
        engine.fail(error)
        raise Stop
    if call.event in DIRECT_CALLS:
        raise Abort


async def _suppressed(head: Playhead, error: BaseException) -> bool:
    """Offer an error to the alertHook (E1 to E3)."""
    engine = head.engine
    if engine.alert_hook is None or not isinstance(error, Exception) or engine.driver.unwinding:
        return False
    if any(call.event == "alertHook" for call in chain(engine.call)):
        return False
    engine.record(head, "alertHook", type(error).__name__, detail=str(error))
    hook = callback(engine.alert_hook, "hook")
    if not (await dispatch.dispatch(head, "alertHook", (hook,), (error,))).value:
        return False
    error.add_note(describe(engine.call))
    engine.alerts.append(error)
    return True


def check_invariant(call: Call) -> None:
    engine = call.head.engine
    if engine.scenario.invariant is None or call.parent is not None or engine.failure:
        return
    engine.call = None
    try:
        call_check(engine.scenario.invariant, call.head.window, "invariant")
    except BaseException as error:
        error.add_note(f"The invariant failed at {engine.clock.now / 1000:g} ms, after this:")
        error.add_note(describe(call))
        engine.fail(error)
        raise Stop from None
    finally:
        engine.call = call


@trio.lowlevel.disable_ki_protection
def call_check(function: object, argument: object, name: str) -> None:
    assert callable(function)
    if inspect.iscoroutine(answer := function(argument)):
        answer.close()
        raise ScenarioError(f"the {name} would never run: make it a plain `def`")
