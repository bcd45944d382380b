"""`explore`: search until a schedule fails, then shrink and explain it."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import trio

from director_async import RULE_SETS, Scenario

from .campaign import Campaign, Settings
from .determinism import confirm, reproduce
from .report import Failure, Report
from .runs import Run
from .shrink import Shrinker
from .story import describe, tell
from .trials import Outcome

T = TypeVar("T")

CONFIRMATIONS = 5


def explore(scenario: Scenario, **settings: Any) -> Report:
    """Try schedules until one fails. The keywords are the fields of `Settings`.

    They include `runs` (1,000 unless a time `budget` in seconds is given), `seed`, `jobs` and
    `detect`. Raises NotDeterministic if one schedule gives two different runs.
    """
    return outside_trio(partial(_explore, scenario), Settings(**settings))


def outside_trio(work: Callable[[Settings], T], settings: Settings) -> T:
    """trio.run cannot nest, so from inside it the work blocks on another thread."""
    if not trio.lowlevel.in_trio_run():
        return work(settings)
    interrupts: list[KeyboardInterrupt] = []

    def progress(runs: int) -> None:
        if interrupts:
            raise interrupts.pop()
        if settings.progress is not None:
            settings.progress(runs)

    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(work, replace(settings, progress=progress))
        try:
            return future.result()
        except KeyboardInterrupt as interrupt:  # Only the main thread hears Ctrl-C.
            interrupts.append(interrupt)
            return future.result()


def _explore(scenario: Scenario, settings: Settings) -> Report:
    campaign = Campaign(scenario, settings)
    found = failure = None
    with campaign.searching(campaign.strategy()) as outcomes:
        found = next((outcome for outcome in outcomes if outcome.signature), None)
    if found is not None:
        failure = _examine(campaign, found)
    else:
        campaign.check_determinism()
    return Report(
        runs=campaign.runs,
        orders=len(campaign.handler_orders),
        seed=campaign.settings.seed,
        stopped=campaign.stopped,
        failure=failure,
        coverage=campaign.coverage,
        hang=campaign.hang,
        unsupported=dict(campaign.unsupported.most_common()),
    )


async def explore_async(scenario: Scenario, **settings: Any) -> Report:
    """`explore` for a trio task. Other tasks go on meanwhile, and cancellation ends the search."""
    theirs = settings.pop("progress", None)

    def progress(runs: int) -> None:
        trio.from_thread.check_cancelled()
        if theirs is not None:
            theirs(runs)

    return await trio.to_thread.run_sync(lambda: explore(scenario, progress=progress, **settings))


def _examine(campaign: Campaign, outcome: Outcome) -> Failure:
    """Ctrl-C at any point keeps the best that is known by then."""
    subject = campaign.subject
    try:
        run = reproduce(subject, outcome)
    except KeyboardInterrupt:
        # One run is needed to have anything to report. A second Ctrl-C gives that up.
        return _failure(campaign, reproduce(subject, outcome), minimal=False)
    shrinker = Shrinker(
        subject, run, lambda run: run.signature == outcome.signature, campaign.shrinking_time()
    )
    minimal = False
    with contextlib.suppress(KeyboardInterrupt):
        confirm(subject, run, 1)
        minimal = shrinker.shrink()
        confirm(subject, shrinker.best, CONFIRMATIONS)
        confirm(subject, campaign.first, 1)
        return _explained(campaign, shrinker.best, minimal)
    return _failure(campaign, shrinker.best, minimal)


def _failure(campaign: Campaign, run: Run, minimal: bool) -> Failure:
    assert run.error is not None
    return Failure(run.error, campaign.schedule_of(run), run.trace, minimal, describe(run))


def _explained(campaign: Campaign, run: Run, minimal: bool) -> Failure:
    subject, scenario = campaign.subject, campaign.subject.scenario

    def verdict(**changes: object) -> str:
        other = subject.changed(**changes).replay(run.answers)
        if other.signature == run.signature:
            return "fails"
        return "fails differently" if other.signature or other.unsupported else "passes"

    others = (name for name, rules in RULE_SETS.items() if rules != scenario.rules)
    return replace(
        _failure(campaign, run, minimal),
        story=tell(subject, run),
        other_rules={name: verdict(rules=name) for name in others},
        needs_free_handlers=not scenario.handler_cost and verdict(handler_cost=1) == "passes",
    )
