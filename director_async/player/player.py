"""Running a scenario inside a trio run."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVarTuple

import trio

from director_async.engine.handlers.dispatch import call_check
from director_async.engine.kernel.choices import Chooser
from director_async.engine.kernel.clock import virtual_clock
from director_async.engine.kernel.ending import Reason
from director_async.engine.kernel.lazy import on_first_use
from director_async.engine.kernel.trace import Sink, Trace
from director_async.engine.loop import account
from director_async.engine.loop.drivers import Drivers
from director_async.engine.loop.windows import Windows
from director_async.engine.loop.wiring import LEAST_KEPT, Host, MakeClock, RunParts
from director_async.engine.score.sprites import Stage
from director_async.engine.sources.network import Network
from director_async.engine.sources.sound import Audio
from director_async.engine.window import Window
from director_async.model.errors import NotSupported, ScenarioError
from director_async.model.inputs import Input
from director_async.model.played import Played, Review
from director_async.model.scenario import Scenario
from director_async.model.schedule import Schedule
from director_async.model.times import check_count, check_number, microseconds
from director_async.model.verdicts import Verdict, judge

from .choosing import Noting, Replayer
from .clocks.real import RealClock
from .clocks.world import WorldClock
from .outside import Outside
from .recording.file import Recording
from .recording.happenings import End, Post, UserInput, to_literal
from .recording.recorder import Recorder
from .recording.replay import Prelude, Replay
from .state import PlayerState, Publisher
from .stepping import Hold, StepBy, Stepping, StepPoint, check_step

Args = TypeVarTuple("Args")

SLOWEST, FASTEST = 0.001, 1000


@dataclass(frozen=True)
class Result:
    messages: list[str]
    globals: dict[str, Any]
    trace: Trace = field(repr=False)
    ended: str
    """Why playback stopped: "last frame", "seconds", "frames", "halt", "quit" or "stopped"."""
    now: float
    frames: int
    """How many frames the stage entered."""
    alerts: list[Exception]
    """The errors that an alertHook suppressed."""
    gaps: tuple[NotSupported, ...] = ()
    """What leaves the run unjudged, though it played to its end."""

    @property
    def verdict(self) -> Verdict:
        return judge(self.alerts, self.gaps).verdict


class Player:
    """Plays a scenario once.

    `frames` ends playback when the stage has played that many. `sink` is called with each record
    as it is made. `keep` bounds `trace` to its latest rows: by default all are kept in virtual
    time and 100,000 in real time, and 0 turns it off. `record` fills `recording` as the run goes.
    `replay` plays a recording or a schedule again: whole, or as fast as it can up to `until`
    milliseconds, from where it goes on live.

    `post_input`, `post`, `stop`, `hold`, `release` and `speed` may be used from any task or thread.
    Before playback they wait for it to begin, and after it they do nothing.
    """

    def __init__(
        self,
        scenario: Scenario,
        *,
        realtime: bool = False,
        frames: int | None = None,
        sink: Sink | None = None,
        keep: int | None = None,
        chooser: Chooser | None = None,
        stage: Stage | None = None,
        audio: Audio | None = None,
        network: Network | None = None,
        record: bool = False,
        replay: Recording | Schedule | None = None,
        until: float | None = None,
        speed: float = 1,
    ) -> None:
        if not isinstance(scenario, Scenario):
            raise ScenarioError(f"expected a Scenario, not a {type(scenario).__name__}")
        if frames is not None:
            check_count(frames, "frames")
        if not realtime and network and network.needs_realtime:
            raise ScenarioError(f"{type(network).__name__} needs real time: add realtime=True")
        self.realtime = realtime
        self.trace = Trace(LEAST_KEPT if keep is None and realtime else keep)
        self.after_frame: Callable[[], Awaitable[object]] | None = None
        """Awaited each time the stage has entered a frame. Set it before playback begins."""
        self.recording: Recording | None = None
        self._outside = Outside()
        if record or replay is not None or until is not None:
            _check_replay(replay, until, chooser, is_live=bool(realtime or network or frames))
            anew = Recording()
            if replay is not None:
                scenario, frames, chooser = _recall(replay, until, scenario, frames, anew)
            anew.seconds, anew.frames, anew.run_mode = scenario.seconds, frames, scenario.run_mode
            chooser = chooser and Noting(chooser, anew.choices)
            self.recording = anew if record else None
            self._outside = _tap(replay, until, anew, realtime=realtime)
        self.scenario = scenario
        self._speed: float = 1
        if speed != 1:
            self.speed = speed
        sink, network = self._outside.tap(sink, network)
        self._host = Host(stage or Stage(), audio or Audio(), network, sink)
        self._chooser = chooser
        self._frames = frames
        self._publisher: Publisher | None = None
        self._has_begun = False

    @property
    def playing(self) -> bool:
        """Playback has begun, and nothing has told it to end."""
        return self._has_begun and self._run.ending.reason is None

    @property
    def has_begun(self) -> bool:
        return self._has_begun

    @property
    def is_downloading(self) -> bool:
        windows = self._windows.playing.values() if self._has_begun else ()
        return any(it.made("requests") and it.net.pending for it in windows)

    @property
    def window(self) -> Window:
        """The stage's window. Outside a handler, use it only in the player's own thread."""
        if not self._has_begun:
            raise RuntimeError("the player has no window until playback has begun")
        return self._windows.stage.window

    @cached_property
    def stepping(self) -> Stepping:
        """For `Stepper`. Until it is first used, it costs nothing."""
        stepping = Stepping(self._outside, self._watch_frames)
        if self._has_begun:
            stepping.open(self._run, self.window)
        if self._outside.is_closed:
            stepping.close()
        return stepping

    @property
    def stopped_at(self) -> StepPoint | None:
        """Where the last step ended, until playback goes on."""
        return self.stepping.point

    @property
    def held(self) -> bool:
        return self.stepping.is_held

    @property
    def replaying(self) -> bool:
        """It follows `replay`, and has not gone on live."""
        return self._outside.is_replaying and not self._outside.is_closed

    @property
    def speed(self) -> float:
        """Movie seconds for each second of real time."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not self.realtime:
            raise ScenarioError("only real time has a speed: add realtime=True")
        if not isinstance(speed, int | float) or not SLOWEST <= speed <= FASTEST:
            raise ScenarioError(
                f"the speed must be from {SLOWEST} to {FASTEST}, not {speed!r:.40}."
                " To stand still, use hold()"
            )
        self._speed = speed
        self._outside.order(self._apply_speed)

    def _apply_speed(self) -> None:
        if not self._outside.is_replaying:
            self._run.clock.tasks.change_speed(self._speed)

    @cached_property
    def state(self) -> PlayerState:
        """Values for other tasks to await. Until it is first used, it costs nothing."""
        state = PlayerState()
        if self._has_begun:
            publisher = self._publish(state)
            if self._run.ending.frames_entered:
                publisher.show_frame()
            if self._outside.is_closed:
                state.ended.value = self.window.ended
        return state

    @cached_property
    def played(self) -> Played:
        """Once playback is over, however it ended: how far it got, and what was left."""
        review = self._review
        return account.played(self._run, self._windows, review)

    @property
    def gaps(self) -> tuple[NotSupported, ...]:
        """`played.gaps`, without the cost of the rest."""
        return self._review.gaps

    @property
    def alerts(self) -> list[Exception]:
        """The errors that an alertHook has suppressed."""
        return list(self._run.alerts.suppressed) if self._has_begun else []

    @on_first_use
    def _review(self) -> Review:
        if not self._outside.is_closed:
            raise RuntimeError("playback is not over")
        return account.review(self._run, self._windows)

    def post_input(self, given: Input) -> None:
        """Queue an input, `given.at` from now."""
        if not isinstance(given, Input):
            raise TypeError(f"expected an input such as Click(x, y), not {given!r:.80}")
        note = self.recording and UserInput.of(given)
        self._outside.put(lambda: self.window.post_input(given), note)

    def post(self, handler: Callable[[Window, *Args], object] | str, *args: *Args) -> None:
        """Call `handler(win, *args)` in a waiting window. A name is a movie script's handler."""
        if not isinstance(handler, str) and not callable(handler):
            raise TypeError(f"expected a function or a handler's name, not {handler!r:.80}")
        note = None
        if self.recording is not None:
            if not isinstance(handler, str):
                raise TypeError("a recording cannot keep a function: post a handler's name")
            note = Post(handler, [to_literal(value) for value in args])

        def post() -> None:
            # Or it would pass for a callback of whichever script happens to be running.
            with self._run.stack.set_aside():
                self.window.post(handler, *args)

        self._outside.put(post, note)

    def stop_choosing(self) -> None:
        """While it plays: the chooser is asked no more, and every choice has its usual answer."""
        self._run.choices.chooser = None

    def stop(self) -> None:
        """End playback, with the usual shutdown events."""
        self._outside.put(lambda: self._run.guard.stop(Reason.STOPPED), End())
        self.stepping.let_go()

    def hold(self) -> Hold:
        """Stand still until `release()`, or the end of `with player.hold():`.

        The movie notices nothing. A handler that takes the hold may go on to await anything.
        """
        return self.stepping.hold()

    def release(self) -> None:
        """End every hold but a handler's `with` block, and play on from a step."""
        self.stepping.release_all()

    async def step(self, by: StepBy = "frame") -> bool:
        """From another trio task: release, and hold again at the next such point.

        Returns whether playback goes on.
        """
        check_step(by)
        return await self.stepping.step(by)

    async def run(self) -> Result:
        if self._has_begun:
            raise RuntimeError("a Player plays once: make another from the same scenario")
        run, was_cut_short = self._assemble(), True
        try:
            with run.clock.running():
                await run.turns.run(self._begin)
            was_cut_short = False
        finally:
            self._outside.close(was_cut_short=was_cut_short)
            if "stepping" in vars(self):
                self.stepping.close()
            if self._publisher is not None:
                self.state.ended.value = self.window.ended
        if run.ending.failure is not None:
            raise run.ending.failure
        result = Result(
            messages=list(run.messages),
            globals=run.globals,
            trace=self.trace,
            ended=str(self.window.ended),
            now=run.clock.now / 1000,
            frames=run.ending.frames_entered,
            alerts=(alerts := self.alerts),
            gaps=judge(alerts, self.gaps).gaps if alerts else self.gaps,
        )
        if self.scenario.check is not None and not result.gaps:
            try:
                call_check(self.scenario.check, result, "check")
            except Exception as error:
                run.stack.annotate(error)
                raise
        self._let_go()
        return result

    def _let_go(self) -> None:
        """The engine's parts refer to each other, so what they hold waits for a slow collection."""
        self._chooser = None
        self._run.close()
        for parts in self._windows.playing.values():
            parts.log.close()

    def _assemble(self) -> RunParts:
        outside, host = self._outside, self._host
        make_clock: MakeClock
        if isinstance(outside, Recorder) or self.realtime:
            kind = outside.choose_clock() if isinstance(outside, Recorder) else RealClock
            make_clock, is_real = partial(kind, outside, host.stage.poll), kind.real
        else:
            make_clock, is_real = virtual_clock(), False
        run = self._run = RunParts(
            self.scenario, host, make_clock, self._chooser, self.trace, self._frames, is_real
        )
        windows = self._windows = Windows(run, Window)
        run.turns.drive = Drivers(windows, run.turns, run.stack, run.guard, run.ending).drive
        run.guard.last_heard = partial(account.last_heard, run, windows)
        if isinstance(run.clock, WorldClock):
            run.clock.pacing = windows.stage.pacing
        if "state" in vars(self):
            self._publish(self.state)
        if self.after_frame or isinstance(outside, Recorder):
            self._watch_frames()
        self._has_begun = True
        outside.open(run, windows)
        if "stepping" in vars(self):
            self.stepping.open(run, self.window)
        if isinstance(outside, Replay):
            outside.on_live = self._went_live
        if isinstance(outside, Replay) or (isinstance(outside, Recorder) and not is_real):
            self.stepping.watch_handlers()
        return run

    def _went_live(self) -> None:
        self._apply_speed()
        self.stepping.stop_here("live")

    def _watch_frames(self) -> None:
        self._windows.stage.lifecycle.after_entry = self._frame_entered

    def _begin(self) -> None:
        try:
            if self.scenario.inputs:
                self._windows.user.begin(self.scenario.inputs)
        except Exception as error:
            self._run.stack.fail(error)
        self._outside.begin(self._run.clock.tasks.holds)

    def _publish(self, state: PlayerState) -> Publisher:
        self._watch_frames()
        self._publisher = Publisher(state, self._windows)
        return self._publisher

    async def _frame_entered(self) -> None:
        clock = self._run.clock
        with clock.holding():
            if self._publisher is not None and self._publisher.show_frame():
                # Trio may resume this task before those that have just woken, but not twice.
                await trio.lowlevel.cancel_shielded_checkpoint()
                await trio.lowlevel.cancel_shielded_checkpoint()
            if self.after_frame is not None and self.playing and not self._outside.is_catching_up:
                await self.after_frame()
            if self.playing:
                await self.stepping.lend_frame()
            if clock.tasks.is_owed_a_turn:  # The recorded host let tasks run here.
                await trio.lowlevel.cancel_shielded_checkpoint()
        await self.stepping.frame_entered()


