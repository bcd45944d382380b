"""The tasks that run the loop, and how they end.

Each window has one nursery. One task in it drives the loop; `play` parks that task and starts
another. Whichever task holds the baton when playback ends sends the shutdown events.

Ctrl-C is raised at once only in scripts' code. In the engine's it waits for a checkpoint.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import trio

from . import lifecycle
from .errors import unwrap
from .stack import Call, Stop

if TYPE_CHECKING:
    from .core import Engine
    from .playhead import Playhead


class Driver:
    task: trio.lowlevel.Task | None = None
    successor: Driver | None = None
    """Who gets the baton back when this task has been released."""

    def __init__(self, head: Playhead) -> None:
        self.head = head
        self.engine = head.engine
        self.unwinding = False
        self.scopes = [trio.CancelScope()]
        """Its own scope, then a shield for each primitive that is running other handlers."""
        self.call: Call | None = None
        self._turn = trio.Event()
        self._done = trio.Event()

    def is_current(self) -> bool:
        return trio.lowlevel.in_trio_task() and trio.lowlevel.current_task() is self.task

    def unwind(self) -> None:
        self.unwinding = True
        self.scopes[0].cancel()
        for scope in self.scopes:
            scope.shield = False
        self.head.waiting.interrupt()
        if self.engine.call is not None:
            self.engine.call.disturbed = True

    def take_over(self) -> None:
        self.engine.driver, self.engine.call = self, self.call
        self._turn.set()
        if self.engine.ended and not self.engine.drivers.shutting_down:
            self.unwind()

    async def hand_over(self, other: Driver) -> None:
        """Let another task run, and return when this one has the baton again."""
        self.call = self.engine.call
        self._turn = trio.Event()
        other.take_over()
        await self._turn.wait()
        self.engine.guard.check_running()

    async def park(self) -> None:
        """Start a new task on this window's loop, and wait until it hands the loop back."""
        head = self.head
        assert head.nursery is not None
        head.driver = Driver(head)
        head.nursery.start_soon(head.driver.run, name=f"window {head.name}")
        await self.hand_over(head.driver)

    async def release(self, parked: Driver) -> None:
        """Unwind a parked caller, so that its `finally` blocks run."""
        self.call = None
        parked.take_over()
        parked.unwind()
        parked.successor = self
        with trio.CancelScope(shield=True):
            await parked._done.wait()

    @trio.lowlevel.enable_ki_protection
    async def run(self) -> None:
        engine = self.engine
        self.task = trio.lowlevel.current_task()
        engine.clock.guests.discard(self.task)
        engine.drivers.running.append(self)
        try:
            await self._attempt(self._play)
            if self.successor is not None:
                self.successor.take_over()
            if engine.driver is self and engine.ended is None:
                await self._attempt(self._close_window)
            if engine.driver is self:
                await self._attempt(self._shut_down)
                engine.drivers.nursery.cancel_scope.cancel()
        finally:
            engine.drivers.running.remove(self)
            self._done.set()

    async def _attempt(self, work: Callable[[], Awaitable[None]]) -> None:
        with self.scopes[0]:
            try:
                await work()
            except BaseException as raised:
                error = unwrap(raised)
                if isinstance(error, trio.Cancelled | GeneratorExit):
                    raise
                if not isinstance(error, Stop):
                    self.engine.fail(error)
        self.scopes, self.unwinding = [trio.CancelScope()], False

    async def _play(self) -> None:
        if not self._turn.is_set():
            await self._turn.wait()
        self.engine.guard.check_running()
        await lifecycle.play(self.head)
        if self.head.over and self.engine.driver is self and self.head.is_stage:
            self.engine.stop(self.head.over)

    async def _close_window(self) -> None:
        await self._release_parked(self.head)
        await lifecycle.stop_movie(self.head)
        self.engine.windows.remove(self.head)
        self.engine.baton.give_to_stage()

    async def _shut_down(self) -> None:
        engine = self.engine
        engine.drivers.shutting_down = True
        heads = list(engine.windows.playing)
        for head in heads:
            await self._release_parked(head)
        if engine.failure is None and engine.ended != "cancelled":
            for head in heads:
                await lifecycle.stop_movie(head)
            engine.windows.drop_unsent_inputs()
            engine.record(heads[0], "end", reason=engine.ended)

    async def _release_parked(self, head: Playhead) -> None:
        while head.returns:
            if (parked := head.returns.pop().caller) is not None and parked is not self:
                await self.release(parked)


class Drivers:
    nursery: trio.Nursery

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.running: list[Driver] = []
        self.shutting_down = False

    @trio.lowlevel.enable_ki_protection
    async def run(self, started: Callable[[], object]) -> None:
        """Play to the end. This task runs no handlers: it is free to watch for cancellation."""
        engine = self._engine
        try:
            async with trio.open_nursery() as self.nursery:
                try:
                    engine.windows.open_stage()
                except Exception as error:
                    engine.fail(error)
                try:
                    started()
                    while True:
                        await engine.clock.reach_end()
                        engine.time_is_up()
                finally:
                    engine.ended = engine.ended or "cancelled"
                    for driver in self.running:
                        driver.unwind()
        except BaseExceptionGroup as group:
            raise unwrap(group) from None

    def start_window(self, head: Playhead) -> None:
        self.nursery.start_soon(self._run_window, head, name=f"window {head.name}")

    @trio.lowlevel.enable_ki_protection
    async def _run_window(self, head: Playhead) -> None:
        async with trio.open_nursery() as head.nursery:
            while head.unstarted_tasks:
                self.spawn(head, *head.unstarted_tasks.pop(0))
            await head.driver.run()

    @trio.lowlevel.enable_ki_protection
    def spawn(self, head: Playhead, task: Callable[..., Awaitable[object]], *args: Any) -> None:
        if head.nursery is None:
            head.unstarted_tasks.append((task, *args))
        elif head in self._engine.windows.playing:
            head.nursery.start_soon(self._run_background, head, task, args, name=task)

    async def _run_background(
        self, head: Playhead, task: Callable[..., Awaitable[object]], args: tuple[Any, ...]
    ) -> None:
        try:
            await task(*args)
        except BaseException as raised:
            if isinstance(error := unwrap(raised), trio.Cancelled | GeneratorExit):
                raise
            error.add_note(f"This came from a background task of window {head.name!r}.")
            self._engine.fail(error, in_handler=False)
