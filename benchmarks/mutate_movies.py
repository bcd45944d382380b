"""Feeds damaged movies to the loader. Anything but a result or a one-line refusal is a fault.

    python -m benchmarks.mutate_movies FOLDER... [--seconds 180] [--seed 0]

Run it from the repository's root, on Unix. Files that the tests assemble are always included.
Exits with 1 if a mutant crashed the loader or broke the cap on time or memory.
"""

import random
import resource
import signal
import time
import traceback
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from director_async.moviefile import MovieFileError, parse
from tests.moviefile.mutation import Mutator, survives
from tests.moviefile.samples import VERSIONS, sample

MEMORY_CAP = 1 << 30
SECONDS_EACH = 5


def originals(folders: list[Path]) -> list[tuple[str, Mutator]]:
    files = {f"assembled-{v}": sample(v).to_bytes(compressed=v > 600) for v in VERSIONS}
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        try:
            parse(data := path.read_bytes(), path.name)
        except MovieFileError:
            continue
        files[str(path)] = data
    return [(name, Mutator(data)) for name, data in files.items()]


def time_is_up(*_: object) -> None:
    raise RuntimeError(f"took more than {SECONDS_EACH} seconds")


def main(
    folders: Annotated[list[Path] | None, typer.Argument(exists=True, file_okay=False)] = None,
    seconds: float = 180,
    seed: Annotated[int, typer.Option(help="The first mutant's seed; each next adds one.")] = 0,
) -> None:
    files = originals(folders or [])
    # Small files are quick to try, and have as many kinds of chunk.
    weights = [len(mutator.resources) ** -0.5 for _, mutator in files]
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    signal.signal(signal.SIGALRM, time_is_up)
    outcomes: Counter[str] = Counter()
    faults: set[tuple[str, int | None]] = set()
    slowest, end = 0.0, time.monotonic() + seconds
    while time.monotonic() < end:
        chance = random.Random(seed)
        name, mutator = chance.choices(files, weights)[0]
        mutant = mutator.mutant(chance)
        started = time.monotonic()
        signal.alarm(SECONDS_EACH)
        try:
            outcomes["opened" if survives(mutant) else "refused"] += 1
        except Exception as error:
            outcomes["faults"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in faults:
                faults.add((place.filename, place.lineno))
                print(f"seed {seed}, {name}: {error!r} at {place.filename}:{place.lineno}")
        finally:
            signal.alarm(0)
        slowest = max(slowest, time.monotonic() - started)
        seed += 1
    print(
        f"{outcomes.total():,} mutants of {len(files)} files: {outcomes['opened']:,} opened,"
        f" {outcomes['refused']:,} refused, {outcomes['faults']:,} faults; slowest {slowest:.2f} s"
    )
    raise typer.Exit(1 if faults else 0)


if __name__ == "__main__":
    typer.run(main)
