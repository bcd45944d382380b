"""The default strategy for a movie: play on from wherever its code did something new.

Most of the time goes on getting further. The rest changes the timing of runs that got somewhere.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from director_async import Choice
from director_async.model.moves import LEAVE, MOVE

from ..runs.blame import Sighting
from ..runs.checkpoints import Prefix
from ..runs.inputs import is_retimed
from ..runs.playing import Answers, answers_of
from ..runs.supervision import Asked
from .doors import Doors
from .exhaustive import FaultSequences
from .guided import Guided, Parent
from .plans import PATIENCE, Plan, Route, Sampling, Siege, Trial
from .sieges import SHORTEST_SIEGE, Sieges
from .spots import STINT, Spot, Spots, prefix_of
from .tactics import Dice, stalling

TIMING_SHARE = 0.3
"""Of the movie time that is played."""
MOST_DOUBLINGS = 6
"""Of a run's patience. Half of the runs get one more."""
SLOWEST = 1
"""Among the bandwidths, which rise after the usual one."""


class _Failures(FaultSequences):
    """A stall of the usual length would show nothing."""

    def values(self, choice: Choice) -> Iterator[int]:
        return (index for index, name in enumerate(choice.options) if "error" in name)


class _Retiming(Guided):
    enumeration = _Failures

    def change(self, number: int, parent: Parent) -> Plan:
        plan = super().change(number, parent)
        return plan._replace(route=Route(shared(parent.asked, plan.answers)))


