"""Requests for one URL pile up, or timers multiply."""

from collections import defaultdict

from director_async import NotSupported
from director_async.model.verdicts import Detected

from .case import Case, hooks_of
from .census import Census
from .timers import MANY_TIMERS, count_timers, multiplying

MOST_REQUESTS = 3
_FEW_TIMERS = 5


async def storm(case: Case) -> list[Detected]:
    return _of_requests(case) + await _of_timers(case)


def _of_requests(case: Case) -> list[Detected]:
    unfinished: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    began: dict[str, float] = {}
    most: dict[str, int] = {}
    failed = {it[4] for it in case.rows if it[0] == "netDone" and it[5] is not None}
    for event, time, window, url, number, detail in case.rows:
        if event == "netRequest" and number:
            requests = unfinished[url]
            if detail == "movie":  # It replaces any earlier one of its window.
                for each in [n for n, it in requests.items() if it == (window, detail)]:
                    del requests[each]
            requests[number] = window, detail
            if len(requests) > MOST_REQUESTS:
                began.setdefault(url, time)
                most[url] = max(most.get(url, 0), len(requests))
        elif event == "netAbort" and unfinished[url]:  # Its netDone comes a moment later.
            del unfinished[url][min(unfinished[url].keys() & failed or unfinished[url])]
        elif event == "netDone":
            unfinished[url].pop(number, None)
        elif event == "windowEnd":
            for url, requests in unfinished.items():
                unfinished[url] = {n: it for n, it in requests.items() if it[0] != window}
    win = case.player.window
    return [
        Detected(
            f"storm: {most[url]:,} requests for {url:.200} were unfinished at once",
            "storm",
            places,
            ("netRequest", time),
        )
        for url, time in began.items()
        if (places := hooks_of(win).places_behind(win, "netRequest", url)) is not None
    ]


async def _of_timers(case: Case) -> list[Detected]:
    """Those that grow too slowly for `watch_timers` to have stopped the run."""
    win = case.player.window
    if not case.is_judged or not case.is_cut_off or count_timers(win) < _FEW_TIMERS:
        return []
    live, earlier_peak, last_set = set(), 0, 0.0
    for event, time, window, name, *_ in case.rows:
        if event == "timeoutForget":
            live.discard((window, name))
        elif event == "timeoutSet":
            live.add((window, name))
            earlier_peak = max(earlier_peak, len(live) * (time < 0.75 * win.time))
            last_set = time
    if count_timers(win) <= earlier_peak:
        return []
    found = multiplying(win, last_set)
    if not case.is_news("storm", found.places):
        return []
    census = Census(enough=2 * max(MANY_TIMERS, count_timers(win)))
    later, judgement = await census.take(case)
    if census.has_enough and not census.has_levelled:
        return [found]
    if later.window.ended == "error":
        case.leave_open("storm", judgement)
    return []


async def upheld(case: Case, stop: Detected) -> bool:
    """Whether the timers for which the run was stopped are to be reported."""
    if not case.is_news("storm", stop.places):
        return False
    if case.is_variant:
        return True
    await (census := Census(enough=0)).take(case)
    if census.has_levelled:
        gap = NotSupported(
            "the run was stopped because timers multiplied, but they level off later"
        )
        gap.advice = "Play it whole with --detect no-storm."
        case.doubts.append(gap)
    return not census.has_levelled
