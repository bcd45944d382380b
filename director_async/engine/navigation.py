"""go, play and play done: when a jump happens, and when it is ignored (G and P rules)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from ..model.errors import MovieNotFound, Runaway
from ..model.events import RESTRICTED_EVENTS
from ..model.movie import Movie
from . import lifecycle
from .jumps import Jump, Return
from .nesting import active_events
from .primitives import Nested
from .stack import EndHandler, Recipient, Stop, chain

if TYPE_CHECKING:
    from .playhead import Playhead

DEEPEST_JUMP = 64
MOST_PARKED = 10_000
_CALLBACKS = ("timeout", "netDone", "netMessage", "posted")


def find_movie(head: Playhead, name: str) -> Movie:
    if not isinstance(name, str):
        raise TypeError(f"give the movie's name, not {name!r:.80}")
    scenario = head.engine.scenario
    for movie in scenario.movies:
        if movie.name.casefold() == name.casefold():
            return movie
    if scenario.find_movie and (found := scenario.find_movie(name, head.window)):
        return found
    known = ", ".join(repr(movie.name) for movie in scenario.movies)
    raise MovieNotFound(f"there is no movie named {name!r}: the scenario has {known}")


async def go(head: Playhead, where: int | str, movie: str | None) -> None:
    jump, timing = _plan(head, "go", where, movie)
    if timing == "later" or (timing == "now" and head.engine.rules.go == "defer"):
        jump_later(head, jump)
    elif timing == "now":
        _override_pending(head)
        with Nested(head.engine):
            await lifecycle.leave_frame(head)
            await lifecycle.move(head, jump)


async def play(head: Playhead, where: int | str, movie: str | None) -> None:
    """P1: the caller stays parked, and a new task takes over the loop."""
    engine = head.engine
    jump, timing = _plan(head, "play", where, movie)
    if timing == "never":
        return
    if len(head.returns) >= MOST_PARKED:
        engine.fail(Runaway(f"{MOST_PARKED} plays are waiting for a play done: use go instead"))
        raise Stop
    # A handler can only park in its own window's loop.
    caller = head.driver if timing == "now" and engine.driver is head.driver else None
    assert engine.call is not None
    stays = engine.call.current.channel or engine.call.event in _CALLBACKS
    frame = head.frame if stays else head.frame + 1  # P2
    origin = head.resumed or Return(frame, head.movie, None)
    head.returns.append(origin._replace(caller=caller))
    head.returning = False
    if head.classic_timeout.reset_by_play:
        head.classic_timeout.reset()
    jump_later(head, jump)
    if caller is not None:
        engine.record(head, "park")
        with Nested(engine):
            await caller.park()
        engine.record(head, "resume")
        for call in chain(engine.call):
            call.was_parked = True


async def play_done(head: Playhead) -> None:
    if not head.is_stage:
        head.ignore("playDone", "it does nothing in a window's movie")  # P6
    elif not head.returns:
        head.ignore("playDone", "no play is pending")
    elif (refusal := _refusal(head, "play")) is not None:
        head.ignore("playDone", refusal)
    else:
        head.engine.record(head, "playDone")
        head.returning = True
        head.pacing.resume()
        head.waiting.interrupt()
        if head.engine.rules.play_done_ends_handler:
            raise EndHandler  # P4


def resume_caller(head: Playhead) -> bool:
    """P5: the caller of `play` resumes first, and the jump back follows when it has ended.

    Returns whether the loop has passed to the caller's task.
    """
    point = head.returns.pop()
    head.returning = False
    _override_pending(head, "the return from play")
    _head_for(head, point.frame, None if point.movie is head.movie else point.movie.definition)
    head.resumed = point
    head.waiting.interrupt()
    if point.caller is not None:
        head.driver = point.caller
        point.caller.take_over()
    return point.caller is not None


def advance(head: Playhead) -> None:
    _head_for(head, head.frame + 1, None)


def _head_for(head: Playhead, frame: int, movie: Movie | None) -> None:
    """At the score's end, return from a `play` if one is pending; else wrap or stop (L11)."""
    definition = movie or head.movie.definition
    if frame <= definition.frames:
        head.pending = Jump(frame, movie)
    elif head.returns:
        head.returning = True
    elif definition.loop:
        head.pending = Jump(1, movie)
    else:
        head.over = "last frame"


