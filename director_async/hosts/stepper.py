"""Playing a frame at a time, from a loop of the host's own."""

from __future__ import annotations

import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Any

import trio
import trio.testing

from ..engine.clock import lend_clock
from ..engine.player import Player, Result
from ..model.times import check_number
from .guest import start_guest


class Stepper:
    """`with Stepper(player) as stepper:`, then `while stepper.step():`.

    The player runs only inside `step`, on the calling thread. A thread has room for one trio run,
    so if it has one already (a trio program, or another Stepper), a helper thread runs the player
    while `step` waits for it.
    """

    def __init__(self, player: Player) -> None:
        self.player = player
        self.result: Result | None = None
        """Set when playback has ended without an error."""
        self._ticks: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._helper: ThreadPoolExecutor | None = None
        self._on_interrupt: Any = None
        self._outcome: Any = None
        self._next_step: trio.Event | None = None
        self._hosts_after_frame = player.after_frame
        self._is_open = self._has_begun = self._is_stepping = self._is_late = False

    def __enter__(self) -> Stepper:
        if self._is_open or self._has_begun:
            raise RuntimeError("a Stepper plays once: make another, with a new Player")
        self._is_open = True
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_open = False
        try:
            if self._has_begun and self._outcome is None:
                self._perform(self._stop)
        finally:
            if self._helper is not None:
                self._helper.shutdown()

    def step(self, within: float | None = None) -> bool:
        """Play until the stage has entered its next frame. Returns whether playback goes on.

        A movie that is paused enters no frame. Give `within` to get control back after that many
        milliseconds, so as to feed it input.
        """
        if within is not None:
            check_number(within, "`within`")
        if not self._is_open:
            raise RuntimeError("step() works only inside `with Stepper(player) as stepper:`")
        if self._is_stepping:
            raise RuntimeError("step() was called while a step is under way")
        if not self._has_begun and trio.lowlevel.in_trio_run():
            self._helper = ThreadPoolExecutor(1, "director-async Stepper")
        if self._outcome is None:
            self._perform(partial(self._step, within))
        return self._outcome is None

    def _perform(self, work: Callable[[], None]) -> None:
        self._is_stepping = True
        try:
            work() if self._helper is None else self._helper.submit(work).result()
        except KeyboardInterrupt:
            self.player.stop()  # A helper thread would play on.
            raise
        finally:
            self._is_stepping = False
        if self._outcome is not None:
            self.result = self._outcome.unwrap()

    def _step(self, within: float | None) -> None:
        if not self._has_begun:
            self._begin()
        if self._next_step is not None:
            self._next_step.set()
        self._next_step, self._is_late = None, False
        alarm = trio.CancelScope()
        if within is not None and self.player.playing:
            self.player.window.spawn(self._sound_alarm, alarm, within)
        self._run_until(self._step_is_over)
        alarm.cancel()

    def _step_is_over(self) -> bool:
        return self.player.playing and (self._next_step is not None or self._is_late)

    async def _sound_alarm(self, alarm: trio.CancelScope, within: float) -> None:
        with alarm:
            await trio.sleep(within / 1000)
            self._is_late = True

    def _begin(self) -> None:
        is_running = False

        async def play() -> Result:
            nonlocal is_running
            is_running = True
            return await (
                self.player.run() if clock is None else lend_clock(clock, self.player.run)
            )

        self.player.after_frame, self._has_begun = self._hold, True
        clock = None if self.player.realtime else trio.testing.MockClock(autojump_threshold=0)
        self._on_interrupt = start_guest(play, self._ticks.put, self._finish, clock)
        self._run_until(lambda: is_running)

    async def _hold(self) -> None:
        if self._hosts_after_frame is not None:
            await self._hosts_after_frame()
        self._next_step = trio.Event()
        await self._next_step.wait()

    def _stop(self) -> None:
        self.player.stop()
        if self._next_step is not None:
            self._next_step.set()
        self._run_until(lambda: False)

    def _finish(self, outcome: Any) -> None:
        self._outcome = outcome

    def _run_until(self, is_done: Callable[[], bool]) -> None:
        hosts_handler = self._on_interrupt and signal.signal(signal.SIGINT, self._on_interrupt)
        try:
            while self._outcome is None and not is_done():
                self._ticks.get()()
        finally:
            if self._on_interrupt:
                signal.signal(signal.SIGINT, hosts_handler)
