"""Lingo handlers as the engine calls them: `await handler(win, *args)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from director_async import Timeout
from director_async.lingo.values import LingoObject, Symbol, Value
from director_async.lingo.vm.frame import Frame, Routine
from director_async.lingo.vm.machine import execute

if TYPE_CHECKING:
    from director_async import Handler, Window
    from director_async.lingo.context import Context
    from director_async.lingo.vm.objects import Script, Scripted


class TimeoutName(LingoObject):
    """`timeout("name")`, whether or not such a timeout is running."""

    ilk = "timeout"

    def __init__(self, name: str, timeout: Timeout | None) -> None:
        self.name = name
        self.timeout = timeout

    def __repr__(self) -> str:
        return f'timeout("{self.name}")'

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TimeoutName) and self.name == other.name


def event_handler(routine: Routine, owner: Scripted | None, *leading: Value) -> Handler:
    """`leading` goes before the event's own arguments; it is usually `me`."""
    name = routine.handler.name

    async def handle(win: Window, *args: Value) -> Value:
        ctx: Context = win.extras[win]
        run = ctx.run
        run.meter.start_event()
        given = [*leading, *_as_lingo(name, args)] if args else list(leading)
        value = await execute(Frame(ctx, routine, owner, given))
        if value is not None:
            run.result = value
        return value

    handle.__name__ = name
    return handle


def _as_lingo(name: str, args: tuple[Value, ...]) -> tuple[Value, ...]:
    match name.lower(), args:
        case _, (Timeout() as timeout,):
            return (TimeoutName(timeout.name, timeout),)
        case "cuepassed", (str(channel), *rest):
            return Symbol(channel), *rest
        case "streamstatus", (url, state, so_far, total, None):
            return url, state, so_far, total, "OK" if state == "Complete" else ""
    return args


class PlainScript:
    """A script whose handlers get no `me`: a movie script, or a score script before Director 6.

    Code outside any handler stands in for the handler of `loose_event`, if it has none.
    """

    def __init__(self, script: Script, loose_event: str = "") -> None:
        self._script = script
        self._loose_event = loose_event
        self.script_name = script.script_name

    def find_handler(self, name: str) -> Handler | None:
        routines = self._script.program.routines
        routine = routines.get(name.lower())
        if routine is None and name == self._loose_event and self._script.program.has_loose_code:
            routine = routines[""]
        return event_handler(routine, self._script) if routine else None
