"""What a campaign found, as data and as text."""

import textwrap
import traceback
from dataclasses import dataclass, field
from types import TracebackType

from director_async import NotSupported, Trace
from director_async.model.schedule import Schedule
from director_async.model.text import counted, printable
from director_async.model.tracebacks import format_failure, user_frames
from director_async.traces.text import format_trace

from .detectors import Detected

TRACE_LINES = 20
_RECORDS_READ = 2_000


@dataclass(frozen=True)
class Failure:
    error: BaseException
    schedule: Schedule
    trace: Trace = field(repr=False)
    minimal: bool = False
    """Dropping any one choice loses this failure. False if shrinking was cut short."""
    story: list[str] = field(default_factory=list)
    """A line for each departure from the usual timing."""
    other_rules: dict[str, str] = field(default_factory=dict)
    """For each other rule set, whether this schedule "fails", "fails differently" or "passes"."""
    needs_free_handlers: bool = False
    """The scenario's handlers take no time, and this schedule needs that."""

    def explanation(self) -> str:
        """All but the traceback."""
        if self.schedule:
            count = counted(len(self.schedule), "departure")
            cut = "" if self.minimal else " (shrinking was cut short)"
            lines = [f"It takes {count} from the usual timing{cut}:"]
            lines += [f"  - {printable(line)}" for line in self.story]
        else:
            lines = ["It fails at the usual timing: no race is needed."]
        lines += ["", "The trace up to the failure:", self._excerpt(), ""]
        for verdict in ("fails", "fails differently", "passes"):
            if names := [name for name, its in self.other_rules.items() if its == verdict]:
                also = "also " if verdict == "fails" else ""
                lines.append(f"This schedule {also}{verdict} under the rules {', '.join(names)}.")
        if self.needs_free_handlers:
            lines.append("It relies on handlers that take no time: at 1 ms each, it passes.")
        return "\n".join(lines).rstrip()

    def __str__(self) -> str:
        return f"{self.explanation()}\n\n{format_failure(self.error)}"

    def _excerpt(self) -> str:
        marks = ("stale",) if isinstance(self.error, Detected) else ("error", "alertHook")
        end = next((n + 1 for n, it in enumerate(self.trace) if it.event in marks), len(self.trace))
        lines = format_trace(self.trace[max(0, end - _RECORDS_READ) : end]).splitlines()
        return textwrap.indent(textwrap.dedent("\n".join(lines[-TRACE_LINES:])), "  ")


@dataclass(frozen=True)
class Report:
    runs: int
    """How many schedules were tried, up to and including any that failed."""
    orders: int
    """How many distinct orders of handlers they showed."""
    seed: int
    stopped: str
    """Why: "failure", "runs", "time", "interrupted", or "finished" if nothing was left to try."""
    failure: Failure | None = None
    coverage: str | None = None
    """What an exhaustive search covered."""
    hang: str | None = None
    """After Ctrl-C, word of a run that would not end."""
    unsupported: dict[str, int] = field(default_factory=dict)
    """Features that the interpreter lacks, with the number of runs that met each."""

    def raise_for_failure(self) -> None:
        """Raise the handler's own exception, with the story as a note.

        A search that was interrupted, or could play no run to its end, must not pass either.
        """
        __tracebackhide__ = True
        if self.failure is not None:
            note = f"\n{self.summary()}\n\n{self.failure.explanation()}"
            if note not in getattr(self.failure.error, "__notes__", ()):
                self.failure.error.add_note(note)
            raise self.failure.error.with_traceback(_users_part(self.failure.error.__traceback__))
        if self.stopped == "interrupted":
            raise KeyboardInterrupt
        if sum(self.unsupported.values()) == self.runs:
            raise NotSupported(self.summary())

    def summary(self) -> str:
        tried = counted(self.runs, "schedule")
        if self.failure is not None:
            lines = [f"Found a failure after {tried} (seed {self.seed})."]
        else:
            orders = counted(self.orders, "distinct handler order")
            lines = [f"No failure in {tried} (seed {self.seed}), which showed {orders}."]
            lines += filter(None, [ending(self.stopped, self.coverage), self.hang])
        return "\n".join(lines + lacking(self.unsupported))

    def __str__(self) -> str:
        return self.summary() + ("" if self.failure is None else f"\n\n{self.failure}")


def _users_part(entry: TracebackType | None) -> TracebackType | None:
    """A test's report should show the handler, and not the engine that called it."""
    entries = []
    while entry is not None:
        if user_frames(traceback.extract_tb(entry, limit=1)):
            entries.append(entry)
        entry = entry.tb_next
    for it in reversed(entries):
        entry = TracebackType(entry, it.tb_frame, it.tb_lasti, it.tb_lineno)
    return entry


def ending(stopped: str, coverage: str | None) -> str:
    """How far a search got, where that is not plain from its count of runs."""
    if coverage is not None:
        state = "finished" if stopped == "finished" else "did NOT finish"
        return f"The exhaustive search {state}. It covered {coverage}."
    return {
        "time": "The time budget ran out.",
        "interrupted": "The search was interrupted.",
        "finished": "Nothing in the run can vary: give latencies or inputs as Between(low, high).",
    }.get(stopped, "")


def lacking(unsupported: dict[str, int]) -> list[str]:
    return [
        f"{counted(count, 'run')} met a feature that this library lacks: {printable(lack)}"
        for lack, count in unsupported.items()
    ]