def _check_replay(replay: object, until: object, chooser: object, *, is_live: bool) -> None:
    if not isinstance(replay, Recording | Schedule | None):
        raise ScenarioError(f"`replay` takes a Recording or a Schedule, not {replay!r:.80}")
    if until is not None:
        check_number(until, "`until`")
        if replay is None:
            raise ScenarioError("`until` is where a replay goes on live: give `replay` too")
    if replay is not None and chooser is not None:
        raise ScenarioError("a replay takes its choices from its file")
    if isinstance(replay, Recording) and until is None and is_live:
        raise ScenarioError(
            "a replay takes its times, network and length from its file: give `until` to go on"
        )


def _recall(
    replay: Recording | Schedule,
    until: float | None,
    scenario: Scenario,
    frames: int | None,
    anew: Recording,
) -> tuple[Scenario, int | None, Chooser | None]:
    """As it was played then. One that goes on live may be given another length."""
    seconds = None if until is None else scenario.seconds
    schedule = replay if isinstance(replay, Schedule) else replay.schedule
    if schedule is not None:
        scenario = schedule.apply(scenario)
        anew.schedule = schedule.replace(choices=(), options={}, detectors=())
    if isinstance(replay, Schedule):
        return scenario, frames or replay.frames, Replayer(replay)
    scenario = scenario.saved_in(replay.run_mode)
    seconds = replay.seconds if seconds is None else seconds
    scenario = scenario.replace(seconds=seconds, rules=replay.rules_then(scenario.rules))
    chooser = Replayer(Schedule(choices=tuple(replay.choices))) if replay.choices else None
    return scenario, frames or replay.frames, chooser


def _tap(
    replay: Recording | Schedule | None, until: float | None, anew: Recording, *, realtime: bool
) -> Recorder:
    moment = None if until is None else microseconds(until)
    if isinstance(replay, Recording):
        return Replay(replay, anew, moment, realtime=realtime)
    if moment is None:
        return Recorder(anew, realtime=realtime)
    return Prelude(anew, moment, realtime=realtime)


def check_player(given: object) -> None:
    if not isinstance(given, Player):
        raise TypeError(f"expected Player(scenario), not a {type(given).__name__}")
