"""Sharing plans out, and reading the outcomes back in order."""

import math
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future

from .strategies import Strategy
from .trials import Outcome, Plan
from .workers import Workers

BATCH_SECONDS = 0.1
"""Long enough to hide the cost of sending a batch, and short enough to stop promptly."""


def search(
    strategy: Strategy, workers: Workers, runs: float, deadline: float
) -> Generator[Outcome, None, None]:
    """Outcomes by run number, until the runs, the time or the strategy's plans are used up."""
    under_way: deque[Future[list[Outcome]]] = deque()
    planned = learned = 0
    started, run_seconds = time.monotonic(), math.inf
    while not learned or time.monotonic() < deadline:
        if learned:
            run_seconds = (time.monotonic() - started) / learned * math.ceil(workers.capacity / 3)
        # Batches start small, so that a strategy that waits for outcomes keeps every worker busy.
        size = min(BATCH_SECONDS / max(run_seconds, 1e-5), max(8, planned / 4) / workers.capacity)
        while len(under_way) < workers.capacity:
            plans = _plans(strategy, planned, min(runs, planned + max(1, int(size))))
            if not plans:
                break
            under_way.append(workers.submit(plans))
            planned += len(plans)
        if not under_way:
            return
        for outcome in under_way.popleft().result():
            strategy.learn(outcome)
            learned += 1
            yield outcome


def _plans(strategy: Strategy, first: int, end: float) -> list[Plan]:
    plans: list[Plan] = []
    while first + len(plans) < end and (plan := strategy.plan(first + len(plans))) is not None:
        plans.append(plan)
    return plans
