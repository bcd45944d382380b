"""Peak memory of whole processes, over a hundred thousand frames and over a million."""

import os
import subprocess
import sys
from collections.abc import Iterator

import trio

from director_async import Movie, Player, Reply, Scenario, Window

from .measuring import row


class Busy:
    """Uses, in every frame, each thing that could pile up."""

    async def exit_frame(self, win: Window) -> None:
        win.put(win.frame)
        win.timeout("watchdog", 1e9, print)
        win.net.get_text("http://game.test/")
        await win.go(win.frame)


# At this tempo real time never has to sleep.
scenario = Scenario(
    Movie("busy", frames=1, tempo=100_000, scripts=[Busy]), net={"http://game.test/": Reply("x")}
)


def peak_megabytes(*words: str) -> float:
    with subprocess.Popen([sys.executable, "-m", *words], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, words
    return usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def measure() -> Iterator[str]:
    run = ["director_async", "run", __name__]
    for what, words in [
        ("`run`", [*run, "--frames"]),
        ("`run --format jsonl`", [*run, "--format", "jsonl", "--frames"]),
        ("`Player(realtime=True)`", [__name__]),
    ]:
        yield row(what, *(f"{peak_megabytes(*words, str(n)):.0f} MB" for n in (10**5, 10**6)))


if __name__ == "__main__":
    trio.run(Player(scenario, realtime=True, frames=int(sys.argv[1])).run)
