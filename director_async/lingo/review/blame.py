"""Whose fault an error is. One that may follow from a gap is raised as that gap."""

from sys import stdlib_module_names
from traceback import walk_stack, walk_tb

from director_async import InputError, MovieNotFound, NotSupported, PlaybackError, Runaway
from director_async.lingo.context import Context
from director_async.lingo.errors import Endless, Exhausted, Missing, ScriptError, Unsupported
from director_async.lingo.objects import xtras
from director_async.lingo.review.hold import Hold
from director_async.lingo.review.influence import Scripts, asking
from director_async.lingo.vm import registry, stack
from director_async.lingo.vm.activity import MadeUp, Pretence, Site
from director_async.lingo.vm.flow import Statement, outline, sources
from director_async.lingo.vm.frame import Routine
from director_async.lingo.vm.places import place_in
from director_async.model.places import Place, places_in, show_places
from director_async.model.verdicts import Detected
from director_async.moviefile import MOVIE_SUFFIXES, Op

_STEPS = 2
_MANY_READINGS = 20_000
_EVERY_FRAME = frozenset({"enterframe", "exitframe", "idle", "prepareframe", "stepframe"})
_OF_CASTS = frozenset(
    {"cast", "castlib", "do", "field", "member", "script", "sendallsprites", "sendsprite"}
    | {"sprite", "value"}
)


def explain(ctx: Context, error: Exception) -> Exception:
    """What to raise for an error that ends the run. It is given its `places` in Lingo."""
    if isinstance(error, Detected) and error.places:
        return error  # It was raised between frames, and knows better than the `go` around it.
    unwound = reversed(list(walk_tb(error.__traceback__)))
    places = places_in([*unwound, *walk_stack(None)])
    error = _judged(ctx, error)
    if places:
        vars(error)["places"] = places
        error.add_note(show_places(places))
    return error


def places_behind(ctx: Context, event: str, name: str) -> tuple[Place, ...] | None:
    """Of a use that came early, the first. Of requests and timeouts, the one that made most."""
    noted = ctx.run.activity.behind.get((event, name))
    if not noted:
        is_varied = event == "netRequest" and ("other data", name) in ctx.run.activity.behind
        return None if is_varied else ()
    if event == "early":
        calls = next((it for it, times in noted.items() if not _polls(ctx, it, times)), None)
    else:
        calls = noted.most_common(1)[0][0]
    if calls is None:
        return None
    return tuple(place_in(*site, label and f"script {label}") for site, label in calls)


def _polls(ctx: Context, calls: tuple[tuple[Site, str], ...], times: int) -> bool:
    """It looks at a result to see whether that is there, and has looked again or still could."""
    site = calls[0][0]
    statement = outline(site.routine).at(site.instruction)
    if "nettextresult" not in statement.calls:
        return False
    if _is_kept_until_tested(statement):
        return True
    if times < 2 and _run_again(Hold(ctx)).isdisjoint(it.routine for it, _ in calls):
        return False
    fed = Scripts(ctx).reach(ctx.run.activity.ran, 1, fed=[statement]).fed
    return any(it.end is Op.JUMP_IF_FALSE for it in fed)


def _is_kept_until_tested(read: Statement) -> bool:
    """The result goes into a local variable, and `netDone` decides each use of that."""
    if read.end is not Op.SET_LOCAL:
        return False
    shape = outline(read.routine)
    guards = [it for it in shape.conditions if "netdone" in it.calls]
    uses = (it for variable in read.sets for it in shape.users.get(variable, ()))
    return all(any(it.first in guard.decides for guard in guards) for it in uses)


def _run_again(hold: Hold) -> set[Routine]:
    """The handlers that the next frame, click or key would call."""
    if not hold.holds:
        return set()
    of_frames = {it for it in hold.recent if it.handler.name.lower() in _EVERY_FRAME}
    return of_frames.union(*hold.listeners.values())


def _judged(ctx: Context, error: Exception) -> Exception:
    if isinstance(error, MovieNotFound):
        requests = (
            it for it in reversed(ctx.run.operations.values()) if it.request.kind == "movie"
        )
        return Missing.file("movie", next((it.url for it in requests), "?").partition("#")[0])
    if isinstance(error, Runaway):
        error = Exhausted(
            "scripts went on jumping, calling or waiting for longer than the scheduler follows",
            "Look at the end of the trace for what repeats. If it is a loop that would finish,"
            " raise --max-instructions.",
        )
        live = list(stack.running())
        error.handlers += map(str, live)
        exits = [it for each in live for it in outline(each.routine).exits_around(each.instruction)]
        return _stuck_loop(ctx, error, exits) or error
    if isinstance(error, Exhausted):
        running = ctx.run.activity.failed_at if error.handlers else []
        exits = [it for routine, place in running for it in outline(routine).exits_around(place)]
        return _stuck_loop(ctx, error, exits) or error
    if isinstance(error, ScriptError) and not isinstance(error, NotSupported):
        if gap := gap_behind(ctx, error):
            return gap
        if unset := _unset_global(ctx):
            error.add_note(
                f"The global {unset} was never set. If another movie leads to this one, "
                "start from that one."
            )
    elif isinstance(error, Unsupported) and "may belong to" in error.problem:
        for value in dict.fromkeys(it.value for it in ctx.run.activity.readings.values()):
            if value.pretence is Pretence.SETTING and "moviePath" in value.what:
                error.add_note(
                    f"It may be reporting what follows from {value.what}. {value.advice}"
                )
    elif _is_our_crash(error):
        crash = NotSupported(f"the interpreter failed: {type(error).__name__}: {error}")
        crash.advice, crash.__cause__ = "That is a bug in director_async: please report it.", error
        return crash
    return error


