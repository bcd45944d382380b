"""Whether a scenario's behaviour depends on the rules, and on which of them."""

from dataclasses import dataclass
from itertools import accumulate

from director_async import InputError, Player, Rules, Scenario, run_virtual
from director_async.model.text import without_addresses

from .diff import Divergence, Lens, align, without_idle
from .entry import Entry, Line, numbered

# Events that no script handles, and how deeply handlers nest, are invisible to the movie.
_VISIBLE = {
    "handler": ("window", "movie", "frame", "script", "name", "channel"),
    "put": ("detail",),
    "error": ("name", "detail"),
    "global": ("name", "detail"),
}
_LENS = Lens(_VISIBLE)


@dataclass(frozen=True)
class Dependence:
    divergence: Divergence
    fields: list[str]
    """The fields of `Rules` that change the behaviour, alone or with others."""


class Behaviours:
    """Plays one scenario under any rules, each at most once."""

    def __init__(self, scenario: Scenario, frames: int | None = None) -> None:
        self._scenario, self._frames = scenario, frames
        self._played: dict[Rules, list[Line]] = {}

    def compare(self, first: Rules, second: Rules) -> Dependence | None:
        divergence = self._divergence(first, second)
        if divergence is None:
            return None
        if align(self._under(first), self._play(first), _LENS)[1]:
            raise InputError(
                "two runs under the same rules differ, so rules cannot be compared:"
                " use win.random and win.now, and keep no state outside the scripts"
            )
        changes = second.changes_from(first)
        # Changing one field after another must pass a point where the behaviour changes.
        path = list(
            accumulate(changes, lambda it, name: it.replace(**{name: changes[name]}), initial=first)
        )
        fields = [
            name
            for name, before, after in zip(changes, path, path[1:], strict=False)
            if self._divergence(before, after)
            or self._divergence(first, first.replace(**{name: changes[name]}))
        ]
        return Dependence(divergence, fields)

    def failure(self, rules: Rules) -> Entry | None:
        return next((entry for _, entry in self._under(rules) if entry.event == "error"), None)

    def _divergence(self, first: Rules, second: Rules) -> Divergence | None:
        return align(self._under(first), self._under(second), _LENS)[1]

    def _under(self, rules: Rules) -> list[Line]:
        if rules not in self._played:
            self._played[rules] = self._play(rules)
        return self._played[rules]

    def _play(self, rules: Rules) -> list[Line]:
        """The handlers that ran and their messages, then the error or the final globals."""
        player = Player(self._scenario.replace(rules=rules), frames=self._frames)
        try:
            final = run_virtual(player.run).globals
            ending = [Entry("global", name=str(name), detail=repr(final[name])) for name in final]
            ending.sort(key=lambda entry: entry.name or "")
        except InputError:
            raise
        except Exception as error:
            ending = [Entry("error", name=type(error).__name__, detail=str(error))]
        records = [record for record in player.trace if record.event != "error"]
        lines = [
            it for it in without_idle(numbered([*records, *ending])) if it[1].event in _VISIBLE
        ]
        for _, entry in lines:
            entry.detail = entry.detail and without_addresses(entry.detail)
        return lines
