"""The Lingo-style call stack, and the signals that unwind it."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from .trace import HANDLERS, Row

if TYPE_CHECKING:
    from .playhead import Playhead

Handler: TypeAlias = Callable[..., Any]
"""Takes the window and then the event's arguments. It may be `async` or plain."""


class Signal(BaseException):
    """Control flow, out of the reach of a script's `except Exception`."""


class EndHandler(Signal):
    """Ends one handler, for `pass` and `play done`."""


class Abort(Signal):
    """Ends a handler and its callers, back to the nearest engine event."""


class LeaveFrame(Signal):
    """Ends what is left of an event, and of its frame's entry, once a `play` has returned."""


class Stop(Signal):
    """Ends every handler of a task: its window, or all playback, is over."""


class Owner(Protocol):
    """A sprite span, a movie or a timeout. Its scripts hear nothing once it has ended."""

    live: bool


class Recipient:
    """A handler, and where it was found."""

    __slots__ = ("channel", "handler", "level", "name", "owner", "script", "script_name")

    def __init__(
        self,
        handler: Handler,
        name: str,
        script: object,
        script_name: str,
        level: str,
        owner: Owner | None = None,
        channel: int = 0,
    ) -> None:
        self.handler = handler
        self.name = name
        self.script = script
        self.script_name = script_name
        self.level = level
        self.owner = owner
        self.channel = channel


class Call:
    """One event on its way through a fixed list of recipients."""

    __slots__ = (
        *("head", "event", "recipients", "current", "parent", "depth", "started", "place"),
        *("logged", "last_logged", "marked", "disturbed", "passed", "stopped", "value"),
        *("unawaited", "was_parked"),
    )

    def __init__(
        self,
        head: Playhead,
        event: str,
        recipients: tuple[Recipient, ...],
        parent: Call | None,
        now: int,
    ) -> None:
        self.head = head
        self.event = event
        self.recipients = recipients
        self.current = recipients[0]
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.started = now
        self.place = head.place
        self.logged = 0
        """How many recipients the trace has accounted for."""
        self.last_logged: Recipient | None = None
        self.marked: Recipient | None = None
        """The last recipient that has other records inside it."""
        self.disturbed = False
        """Something happened that dispatch must look at between handlers."""
        self.was_parked = False
        self.passed: Recipient | None = None
        self.stopped: Recipient | None = None
        self.value: Any = None
        self.unawaited: dict[object, tuple[str, Coroutine[Any, Any, Any]]] | None = None

    def row(self, ran: tuple[Recipient, ...]) -> Row:
        return self.started, self.place, self.depth, HANDLERS, ran, None, None, None, None, None

    @property
    def consumed(self) -> bool:
        """The last handler decides whether the event goes further (R2, R8)."""
        return self.stopped is not None or self.passed is not self.current


def chain(call: Call | None) -> Iterator[Call]:
    """The active calls, innermost first."""
    while call is not None:
        yield call
        call = call.parent


def describe(call: Call | None) -> str:
    lines = ["Director call stack, innermost last:"]
    for active in reversed(list(chain(call))):
        window, movie, frame = active.place
        to = active.current
        sprite = f" of sprite {to.channel}" if to.channel else ""
        cause = "" if to.name == active.event else f" ({active.event})"
        lines.append(
            f"  window {window!r}, movie {movie!r}, frame {frame}:"
            f" {to.script_name}{sprite}, {to.name}{cause}"
        )
    return "\n".join(lines)
