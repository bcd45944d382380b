"""A real movie, beside ScummVM with its sleeps removed. ScummVM also draws; we do not."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from director_async.lingo import load_scenario

from .measuring import best_times, playing, row

FOLDER = Path(__file__).parents[3] / "shared/movies/director-tests/D4-win/multiwindow"
FRAMES = 20_000
WORK = "movie2.dir, looping, against ScummVM"


def scummvm_rate(scummvm: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(FOLDER, Path(folder, "game"), copy_function=shutil.copyfile)
        # No option turns its frame limiter off.
        stub = ["gcc", "-shared", "-fPIC", "-xc", "-o", f"{folder}/no_delay.so", "-"]
        subprocess.run(stub, input=b"void SDL_Delay(unsigned ms) {}", check=True)
        words = ["timeout", "-k", "1", "8", "stdbuf", "-oL", scummvm, "-c", "s.ini", "-p", "game"]
        words += ["--start-movie=movie2.dir", "--debugflags=fast", "director"]
        settings = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "HOME": folder}
        with subprocess.Popen(
            words,
            cwd=folder,
            env=os.environ | settings | {"LD_PRELOAD": f"{folder}/no_delay.so"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            times = [time.perf_counter() for line in process.stdout or () if b"enterFrame" in line]
    return (len(times) - 1) / (times[-1] - times[0])


def measure() -> str:
    scummvm = shutil.which("scummvm") or shutil.which("scummvm", path="/usr/games")
    if not (FOLDER.is_dir() and scummvm and shutil.which("gcc")):
        return row(WORK, "skipped: it needs the test movies, scummvm and gcc", "", "")
    theirs = scummvm_rate(scummvm)
    scenario = load_scenario(FOLDER / "movie2.dir")
    works = playing(scenario, frames=FRAMES), playing(scenario, frames=FRAMES, keep=0)
    rates = [FRAMES / seconds for seconds in best_times(*works, rounds=3)]
    ours = (f"{rate:,.0f} a second, {rate / theirs:.2f}x its rate" for rate in rates)
    return row(WORK, f"{theirs:,.0f} frames a second", *ours)
