"""A finished run, and the ways of playing it again that show whether it did harm."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from director_async import MovieHooks, NotSupported, Place, Player, Window
from director_async.model.moves import LEAVE
from director_async.model.verdicts import Detected, Judgement

from ..blame import Sighting, signature
from ..inputs import is_retimed, role_of
from ..judging import play_and_judge
from ..picking import following
from ..supervision import Asked
from .timers import watch_timers

SETTLING = 5_000
"""Milliseconds at the movie's own pace, before and after the leaps."""
LEAP = 90_001
LEAPS = 40
BETWEEN_LEAPS = 100
_NOTED = frozenset(
    {
        "early",
        "netAbort",
        "netDone",
        "netRead",
        "netRequest",
        "timeoutForget",
        "timeoutSet",
        "windowEnd",
    }
)


@dataclass(frozen=True)
class Case:
    player: Player
    departures: Asked
    frames: int | None
    is_judged: bool
    """It met no error and no gap, either of which may be why a script never went on."""
    reported: Container[Sighting] = ()
    """These are not worth playing on for."""
    is_variant: bool = False
    """Of a run that has shown its harm, so the dearest checks are left out."""
    doubts: list[NotSupported] = field(default_factory=list)
    """The gaps that kept a suspicion from being settled."""

    def leave_open(self, kind: str, judgement: Judgement) -> None:
        for gap in judgement.gaps:
            doubt = NotSupported(f"suspected of `{kind}`, but playing on met a gap: {gap}")
            doubt.advice = gap.advice
            self.doubts.append(doubt)

    def is_news(self, kind: str, places: tuple[Place, ...]) -> bool:
        """A race is news again at the usual timing, where it proves to be none."""
        it = signature(Detected("", kind, places))
        known = (it, False), (it, is_retimed(self.departures))
        return not places or not any(each in self.reported for each in known)

    @property
    def is_cut_off(self) -> bool:
        """The movie itself would have gone on."""
        return self.player.window.ended in ("seconds", "frames", "stopped")

    @cached_property
    def rows(self) -> list[tuple[Any, ...]]:
        return noted_rows(self.player)

    async def at_usual_timing(self) -> Player:
        """With the same inputs."""
        inputs = {
            it.key: answer for it, answer in self.departures if role_of(it, answer) == "input"
        }
        scenario = self.player.scenario.replace(check=None)
        player = Player(
            scenario, frames=self.frames, chooser=SimpleNamespace(choose=following(inputs))
        )
        watch_timers(player)
        await play_and_judge(player)
        return player

    async def played_on(
        self,
        goes_on: Callable[[Window, int], bool],
        leaps: int = LEAPS,
        watch: Callable[[Player], None] = watch_timers,
    ) -> tuple[Player, Judgement]:
        """The same run, and then an hour or more with no new input, to see what would yet come.

        Most of that time passes in leaps, as on a machine that keeps falling asleep: all that was
        due arrives, clocks move, and few frames are played. `goes_on` is asked before each leap and
        at the end, with the number of leaps so far.
        """
        end = self.player.window.time
        longest = end + 4 * SETTLING + (leaps + 1) * 2 * LEAP
        scenario = self.player.scenario.replace(seconds=longest / 1000, check=None, invariant=None)
        answers = {it.key: answer for it, answer in self.departures if answer != LEAVE}
        player = Player(scenario, chooser=SimpleNamespace(choose=following(answers)))

        async def leap(win: Window, done: int) -> None:
            if not goes_on(win, done) or done == leaps:
                player.stop()
                return
            await win.busy(LEAP)
            win.post(leap, done + 1, after=BETWEEN_LEAPS if done + 1 < leaps else SETTLING)

        waiting = [leap]

        async def begin() -> None:
            win = player.window
            if win.time > end:
                player.stop_choosing()  # Naming each tie among thousands of timers is slow.
            if waiting:
                win.post(waiting.pop(), 0, after=max(0, end - win.time) + SETTLING)

        player.after_frame = begin
        watch(player)
        return player, (await play_and_judge(player))[1]


def hooks_of(win: Window) -> MovieHooks:
    return win.movie.definition.hooks


def noted_rows(player: Player) -> list[tuple[Any, ...]]:
    """The event, time, window, name, id and detail of each record about downloads and timeouts."""
    rows = player.trace.select(_NOTED, "event", "time", "place", "name", "target", "detail")
    return [(it[0], it[1] / 1000, it[2][0], *it[3:]) for it in rows]