def jump_later(head: Playhead, jump: Jump) -> None:
    """The jump ends the wait, and happens once no handler is running."""
    _override_pending(head)
    head.pending, head.pending_from = jump, _outermost(head)
    head.waiting.interrupt()


def _outermost(head: Playhead) -> Recipient | None:
    calls = list(chain(head.engine.call))
    return calls[-1].current if calls else None


def _would_undo(head: Playhead, jump: Jump) -> bool:
    """A later handler's hold loop must not cancel a jump that is waiting to happen."""
    is_waiting = head.pending not in (None, jump) and head.resumed is None and head.movie.prepared
    return is_waiting and jump == (head.frame, None) and head.pending_from is not _outermost(head)


def _override_pending(head: Playhead, winner: str = "a later jump") -> None:
    if head.resumed is not None:
        # A resumed caller that navigates goes there instead of back.
        head.returning, head.resumed = False, None
        head.over = None if head.over == "last frame" else head.over
    elif head.pending is not None and head.movie.prepared:
        head.drop("go", f"{winner} replaced the jump to frame {head.pending.frame}")
    head.pending = None


def _plan(
    head: Playhead, verb: str, where: int | str, name: str | None
) -> tuple[Jump, Literal["now", "later", "never"]]:
    engine = head.engine
    if isinstance(where, bool) or not isinstance(where, int | str):
        raise TypeError(f"{verb} takes a frame number or a label, not {where!r:.80}")
    movie = None if name is None else find_movie(head, name)
    definition = movie or head.movie.definition
    frame = definition.frame_of(where) if isinstance(where, str) else where
    jump = Jump(frame or 0, movie)
    refusal = _refusal(head, verb)
    if refusal is None and not 1 <= jump.frame <= definition.frames:
        noun = "label" if isinstance(where, str) else "frame"
        refusal = f"movie {definition.name!r} has no {noun} {where!r}"  # G21
    if refusal is None and _would_undo(head, jump):
        refusal = "it would undo another handler's jump"
    if refusal is not None:
        head.ignore(verb, refusal)
        return jump, "never"
    label = where if isinstance(where, str) else None
    engine.record(head, verb, movie.name if movie else None, target=jump.frame, detail=label)
    head.pacing.resume()  # G22
    return jump, "later" if _must_wait(head) else "now"


def _refusal(head: Playhead, verb: str) -> str | None:
    engine, rules = head.engine, head.engine.rules
    active = active_events(head)
    if rules.restricted_navigation == "ignore":
        for event in active:
            if event in rules.navigation_restricted_in:
                return f"{verb} is disabled in {event}"  # U4
    if head.movie.stopping or engine.ended or (head.over and head.resumed is None):
        return "the movie is stopping"  # G14
    if head.departing:
        return "this exitFrame belongs to a jump that is already under way"
    if "alertHook" in active:
        engine.record(head, "note", verb, detail="navigating from the alertHook is unsafe")  # E4
    if engine.call is not None and engine.call.depth >= DEEPEST_JUMP:
        engine.fail(Runaway(f"jumps are nested {DEEPEST_JUMP} deep, and never let time pass"))
        raise Stop
    return None


def _must_wait(head: Playhead) -> bool:
    """No frame can be entered while the score is half changed, whatever the rules allow."""
    rules = head.engine.rules
    restricted = rules.navigation_restricted_in if rules.restricted_navigation == "defer" else ()
    return not head.movie.started or any(
        event in restricted or event in ("beginSprite", "endSprite")
        for event in active_events(head)
    )


async def update_stage(head: Playhead) -> None:
    engine = head.engine
    engine.guard.redraw()
    for event in active_events(head):
        if event in RESTRICTED_EVENTS:
            head.ignore("updateStage", f"updateStage is disabled in {event}")  # U4
            return
    if not head.movie.prepared or not head.movie.live:
        head.ignore("updateStage", "the window's movie is not playing")
        return
    engine.record(head, "updateStage")
    with Nested(engine):
        await lifecycle.update_stage(head)
