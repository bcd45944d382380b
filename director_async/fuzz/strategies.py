"""Which schedule to try next. Plans depend only on the seed, never on how work is shared out."""

from typing import Protocol

from .runs import Answers
from .trials import Outcome, Plan, Rest


class Strategy(Protocol):
    def plan(self, number: int) -> Plan | None:
        """Asked for each number in turn. None means that more outcomes are needed, if any."""

    def learn(self, outcome: Outcome) -> None:
        """Told of each run in turn."""


class Blind:
    """After the first run, independent draws."""

    def __init__(self, start: Answers, rest: Rest) -> None:
        self._start, self._rest = start, rest

    def plan(self, number: int) -> Plan:
        return Plan(number, {}, self._rest) if number else Plan(0, self._start, Rest.USUAL)

    def learn(self, outcome: Outcome) -> None:
        pass
