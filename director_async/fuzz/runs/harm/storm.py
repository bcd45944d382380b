"""Requests for one URL pile up, or timers multiply."""

import re
from collections import defaultdict, deque

from director_async import Timeout, Window
from director_async.model.verdicts import Detected

from .case import TOO_MANY_TIMERS, Case, hooks_of
from .timers import count_timers, multiplying

MOST_REQUESTS = 3
_FEW_TIMERS = 5
_PATIENCE = 12
"""Leaps in which there must be a new timer."""
_MOST_AWAKE = 50
_SERIAL = re.compile(r"\d[\da-f]*")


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
    if not case.is_news("storm", (found := multiplying(win, last_set)).places):
        return []
    return [found] if await timers_never_stop(case) else []


async def timers_never_stop(case: Case) -> bool:
    """Whether they go on multiplying when the run is played on, to thousands."""
    later, judgement = await case.played_on(_Census().is_growing, leaps=4 * TOO_MANY_TIMERS)
    if isinstance(judgement.error, Detected):
        return True
    if later.window.ended == "error":
        case.leave_open("storm", judgement)
    return False


class _Census:
    """Firing every timer in every leap would take minutes, so of the long-lived ones with names
    alike, all but the first sleep. If that one ends, so might they.
    """

    def __init__(self) -> None:
        self._known: set[Timeout] = set()
        self._births = deque[list[Timeout]]()
        self._counts = deque[int](maxlen=_PATIENCE)
        self._firsts: dict[str, Timeout] = {}
        self._witnesses: set[Timeout] = set()

    def is_growing(self, win: Window, leaps: int) -> bool:
        self._births.append([it for it in win.timeouts.values() if it not in self._known])
        self._known.update(self._births[-1])
        self._counts.append(count_timers(win))
        if leaps < _PATIENCE:
            return True
        for timeout in (it for it in self._births.popleft() if it.live):
            family = _SERIAL.sub("", timeout.name) if len(self._firsts) < _MOST_AWAKE else ""
            if (first := self._firsts.setdefault(family, timeout)) is not timeout:
                timeout.period = 0
                self._witnesses.add(first)
        return self._counts[-1] > self._counts[0] and all(it.live for it in self._witnesses)
