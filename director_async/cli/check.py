"""The `check` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from director_async.model.text import printable

from .outcome import FINDING

if TYPE_CHECKING:
    from director_async.traces.checker import Verdict, Violation
    from director_async.traces.entry import Log

TraceArgument = Annotated[
    Path,
    Argument(metavar="TRACE", help="A JSON Lines trace or a ScummVM log. - is standard input."),
]
RulesOption = Annotated[
    str | None,
    Option(metavar="SET", help="The rule set. By default the trace's own, or else standard."),
]
RuleOption = Annotated[
    list[str] | None,
    Option(metavar="FIELD=VALUE", help="Change one rule of the set. May be repeated."),
]


def check(
    trace: TraceArgument,
    rules: RulesOption = None,
    rule: RuleOption = None,
    handled_only: Annotated[
        bool, Option("--handled-only", help="The log omits events that no script handled.")
    ] = False,
) -> None:
    """Hold a trace against a rule set, and print the first broken rule."""
    from director_async.traces.source import open_trace

    with open_trace(trace) as log:
        verdict = check_log(log, rules, rule, handled_only)
    if verdict.violation is None:
        records = counted(verdict.records, "record")
        lines = [f"{log.name}: no {verdict.rules.name} rule is broken in {records}"]
        lines += [f"  cannot tell {doubt}" for doubt in verdict.cannot_tell]
    else:
        lines = _report(log.name, verdict, verdict.violation)
    typer.echo("\n".join(map(printable, lines)))
    if verdict.violation:
        raise typer.Exit(FINDING)


def check_log(
    log: "Log", name: str | None, changes: list[str] | None, handled_only: bool = False
) -> "Verdict":
    from director_async import Rules
    from director_async.traces import checker

    from .target_options import changed_rules

    rules = checker.named_rules(log) if name is None else Rules.named(name)
    return checker.check(log, changed_rules(rules, changes), handled_only=handled_only)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _report(name: str, verdict: "Verdict", violation: "Violation") -> list[str]:
    from director_async.traces.checker import RULES
    from director_async.traces.text import quote

    from .rules import word

    rule, rules = RULES[violation.rule], verdict.rules
    marked = [(">" if n == violation.line else " ", n, entry) for n, entry in violation.context]
    lines = [
        f"{name}, line {violation.line}: {violation.what}",
        "",
        *quote(marked),
        "",
        f"This breaks rule {violation.rule} (evidence: {rule.grade}). {rule.statement}",
    ]
    if field := rule.disputed_in:
        lines.append(
            f"In the {rules.name} set, `{field}` is {word(getattr(rules, field))}."
            f" Sources: {rules.evidence()[field].sources}."
        )
    if violation.unless:
        lines.append(f"It would be legal if {violation.unless}.")
    if violation.obeys:
        lines.append(f"Up to this line, the trace obeys: {', '.join(violation.obeys)}.")
    return lines