def _is_our_crash(error: Exception) -> bool:
    """A Python exception that passed through the interpreter, and through no code of the user's."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)]
    return (
        not isinstance(error, NotSupported | InputError | PlaybackError)
        and any(name.startswith("director_async.lingo.") for name in modules)
        and modules[-1] != xtras.__name__  # which refuses what a user's Xtra returned
        and {name.partition(".")[0] for name in modules} <= {"director_async", *stdlib_module_names}
    )


def _unset_global(ctx: Context) -> str | None:
    """One that the failing statement used, in a movie that has others beside it."""
    names = ctx.run.files.names_in("", ctx.movie.folder)
    packed = map(str, ctx.run.files.folders.packed())
    movies = sum(name.lower().endswith(MOVIE_SUFFIXES) for name in (*names, *packed))
    if movies < 2 or not ctx.run.activity.failed_at:
        return None
    routine, instruction = ctx.run.activity.failed_at[0]
    used = (it.name for it in outline(routine).at(instruction).uses if it.kind == "global")
    return next((name for name in used if ctx.run.get_global(name) is None), None)


def gap_behind(ctx: Context, error: ScriptError) -> Unsupported | None:
    """For the latest script error."""
    activity = ctx.run.activity
    if not activity.failed_at:
        return None
    (routine, instruction), *callers = activity.failed_at
    shape = outline(routine)
    is_loop = isinstance(error, Endless)
    failing = shape.exits_around(instruction) if is_loop else [shape.at(instruction)]
    if activity.missing and not all(map(_is_self_contained, sources(failing, shape.statements))):
        missing = next(iter(activity.missing.values()))
        gap = Missing(missing.problem, f"{missing.advice} This may follow from it: {error}.")
        return _in_place_of(error, gap)
    scripts = Scripts(ctx)
    calls = [outline(caller).at(place) for caller, place in callers[:_STEPS]]
    for reading in activity.readings.values():
        if reading.value.pretence not in (Pretence.SETTING, Pretence.IGNORED):
            reach = scripts.reach(activity.ran, _STEPS, fed=asking(reading))
            if any(it in reach for it in failing) or not reach.decided.isdisjoint(calls):
                if is_loop:
                    return _in_place_of(error, _waiting_loop(reading.value))
                problem = f"{reading.value.what}, which may be the cause of this: {error.problem}"
                return _in_place_of(error, Unsupported(problem, reading.value.advice))
    return None


def _is_self_contained(statement: Statement) -> bool:
    """Whether no cast could have changed it, by its members or through its scripts."""
    return (
        statement.names.isdisjoint(_OF_CASTS)
        and not statement.asks
        and all(name in registry.builtin for name in statement.calls)
        and all(it.kind in ("local", "result") for it in statement.uses)
    )


def _stuck_loop(ctx: Context, error: Exhausted, exits: list[Statement]) -> Unsupported | None:
    """A higher limit would not help a loop that waits on a made-up value."""
    activity, scripts = ctx.run.activity, Scripts(ctx)
    for reading in activity.readings.values():
        if reading.times > 2 and reading.value.pretence in (Pretence.MOVING, Pretence.GUESSED):
            reach = scripts.reach(activity.ran, _STEPS, fed=asking(reading))
            if not reach.fed.isdisjoint(exits):
                return _in_place_of(error, _waiting_loop(reading.value))
    return None


def give_up_vain_loop(ctx: Context) -> None:
    """In a long event. A loop that a made-up value keeps going takes minutes to reach a limit."""
    activity, scripts = ctx.run.activity, Scripts(ctx)
    loops = [
        outline(each.routine).exits(loop)
        for each in stack.running()
        for loop in outline(each.routine).loops.values()
        if each.instruction in loop and not outline(each.routine).is_counted(loop)
    ]
    for reading in activity.readings.values():
        is_insistent = reading.times > _MANY_READINGS and reading.moment == activity.moment
        if is_insistent and reading.value.pretence is Pretence.MOVING:
            fed = scripts.reach(activity.ran, _STEPS, fed=asking(reading)).fed
            if any(exits and fed.issuperset(exits) for exits in loops):
                raise _waiting_loop(reading.value)


def _waiting_loop(value: MadeUp) -> Unsupported:
    return Unsupported(f"{value.what}, on which a loop waits", value.advice)


def _in_place_of(error: ScriptError, gap: Unsupported) -> Unsupported:
    gap.handlers, gap.__cause__ = error.handlers, error
    for note in getattr(error, "__notes__", ()):
        gap.add_note(note)
    return gap
