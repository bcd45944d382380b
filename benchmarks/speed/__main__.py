"""Prints the tables of docs/benchmarks.md. Name some parts to run only those."""

import sys

from . import frames, fuzzing, growth, memory, movie, timers
from .measuring import row

SPEED = frames.measure, timers.measure, fuzzing.measure, movie.measure, fuzzing.measure_jobs
PARTS = {
    "speed": (("Work", "Baseline", "Default tracing", "Tracing off"), (it() for it in SPEED)),
    "growth": (("Grown", "Usual size", "Ten times"), growth.measure()),
    "memory": (("Run", "100,000 frames", "1,000,000 frames"), memory.measure()),
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"unknown part {min(unknown)!r}: choose from {', '.join(PARTS)}")
for name in sys.argv[1:] or PARTS:
    heading, rows = PARTS[name]
    print(row(*heading), row(*["---"] * len(heading)), sep="\n")
    for line in rows:
        print(line, flush=True)
    print()
