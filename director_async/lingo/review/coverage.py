"""What a run's code did, for a search that is guided by it."""

import zlib
from collections.abc import Collection, Iterator, Mapping, Set
from contextlib import contextmanager
from itertools import islice

from director_async import Place, Player, Window
from director_async.lingo.context import ALSO_PROBED, Run, context_of
from director_async.lingo.decompiling.lifter import lift
from director_async.lingo.review.listening import Mentions
from director_async.lingo.vm.activity import Delivery
from director_async.lingo.vm.frame import Probes, Program, Routine
from director_async.lingo.vm.places import place_in
from director_async.lingo.vm.translating.loops import walk
from director_async.lingo.vm.translating.stretches import Stretches

Branch = tuple[str, int]
"""A handler as `Played.handlers` names it, and a way through it. The same in every process."""


def branches_run(win: Window) -> frozenset[Branch]:
    """So far, in a scenario that was loaded with `coverage=True`."""
    activity = context_of(win).run.activity
    names = activity.names
    return frozenset(
        (name, point)
        for routine, points in activity.covered.items()
        if (name := names.get(id(routine.handler)))
        for point in points
    )


@contextmanager
def probing(*, accesses: bool = False) -> Iterator[None]:
    """Runs that start meanwhile are as if loaded with `coverage=True`, and with `accesses`."""
    token = ALSO_PROBED.set(Probes(coverage=True, accesses=accesses))
    try:
        yield
    finally:
        ALSO_PROBED.reset(token)


class Coverage:
    """Follows one run cheaply. A branch's code is a number that is the same in every process."""

    routines: Collection[Routine] = ()
    """Those that have run."""

    def __init__(self) -> None:
        self._told: dict[Routine, set[int]] = {}
        self._total = self._asked_at = 0
        self._names: Mapping[int, str] = {}
        self._mentions, self._mentioned_by = (Mentions(), Mentions()), 0
        self._programs: set[Program] = set()

    def news(self, player: Player) -> dict[int, Branch]:
        """By their codes, the branches that it has taken since it was last asked."""
        run: Run | None = player.window.extras.get(Run) if player.has_begun else None
        if run is None:
            return {}
        covered = self.routines = run.activity.covered
        self._names = run.activity.names
        if self._total == (total := len(covered) + sum(map(len, covered.values()))):
            return {}
        self._total = total
        found: dict[int, Branch] = {}
        for routine, points in covered.items():
            told = self._told.setdefault(routine, set())
            if len(told) < len(points) + (0 not in points):
                new = {0, *points} - told
                told |= new
                if name := self._names.get(id(routine.handler)):
                    found |= {_code(name, point): (name, point) for point in new}
        return found

    def code_if_new(self, routine: Routine, point: int = 0, *, known: Set[int]) -> int | None:
        """If that branch was taken neither here, nor in the runs whose codes are `known`."""
        name = self._names.get(id(routine.handler))
        code = _code(name, point) if name and point not in self._told.get(routine, ()) else None
        return None if code in known else code

    def called_lately(self, win: Window) -> list[Routine]:
        """Since the frame in which it was last asked."""
        run: Run | None = win.extras.get(Run)
        if run is None:
            return []
        since, self._asked_at = self._asked_at, run.activity.moment
        return [it for it, moment in run.activity.ran.items() if moment >= since]

    def mentions(self) -> tuple[Mentions, Mentions]:
        """Of the handlers that have run, and of all in their scripts."""
        if self._mentioned_by != len(self.routines):
            fresh = list(islice(self.routines, self._mentioned_by, None))
            programs = {it.program for it in fresh} - self._programs
            self._programs |= programs
            self._mentions[0].add(fresh)
            self._mentions[1].add(it for each in programs for it in each.in_order)
            self._mentioned_by = len(self.routines)
        return self._mentions


def shorten_review(win: Window, *, ends_as_before: bool) -> None:
    """Working out what a last frame waits for can take longer than a short run."""
    activity = context_of(win).run.activity
    activity.is_told, activity.ends_as_before = False, ends_as_before


def made_up(win: Window) -> list[str]:
    """What the scripts have been told so far that Director might not have told them."""
    run: Run | None = win.extras.get(Run)
    return sorted({it.value.what for it in run.activity.readings.values()}) if run else []


def prompted(win: Window) -> list[tuple[str, int]]:
    """The handlers that input has led to, each with how often."""
    run: Run | None = win.extras.get(Run)
    if run is None:
        return []
    names = run.activity.names
    return [(names.get(id(it.handler), ""), times) for it, times in run.activity.prompted.items()]


def _code(name: str, point: int) -> int:
    return zlib.crc32(ascii(name).encode()) << 24 | point & 0xFFFFFF


def lines_never_run(win: Window, branches: Set[Branch] | None = None) -> list[Place]:
    """Of the scripts that the run has loaded. `branches` may be those of many runs."""
    unrun = unrun_by_handler(win, branches_run(win) if branches is None else branches)
    return [place for places in unrun.values() for place in places]


def unrun_by_handler(win: Window, branches: Set[Branch]) -> dict[str, list[Place]]:
    if Run not in win.extras:
        return {}
    ctx, found = context_of(win), {}
    names = ctx.run.activity.names
    for _, members in ctx.run.activity.casts.values():
        for number, member in members.items():
            label = f'script "{member.name}"' if member.name else f"script {number}"
            programs = [Program(member.script, ctx.movie.file.version)] if member.script else []
            programs += [factory for it in programs for factory in it.factories]
            for routine in (it for program in programs for it in program.in_order):
                name = names.get(id(routine.handler))
                if name and (places := _unrun(routine, name, label, branches)):
                    found[name] = places
    return found


def _unrun(routine: Routine, name: str, script: str, branches: Set[Branch]) -> list[Place]:
    stretches = Stretches(routine.handler)
    body = lift(routine.handler, routine.program.source, routine.program.version)
    offsets = (each.offset for each in walk(body))
    missed = (it for it in offsets if (name, stretches.around(it).start) not in branches)
    return list({it.line: it for it in (place_in(routine, at, script) for at in missed)}.values())


def deliveries(win: Window) -> list[Delivery]:
    """The events that have run Lingo so far, in a scenario that was loaded with `accesses=True`."""
    return context_of(win).run.activity.deliveries
