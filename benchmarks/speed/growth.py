"""Time per frame at the usual size and at ten times it."""

import time
from collections.abc import Callable, Iterator

from director_async import Movie, Scenario, Span, Window, simulate

from .frames import Trivial
from .measuring import row

MEASURED_FRAMES = 2_000


def per_frame(
    *,
    channels: int = 0,
    scripted: int = 10,
    frames: int = 3_000,
    sleepers: int = 0,
    windows: int = 0,
) -> float:
    """Microseconds for each frame of any window, not counting startup and shutdown."""
    marks = []

    class Main:
        async def start_movie(self, win: Window) -> None:
            for index in range(sleepers):
                win.timeout(f"sleeper {index}", 1e9, print)
            for index in range(windows):
                await win.open_window(f"window {index}", "panel")

        def enter_frame(self, win: Window) -> None:
            if win.frame in (2, 2 + MEASURED_FRAMES):
                marks.append(time.perf_counter())

    sprites = [
        Span(*[Trivial][: n < scripted], channel=n + 1, first=1, last=frames)
        for n in range(max(channels, scripted))
    ]
    # One channel changes its span every ten frames, so that routes are rebuilt.
    sprites += [Span(Trivial, channel=9_999, first=n, last=n + 9) for n in range(1, frames, 10)]
    stage = Movie("stage", frames=frames, scripts=[Main], sprites=sprites)
    scenario = Scenario(stage, Movie("panel", frames=frames, sprites=sprites))
    for _ in range(3):
        simulate(scenario, frames=MEASURED_FRAMES + 2)
    best = min(end - start for start, end in zip(marks[::2], marks[1::2], strict=True))
    return best / MEASURED_FRAMES / (1 + windows) * 1e6


def measure() -> Iterator[str]:
    cases: list[tuple[str, int, Callable[[int], float]]] = [
        ("Channels with no handler", 100, lambda size: per_frame(channels=size)),
        ("Frames in the score", 3_000, lambda size: per_frame(frames=size)),
        ("Sleeping timeouts", 1_000, lambda size: per_frame(sleepers=size)),
        ("Windows", 2, lambda size: per_frame(windows=size - 1)),
        ("Sprites with three handlers", 100, lambda size: per_frame(scripted=size)),
    ]
    for what, usual, cost in cases:
        yield row(what, *(f"{size:,}: {cost(size):.0f} µs" for size in (usual, 10 * usual)))
