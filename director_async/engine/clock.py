"""Movie time: an integer count of microseconds that each player keeps for itself."""

import contextlib
import math
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

import trio
import trio.testing

from ..model.times import FOREVER

T = TypeVar("T")

_HALF_STEP = 0.5e-6
"""Seconds within which a trio deadline means the same instant as one of ours."""

_spare_clock = trio.lowlevel.RunVar[trio.testing.MockClock | None]("spare clock", default=None)


def run_virtual(main: Callable[[], Awaitable[T]]) -> T:
    """Like `trio.run`, under a clock that players run one after another in `main` may jump."""
    if trio.lowlevel.in_trio_run():
        raise RuntimeError("a trio run is already under way: use `await Player(scenario).run()`")
    clock = trio.testing.MockClock(autojump_threshold=0)
    return trio.run(lend_clock, clock, main, clock=clock)


async def lend_clock(clock: trio.testing.MockClock, main: Callable[[], Awaitable[T]]) -> T:
    _spare_clock.set(clock)
    return await main()


def virtual_clock() -> "Clock":
    """The fastest virtual time that the current trio run allows."""
    if (spare := _spare_clock.get()) is not None:
        return JumpingClock(spare)
    theirs = trio.lowlevel.current_clock()
    if isinstance(theirs, trio.testing.MockClock) and theirs.autojump_threshold < math.inf:
        return FollowingClock()
    return Clock()


class Clock:
    """Time apart from trio's. Nothing sleeps, and a handler's other awaits take none of it."""

    real = False
    stalled = 0
    """How much of `now` is work that took long in real time, and so is no progress."""

    def __init__(self) -> None:
        self.now = 0
        self.end = FOREVER
        self.waiting = False
        """Every window is waiting, and a new delivery must `wake` the clock."""
        self.guests: set[trio.lowlevel.Task] = set()
        """Tasks besides the engine's, which must get their turn before time moves on."""

    @contextlib.contextmanager
    def running(self, in_handler: Callable[[], bool]) -> Iterator[None]:
        yield

    def current(self) -> int:
        """The time for something that arrives from outside the loop."""
        return self.now

    def skip_to(self, time: int) -> bool:
        """Reach `time` without trio, if that would change nothing."""
        self.now = time
        return True

    def add(self, duration: int) -> None:
        """Let time pass inside a handler that does not await."""
        self.now += duration

    async def block_until(self, time: int) -> None:
        """Wait inside a handler."""
        self.now = time

    async def wait_until(self, time: int) -> None:
        """Wait between handlers, after `skip_to` has refused. `wake` cuts it short."""
        self.now = time

    def wake(self) -> None:
        pass

    async def checkpoint(self) -> None:
        """Let other tasks run, at no cost in movie time."""
        await trio.lowlevel.cancel_shielded_checkpoint()

    def sync(self) -> None:
        """A handler has called a primitive. Real time counts a stall here, and lets arrivals in."""

    def handler_ended(self) -> None:
        pass

    def polled(self, polls: int) -> None:
        """A handler has read the clock or a device `polls` times, and should see time pass."""
        self.add(min(1000, self.end - self.now))

    async def reach_end(self) -> None:
        """Return if the end comes while a handler is blocked in a trio await of its own."""
        await trio.sleep_forever()


class FollowingClock(Clock):
    """Time that keeps step with trio's, so that `trio.sleep` in a handler counts."""

    def __init__(self) -> None:
        super().__init__()
        self._trio_now = self._origin = trio.current_time()
        self._wait = trio.CancelScope()
        self.home = trio.lowlevel.current_task()

    @contextlib.contextmanager
    def running(self, in_handler: Callable[[], bool]) -> Iterator[None]:
        self._in_handler = in_handler
        watcher = _Watcher(self)
        trio.lowlevel.add_instrument(watcher)
        try:
            yield
        finally:
            trio.lowlevel.remove_instrument(watcher)

    def task_resumes(self) -> None:
        self._trio_now = trio.current_time()
        self.now = max(self.now, round((self._trio_now - self._origin) * 1e6))

    def task_yields(self) -> None:
        pass

    def skip_to(self, time: int) -> bool:
        return False

    def add(self, duration: int) -> None:
        self.now += duration
        self._origin -= duration / 1e6

    async def block_until(self, time: int) -> None:
        await trio.sleep_until(self._origin + time / 1e6)
        # Other tasks that are due at this instant go first, whatever order trio picks.
        while self.guests:
            await trio.testing.wait_all_tasks_blocked()
            gap = trio.lowlevel.current_statistics().seconds_to_next_deadline
            if gap >= _HALF_STEP:
                break
            await trio.sleep(max(gap, 0))

    async def wait_until(self, time: int) -> None:
        self.waiting = True
        try:
            with trio.CancelScope() as self._wait:
                await self.block_until(time)
        finally:
            self.waiting = False
        if self._wait.cancelled_caught:
            await self.block_until(self.now)

    def wake(self) -> None:
        self._wait.cancel()

    async def reach_end(self) -> None:
        # Just before the end, so that a handler that would wake exactly then does not.
        while self.now < self.end:
            ends = self._origin + self.end / 1e6 - _HALF_STEP * 0.9
            await trio.sleep_until(math.inf if self.end == FOREVER else ends)


class JumpingClock(FollowingClock):
    """In a run that we started, trio's clock is moved by hand: sleeping costs far more."""

    def __init__(self, mock: trio.testing.MockClock) -> None:
        super().__init__()
        self._mock = mock
        self._threads = trio.to_thread.current_default_thread_limiter()

    @contextlib.contextmanager
    def running(self, in_handler: Callable[[], bool]) -> Iterator[None]:
        _spare_clock.set(None)
        try:
            with super().running(in_handler):
                yield
        finally:
            self._mock.autojump_threshold = 0
            _spare_clock.set(self._mock)

    def task_yields(self) -> None:
        # A handler that waits for a thread looks idle to trio, which would jump to the end.
        threshold = math.inf if self._threads.borrowed_tokens and self._in_handler() else 0
        if threshold != self._mock.autojump_threshold:
            self._mock.autojump_threshold = threshold

    def skip_to(self, time: int) -> bool:
        if self.guests:
            return False
        self.now = time
        target = self._origin + time / 1e6
        if target > self._trio_now:
            self._mock.jump(target - self._trio_now)
            self._trio_now = target
        return True

    def add(self, duration: int) -> None:
        if not self.skip_to(self.now + duration):
            super().add(duration)

    async def block_until(self, time: int) -> None:
        cut_short = trio.current_effective_deadline() < self._origin + time / 1e6 + _HALF_STEP
        if cut_short or not self.skip_to(time):
            await super().block_until(time)


class _Watcher(trio.abc.Instrument):
    """Keeps `now` right whenever a task resumes, so that reading it is free."""

    def __init__(self, clock: FollowingClock) -> None:
        self._clock = clock

    def before_task_step(self, task: trio.lowlevel.Task) -> None:
        self._clock.task_resumes()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        self._clock.task_yields()

    @trio.lowlevel.enable_ki_protection
    def task_spawned(self, task: trio.lowlevel.Task) -> None:
        if _within(task, self._clock.home):
            self._clock.guests.add(task)

    def task_exited(self, task: trio.lowlevel.Task) -> None:
        self._clock.guests.discard(task)


def _within(task: trio.lowlevel.Task, ancestor: trio.lowlevel.Task) -> bool:
    while task is not ancestor and task.parent_nursery is not None:
        task = task.parent_nursery.parent_task
    return task is ancestor
