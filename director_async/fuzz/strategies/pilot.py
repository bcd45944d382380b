"""One run of a movie: it follows its plan, plays on from there, and notes what is new."""

import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from director_async import Choice, Player
from director_async.lingo.review.coverage import Coverage, made_up, prompted, shorten_review
from director_async.lingo.review.listening import asks_for_pointer
from director_async.lingo.review.prospects import prospects
from director_async.lingo.vm.frame import Routine
from director_async.model.moves import LEAVE, MOVE, TURN, WAIT, turn_named

from ..runs.picking import Pick, following
from .doors import DoorLog, Screen, screen_of
from .hands import Hands
from .outline import Outline
from .plans import Discovery, Plan, Progress, Route
from .tactics import Dice

LAST_TURN = 600_000_000 // TURN
"""No run is played for more than ten minutes."""
AFTER_A_HANDLER = 50
"""Choices for which it stays on: what a new handler sets up may take a while to move."""
HIGHEST = {"global": 32, "calls": 6}
REPEATS = 8
"""So many more calls of a handler, on input, count as one."""
LONGEST_REST = 50_000_000 // TURN
"""A minute after the last move, the run would end."""
LONGEST_WAIT = 2_000
"""For downloads, at a timing that is being tried. It is in choices, so that a movie which asks
again and again is left sooner."""


class Pilot:
    """The chooser. Up to the end of its plan's prefix, nothing that it does depends on the plan's
    other parts, so a copy that is made there can be given another plan.
    """

    player: Player
    at_branch: Callable[[], None] | None = None
    """Called at the end of the prefix. It may `follow` another plan."""

    def __init__(self, seed: int, sampler: Callable[[Plan], Pick | None]) -> None:
        self._seed, self._sampler = seed, sampler
        self.coverage = Coverage()
        self._discoveries: list[Discovery] = []
        self._openings: dict[int, int] = {}
        self._milestones: set[int] = set()
        self._counts: dict[tuple[str, str], int] = {}
        self._frames: set[tuple[str, int]] = set()
        self._outline: Outline | None = None
        self._position = -1
        self._stays_until = 0
        self._last_move = 0

    def follow(self, plan: Plan) -> None:
        self.plan, self.route = plan, plan.route or Route()
        self._given = following(plan.answers)
        self._open = following(plan.answers, self._sampler(plan))
        self._hands: Hands | None = None
        self._door_log = DoorLog()
        self._live: dict[Screen, set[Routine]] = defaultdict(set)
        self._last_news: int | None = None
        self._plays_from = 1 + max(
            (turn_named(it[1]) for it, move in plan.answers.items() if it[0] == MOVE and move),
            default=-1,
        )

    def __call__(self, choice: Choice) -> int:
        self._position += 1
        while self._position == self.route.prefix.length > 0:
            self.coverage.news(self.player)  # The run that it comes from has told of these.
            self._scores()
            if self.at_branch is None:
                break
            self.coverage.mentions()  # What is worked out here, no copy has to.
            self.outline()
            self.at_branch()
        if self._position < self.route.prefix.length:
            answer = self._given(choice)
        else:
            answer = self._move(choice) if choice.kind == MOVE else self._open(choice)
        if choice.kind == MOVE:
            self._frames.add(self._frame())
            self._last_move = turn_named(choice.subject) if answer else self._last_move
        return answer

    def outline(self) -> Outline:
        self._outline = self._outline.catch_up() if self._outline else Outline(self.player.trace)
        return self._outline

    def finish(self) -> Progress:
        self._position += 1
        self._look()
        ending, log = self._ending() if self.player.has_begun else 0, self._door_log
        code_if_new = partial(self.coverage.code_if_new, known=self.route.known)
        has_prospects = self._discoveries and self._live
        return Progress(
            discoveries=self._discoveries,
            length=self._position,
            swaps=[],
            ending=ending,
            openings=self._openings,
            doors=log.doors,
            turns=log.turns,
            menus=log.menus,
            prospects=prospects(self.player.window, self._live, code_if_new)
            if has_prospects
            else {},
        )

    def _move(self, choice: Choice) -> int:
        turn, route = turn_named(choice.subject), self.route
        is_moving_on = self._look() or self._frame() not in self._frames
        if is_moving_on or self._last_news is None or turn < self._plays_from:
            self._last_news = turn
        if turn < self._plays_from or not route.patience:
            return self._open(choice)
        if route.is_about_timing and self._position < LONGEST_WAIT and self.player.is_downloading:
            self._last_news = max(self._last_news, turn - route.patience // 2)
        is_waiting = turn - self._last_news < route.patience or self._position < self._stays_until
        if route.siege and route.siege.screen == self._door_log.screen:
            is_waiting |= self._door_log.turns.total() <= route.siege.turns
        if not is_waiting or turn >= LAST_TURN:
            if not route.may_leave:
                return 0
            is_known = not (self._discoveries or route.is_about_timing)
            is_cleared = is_known and self._ending() in route.cleared
            shorten_review(self.player.window, ends_as_before=is_cleared)
            return LEAVE
        if self._hands is None:
            random = Dice(f"{self._seed} {self.plan.number} hands")
            self._hands = Hands(random, self.coverage, route)
        move = self._hands.move(self.player.window)
        if (button := self._hands.pressed) is not None:
            is_menu = asks_for_pointer(self.player.window, button[1])
            self._door_log.press(self._position, button, is_menu=is_menu)
        for code in self._hands.openings:
            self._openings.setdefault(code, self._position)
        if move is not None:
            return move.number
        return WAIT if turn - self._last_move >= LONGEST_REST else 0

    def _frame(self) -> tuple[str, int]:
        win = self.player.window
        return win.movie.definition.name, win.frame

    def _scores(self) -> list[tuple[str, str, int]]:
        """Counts that have just gone up. The tenth pair found takes no new branch, but wins."""
        if not self.player.has_begun:
            return []
        win, before = self.player.window, self._counts
        self._counts = {("global", name): it for name, it in win.globals.items() if type(it) is int}
        self._counts |= {("calls", name): times // REPEATS for name, times in prompted(win)}
        return [
            (*what, count)
            for what, count in self._counts.items()
            if 0 < count <= HIGHEST[what[0]] and 0 < count - before.get(what, count) <= 2
        ]

    def _ending(self) -> int:
        return _code((*self._frame(), *made_up(self.player.window)))

    def _look(self) -> bool:
        """Whether the run is getting anywhere."""
        if not self.player.has_begun:
            return False
        branches, known = self.coverage.news(self.player), self.route.known
        found = {code: it for code, it in branches.items() if code not in known}
        win = self.player.window
        for code in map(_code, [screen := screen_of(win), *self._scores()]):
            if code not in known and code not in self._milestones:
                self._milestones.add(code)
                found[code] = ("", 0)
        called = self.coverage.called_lately(win)
        if called and screen == self._door_log.screen:  # Or some were called on the last one.
            self._live[screen].update(called)
        self._door_log.look(self._position, screen, has_news=bool(found))
        if found:
            self._discoveries.append(Discovery(self._position, found, screen))
            if self._discoveries[-1].handlers:
                self._stays_until = self._position + AFTER_A_HANDLER
        return bool(found or (branches and self.route.is_about_timing))


def _code(place: tuple[str | int, ...]) -> int:
    return -zlib.crc32(ascii(place).encode())