class Deep:
    def __init__(
        self,
        start: Answers,
        seed: int,
        thresholds: list[int],
        corpus: Iterable[Answers],
        keep: Callable[[Asked], object],
        *,
        plays: bool,
        may_leave: bool,
    ) -> None:
        """`keep` is told of each run that found something, up to where it did."""
        self._timing = _Retiming(start, seed, thresholds)
        self._random = Dice(f"{seed} spots")
        self._corpus, self._keep = deque(corpus), keep
        self._plays, self._may_leave = plays, may_leave
        self._known: frozenset[int] = frozenset()
        self._cleared: frozenset[int] = frozenset()
        self._reported: frozenset[Sighting] = frozenset()
        self._doubted: set[int] = set()
        self._sieges = Sieges()
        self._spots = Spots(self._random, self._sieges)
        self._doors = Doors()
        self._origins: dict[int, tuple[Spot | None, Route]] = {}
        self._unread: deque[Trial] = deque()
        self._read = self._unjudged = 0
        self._costs = {True: [60, 1], False: [30, 1]}
        """The choices and runs so far, by whether they were about timing."""
        self._unstudied: deque[Asked] = deque(maxlen=64)
        self._studied: dict[int, Asked] = {}
        self._aims: deque[tuple[Asked, Answers]] = deque(maxlen=2_000)
        self._unslowed: Asked = []
        self._enumerated: set[int] = set()
        self._can_stall = False
        self._has_play_paid = False
        """Until it has, the movie may be one that takes no input."""
        self._turn_to_time: bool | None = None

    def plan(self, number: int) -> Plan | None:
        # Only runs well before this one count, so that workers need not wait for each other.
        horizon = max(min(number, 1), number - min(64, 2 + number // 12))
        while self._read < horizon:
            if not self._unread:
                return None
            self._absorb(self._unread.popleft())
        spot = None
        if not number:
            plan = self._timing.plan(0)
        elif self._corpus:
            plan = Plan(number, self._corpus.popleft(), Sampling.USUAL, Route(is_kept=True))
        elif self._can_stall:
            # A retry that piles up shows only if the retries stall too, which is seldom drawn.
            self._can_stall, plan = False, self._played_on(Plan(number, {}, Sampling.STALLED))
        elif self._plays and not self._is_timings_turn(number):
            # Or a gap in one corner of a game would leave the whole campaign unjudged.
            is_wary = 3 * self._unjudged > self._read
            spot = self._spots.next(self._known, self._read, shuns_mishaps=is_wary)
            plan = self._played_from(spot, number)
        else:
            plan = self._slowed(number) or self._aimed(number) or self._retimed(number)
        if plan is None:
            return None
        self._turn_to_time = None
        route = (plan.route or Route())._replace(
            known=self._known,
            cleared=self._cleared,
            reported=self._reported,
            odds=self._doors.odds(),
            may_leave=self._may_leave,
        )
        self._origins[number] = spot, route
        answers = plan.answers if self._may_leave or not number else _staying(plan.answers)
        return plan._replace(answers=answers, route=route)

    def learn(self, trial: Trial) -> None:
        self._unread.append(trial)
        is_enumerated = not trial.number or trial.number in self._enumerated
        self._timing.learn(trial if is_enumerated else trial._replace(sampling=Sampling.MIXED))

    def finish(self) -> None:
        """The search is over, and the corpus should have its last runs too."""
        while self._unread:
            self._absorb(self._unread.popleft())

    def _is_timings_turn(self, number: int) -> bool:
        """It is drawn once, though a plan may have to be asked for again."""
        if self._turn_to_time is None:
            timing, playing = (spent / runs for spent, runs in self._costs.values())
            share = self._costs[True][0] / sum(spent for spent, _ in self._costs.values())
            # One long run can take timing far past its share, and then it waits.
            odds = TIMING_SHARE / timing * (TIMING_SHARE / share) ** 2, (1 - TIMING_SHARE) / playing
            is_idle = not self._has_play_paid and number > 4 and number % 4 != 2
            self._turn_to_time = is_idle or self._random.random() * sum(odds) < odds[0]
        return self._turn_to_time

    def _patience(self) -> int:
        """Long stretches must wait until the short ones have had their chance."""
        doublings, most = 0, min(MOST_DOUBLINGS, 1 + (self._read // 6).bit_length())
        while doublings < most and self._random.random() < 0.5:
            doublings += 1
        return PATIENCE << doublings

    def _played_from(self, spot: Spot, number: int) -> Plan:
        answers = {key: answer for _, key, answer in spot.prefix.departures}
        is_new_game = not spot.prefix.length and self._random.random() < 0.5
        sampling = Sampling.SEED if is_new_game else Sampling.USUAL
        if self._spots.is_siege:
            siege = Siege(spot.screen, SHORTEST_SIEGE * (1 + int(spot.uses) // STINT))
            return Plan(number, answers, sampling, Route(spot.prefix, PATIENCE, siege=siege))
        menu = None if spot.menu is None else (spot.menu[1], spot.tries)
        patience = PATIENCE if menu else self._patience()
        return Plan(number, answers, sampling, Route(spot.prefix, patience, menu=menu))

    def _slowed(self, number: int) -> Plan | None:
        """The latest play that got somewhere, on the slowest line: little has arrived by then."""
        if number % 3 == 1 or not self._unslowed:
            return None
        asked, self._unslowed = self._unslowed, []
        slowest = {it.key: SLOWEST for it, _ in asked if it.kind == "bandwidth"}
        return Plan(number, answers_of(asked) | slowest, Sampling.USUAL) if slowest else None

    def _aimed(self, number: int) -> Plan | None:
        """By the run's number, and not by a draw, since `_retimed` may be asked again."""
        if number % 3 != 1:
            return None
        if self._unstudied and (not self._aims or number % 8 == 0):
            asked = self._studied[number] = self._unstudied.pop()
            return Plan(number, answers_of(asked), Sampling.USUAL, Route(studies=True))
        if not self._aims:
            return None
        asked, changes = self._aims.popleft()
        answers = answers_of(asked) | changes
        return self._played_on(Plan(number, answers, Sampling.USUAL, Route(shared(asked, answers))))

    def _retimed(self, number: int) -> Plan | None:
        plan = self._timing.plan(number)
        if plan is not None and plan.sampling is Sampling.USUAL:
            self._enumerated.add(number)
        return plan and self._played_on(plan)

    def _played_on(self, plan: Plan) -> Plan:
        """At another timing the old moves may miss, so the player does not leave after them."""
        patience = max(self._patience(), 2 * PATIENCE)
        route = (plan.route or Route())._replace(patience=patience, is_about_timing=True)
        return plan._replace(answers=_staying(plan.answers), route=route)

    def _absorb(self, trial: Trial) -> None:
        self._read += 1
        self._unjudged += bool(trial.gaps)
        origin, route = self._origins.pop(trial.number)
        progress, asked = trial.progress, trial.asked
        assert progress is not None
        if not trial.number:
            self._can_stall = any(stalling(it) != it.usual for it, _ in asked)
        self._doors.add(progress.doors)
        length, ending = progress.length, progress.ending
        for signature in filter(None, (trial.signature, *trial.others)):
            self._reported |= {(signature, is_retimed(asked))}
        if trial.gaps:
            self._doubted.add(ending)
        if (ending in self._cleared) == (ending in self._doubted) and not trial.signature:
            self._cleared ^= {ending}
        if trial.number and not route.is_kept:
            costs = self._costs[origin is None]
            costs[:] = costs[0] + max(length - route.prefix.length, 0) + PATIENCE, costs[1] + 1
        studied = self._studied.pop(trial.number, [])
        self._aims.extend((studied, it) for it in progress.swaps)
        news = [new for it in progress.discoveries if (new := it.beyond(self._known)).found]
        if news:
            self._known = self._known.union(*(it.found for it in news))
            self._sieges.learn(progress.prospects, self._known)
        if origin is not None:
            self._sieges.count(progress.turns, route.siege)
            self._spots.review(origin, length, news, is_mishap=bool(trial.gaps or trial.signature))
            self._spots.review_menu(origin, asked, progress)
            self._spots.add_openings(origin, asked, progress, self._known)
        self._spots.add_menus(origin, asked, progress)
        if not news:
            return
        is_play = route.is_kept or origin is not None or not trial.number
        self._spots.add(asked, length, news, is_play=is_play)
        if not route.is_kept:
            self._keep(_leaving(asked, news[-1].position))
        if trial.signature is None and any(it.origin is not None for it, _ in asked):
            self._unstudied.append(asked)
        if origin is not None:
            self._has_play_paid, self._unslowed = True, _leaving(asked, news[-1].position)


def _staying(answers: Answers) -> Answers:
    return {key: it for key, it in answers.items() if it != LEAVE}


def _leaving(asked: Asked, position: int) -> Asked:
    """The same run, cut short at the first turn from there."""
    for index, (choice, _) in enumerate(asked[position:], position):
        if choice.kind == MOVE:
            return [*asked[:index], (choice, LEAVE)]
    return asked


def shared(asked: Asked, answers: Answers) -> Prefix:
    """How far a run with these answers is the same as that one."""
    for position, (choice, answer) in enumerate(asked):
        if answers.get(choice.key, choice.usual) != answer or (answer == LEAVE):
            return prefix_of(asked, position)
    return Prefix()
