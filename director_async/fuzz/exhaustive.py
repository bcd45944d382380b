"""Enumeration of small cases."""

from collections import deque
from collections.abc import Iterator

from director_async import Choice

from .runs import Answers
from .trials import Outcome, Plan, Rest


class Exhaustive:
    """Every combination of options and of times on a grid, those with fewest departures first."""

    def __init__(self, step: int) -> None:
        self._step = step
        self._queue: deque[Iterator[Answers]] = deque([iter([{}])])
        self._unlearned = 0
        self._depth = 0
        self._is_seeded = False

    def plan(self, number: int) -> Plan | None:
        if (answers := self._next()) is None:
            return None
        self._unlearned += 1
        return Plan(number, answers, Rest.USUAL)

    def learn(self, outcome: Outcome) -> None:
        self._unlearned -= 1
        answers = outcome.answers
        self._depth = len(answers)
        later = []
        for choice, answer in reversed(outcome.asked):
            if answer != choice.usual:
                break
            self._is_seeded |= choice.kind == "random"
            later.append(choice)
        self._queue.append(self._children(answers, later[::-1]))

    def coverage(self) -> tuple[bool, str]:
        """Once the search is over: whether it finished, and what it covered."""
        finished = not self._unlearned and self._next() is None
        extent = "" if finished else f" with at most {max(0, self._depth - 1)} departures"
        return finished, (
            f"every schedule{extent} made of all ties, window orders and faults, and of each time's"
            f" usual value, both its ends and every multiple of {self._step / 1000:g} ms between"
            + (", with win.random at its usual seed" if self._is_seeded else "")
        )

    def _next(self) -> Answers | None:
        while self._queue:
            if (answers := next(self._queue[0], None)) is not None:
                return answers
            self._queue.popleft()
        return None

    def _children(self, answers: Answers, later: list[Choice]) -> Iterator[Answers]:
        for choice in later:
            for answer in self._values(choice):
                if answer != choice.usual:
                    yield {**answers, choice[:3]: answer}

    def _values(self, choice: Choice) -> Iterator[int]:
        if choice.origin is None:
            yield from range(len(choice.options))
            return
        yield choice.low
        yield from range((choice.low // self._step + 1) * self._step, choice.high, self._step)
        yield choice.high
