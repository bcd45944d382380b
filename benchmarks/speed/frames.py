"""The frame cycle, beside a bare loop that awaits the same handlers."""

import trio

from director_async import Movie, Scenario, Span

from .measuring import compare_times

SPRITES, FRAMES = 50, 3_000


class Trivial:
    async def prepare_frame(self, win: object) -> None:
        pass

    async def enter_frame(self, win: object) -> None:
        pass

    async def exit_frame(self, win: object) -> None:
        pass


async def bare_loop() -> None:
    sprites = [Trivial() for _ in range(SPRITES)]
    names = "prepare_frame", "enter_frame", "exit_frame"
    handlers = [getattr(sprite, name) for name in names for sprite in sprites]
    for _ in range(FRAMES):
        for handler in handlers:
            await handler(None)


def scenario() -> Scenario:
    sprites = [Span(Trivial, channel=n + 1, first=1, last=FRAMES) for n in range(SPRITES)]
    return Scenario(Movie("frames", frames=FRAMES, sprites=sprites), seconds=FRAMES)


def measure() -> str:
    work = "50 sprites x 3 handlers, 3,000 frames, against a bare loop"
    return compare_times(work, lambda: trio.run(bare_loop), scenario())
