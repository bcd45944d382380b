"""What every awaitable primitive has in common."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Coroutine
from traceback import walk_stack
from types import TracebackType
from typing import TYPE_CHECKING, Any, TypeVar

import trio

from ..model.errors import PlaybackError
from .errors import fail_unawaited
from .guard import STEP
from .stack import Call, LeaveFrame, Stop

if TYPE_CHECKING:
    from .core import Engine

T = TypeVar("T")

MOST_UNAWAITED = 1_000
"""A loop that forgets `await` may never end, so it cannot wait for the check after a handler."""


def primitive(
    engine: Engine, name: str, body: Callable[..., Awaitable[T]], *args: Any, work: int = STEP
) -> Coroutine[Any, Any, T]:
    """Make the coroutine, and note it, so that a handler that forgets `await` is caught."""
    call = engine.call
    if call is None:
        return _run(engine, name, None, None, body, args, work)
    if call.unawaited is None:
        call.unawaited = {}
    elif len(call.unawaited) >= MOST_UNAWAITED:
        fail_unawaited(call)
    key = object()
    coroutine = _run(engine, name, call, key, body, args, work)
    call.unawaited[key] = (name, coroutine)
    call.disturbed = True
    return coroutine


@trio.lowlevel.enable_ki_protection
async def _run(
    engine: Engine,
    name: str,
    call: Call | None,
    key: object,
    body: Callable[..., Awaitable[T]],
    args: tuple[Any, ...],
    work: int,
) -> T:
    if call is not None and call.unawaited:
        call.unawaited.pop(key, None)
    if engine.ended == "cancelled":
        raise Stop
    running_call(engine, name)
    engine.clock.sync()
    engine.guard.check_running()
    if engine.guard.spend(work):
        await engine.guard.checkpoint()
    if engine.guard.polls and trio.current_effective_deadline() <= trio.current_time():
        await trio.lowlevel.checkpoint()  # Polling has taken the caller past its own deadline.
    return await body(*args)


def running_call(engine: Engine, name: str) -> Call:
    if engine.call is None or not engine.driver.is_current():
        raise PlaybackError(
            f"{name}() works only in a running handler's own task:"
            " from anywhere else, use win.post(handler)"
        )
    engine.call.disturbed = True
    return engine.call


def _check_room() -> None:
    """Overflow in the calling handler, while Python's stack has room to report it and unwind."""
    if sum(1 for _ in walk_stack(None)) > sys.getrecursionlimit() - 100:
        raise RecursionError("handlers nest too deeply")


class Nested:
    """Other scripts' handlers run inside this, safe from the caller's timeouts and `except`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._scopes = engine.driver.scopes

    def __enter__(self) -> None:
        if self._engine.driver.unwinding:
            raise Stop
        if len(self._scopes) > 8:
            _check_room()
        self._scopes.append(trio.CancelScope(shield=True).__enter__())

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        self._scopes.pop().__exit__(kind, error, traceback)
        if isinstance(error, Exception):
            self._engine.fail(error)
            raise Stop
        return isinstance(error, LeaveFrame)
