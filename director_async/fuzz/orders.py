"""Ordering questions: in which orders can the timeouts, completions and inputs arrive?"""

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from director_async import Scenario
from director_async.model.schedule import Schedule
from director_async.model.text import counted, printable
from director_async.model.times import check_count

from .campaign import Campaign, Settings
from .determinism import reproduce
from .exploration import outside_trio
from .ordering import arrivals
from .report import ending, lacking
from .runs import Run, Signature, headline
from .shrink import Shrinker
from .story import describe
from .strategies import Strategy
from .trials import Outcome, Plan, Rest

Kind: TypeAlias = tuple[tuple[str, ...], Signature | None]
"""An order of arrivals, and the failure that ended it, if one did."""


@dataclass(frozen=True)
class Order:
    arrivals: tuple[str, ...]
    frequency: float
    """Its share of the counted runs. 0 if only a run aimed at rare orders found it."""
    schedule: Schedule
    story: list[str]
    error: BaseException | None

    def __str__(self) -> str:
        steps = [(label, len(list(same))) for label, same in itertools.groupby(self.arrivals)]
        order = " -> ".join(label if n == 1 else f"{label} x{n}" for label, n in steps)
        share = f"{self.frequency:.1%}" if self.frequency else "rare"
        lines = [f"{share:>6}  {order or '(nothing arrives)'}"]
        lines.append(f"        {'when ' + '; '.join(self.story) if self.story else 'as usual'}")
        if self.error is not None:
            lines.append(f"        FAILS with {headline(self.error)}")
        return "\n".join(map(printable, lines))


@dataclass(frozen=True)
class Survey:
    orders: list[Order]
    """The most frequent first."""
    distinct: int
    """How many orders were seen, listed or not."""
    runs: int
    counted: int
    """How many of the runs the frequencies come from."""
    failed: int
    stopped: str
    coverage: str | None
    unsupported: dict[str, int]

    def summary(self) -> str:
        lines = [f"{counted(self.distinct, 'order')} in {counted(self.runs, 'schedule')}."]
        if self.counted < self.runs:
            lines[0] += (
                f" Frequencies come from the {self.counted:,} drawn uniformly;"
                " the others aimed at rare orders."
            )
        if self.failed:
            lines.append(f"{counted(self.failed, 'run')} failed.")
        if len(self.orders) < self.distinct:
            failures = ", and one for each kind of failure" if self.failed else ""
            lines.append(f"Only the most frequent are listed{failures}.")
        lines += filter(None, [ending(self.stopped, self.coverage), *lacking(self.unsupported)])
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n".join([self.summary(), "", *map(str, self.orders)])


class _HalfUniform:
    """Guided runs find the rare orders, but only uniform ones can tell how frequent any is."""

    def __init__(self, guided: Strategy) -> None:
        self._guided = guided

    def learn(self, outcome: Outcome) -> None:
        self._guided.learn(outcome)

    def plan(self, number: int) -> Plan | None:
        return Plan(number, {}, Rest.UNIFORM) if number % 2 else self._guided.plan(number)


def survey_orders(scenario: Scenario, *, most: int = 50, **settings: Any) -> Survey:
    """The distinct orders of arrival, the `most` frequent. Other keywords are as in `explore`."""
    check_count(most, "most")
    return outside_trio(lambda it: _survey(Campaign(scenario, it), most), Settings(**settings))


def _survey(campaign: Campaign, most: int) -> Survey:
    is_mixed = campaign.settings.strategy == "mixed" and bool(campaign.first.asked)
    strategy = campaign.strategy()
    examples: dict[Kind, Outcome] = {}
    counts: Counter[Kind] = Counter()
    failed = 0
    with campaign.searching(
        _HalfUniform(strategy) if is_mixed else strategy, wants_arrivals=True
    ) as outcomes:
        for outcome in outcomes:
            kind = (outcome.arrivals or (), outcome.signature)
            examples.setdefault(kind, outcome)
            counts[kind] += not is_mixed or outcome.plan.rest is Rest.UNIFORM
            failed += outcome.signature is not None
    campaign.check_determinism()

    orders, total, has_time = [], counts.total(), campaign.shrinking_time()
    for kind in _listed(counts, most):
        try:
            run = _simplest(campaign, examples[kind], has_time)
        except KeyboardInterrupt:  # It ends the shrinking, and the rest are listed as found.
            run, has_time = reproduce(campaign.subject, examples[kind]), lambda: False
        share = counts[kind] / (total or 1)
        orders.append(Order(kind[0], share, campaign.schedule_of(run), describe(run), run.error))
    return Survey(
        orders,
        len(counts),
        campaign.runs,
        total,
        failed,
        campaign.stopped,
        campaign.coverage,
        dict(campaign.unsupported),
    )


def _listed(counts: Counter[Kind], most: int) -> list[Kind]:
    """The most frequent, and one for each failure that those leave out."""
    kinds = [kind for kind, _ in counts.most_common()]
    listed = kinds[:most]
    shown = {None, *(signature for _, signature in listed)}
    for kind in kinds[most:]:
        if kind[1] not in shown:
            shown.add(kind[1])
            listed.append(kind)
    return listed


def _simplest(campaign: Campaign, outcome: Outcome, has_time: Callable[[], bool]) -> Run:
    def shows(run: Run) -> bool:
        order = tuple(arrival.label for arrival in arrivals(run.trace))
        return (order, run.signature) == (outcome.arrivals, outcome.signature)

    shrinker = Shrinker(campaign.subject, reproduce(campaign.subject, outcome), shows, has_time)
    shrinker.shrink()
    return shrinker.best
