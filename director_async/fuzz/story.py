"""A failing schedule in words: each departure, and what came of it."""

from director_async import Choice

from .ordering import Arrival, arrivals, short_url
from .runs import Run, Subject

LONGEST_STORY = 12

_TIMES = {
    "latency": "{} took",
    "stall": "{} stalled for",
    "message": "the message from {} took",
    "hangup": "{} hung up after",
    "input": "the {} came at",
    "hold": "the {} was held for",
    "cost": "{} took",
    "busy": "{} was busy for",
    "period": "timeout {} waited",
    "jitter": "timeout {} was late by",
    "wait": "the wait in {} lasted",
    "transition": "the transition in {} lasted",
}


def tell(subject: Subject, run: Run) -> list[str]:
    """A line for each departure. Its consequence is found by playing the run without it."""
    departures, lines = run.departures, []
    for choice, answer in departures[:LONGEST_STORY]:
        line = _departure(choice, answer)
        if choice.origin is not None:
            others = {key: value for key, value in run.answers.items() if key != choice[:3]}
            line += _consequence(arrivals(run.trace), arrivals(subject.replay(others).trace))
        lines.append(line)
    if len(departures) > LONGEST_STORY:
        lines.append(f"and {len(departures) - LONGEST_STORY:,} more, in the saved schedule")
    return lines


def describe(run: Run) -> list[str]:
    """A line for each departure, without consequences."""
    return [_departure(choice, answer) for choice, answer in run.departures]


def _departure(choice: Choice, answer: int) -> str:
    subject = short_url(choice.subject) + (f" (#{choice.nth + 1})" if choice.nth else "")
    if choice.origin is not None:
        action = _TIMES.get(choice.kind, f"the {choice.kind} of {{}} was").format(subject)
        return f"{action} {_ms(answer)} ms instead of {_ms(choice.usual)}"
    if not choice.options:
        return f"the {choice.kind} {subject} was {answer} instead of {choice.usual}"
    chosen, usual = choice.options[answer], choice.options[choice.usual]
    if choice.kind == "tie":
        chosen = short_url(chosen) + (" (the later request)" if chosen == usual else "")
        return f"{chosen} went ahead of {short_url(usual)}, which was due at the same instant"
    if choice.kind == "window":
        when = choice.subject.rpartition(" at ")[2]
        return f"at {when}, window {chosen} took its turn before {usual}"
    if choice.kind == "target":
        return f"a random click landed on {chosen}"
    return f"{subject} gave {chosen} instead of {usual}"


def _ms(microseconds: int) -> str:
    return f"{microseconds / 1000:.15g}"


def _consequence(with_it: list[Arrival], without: list[Arrival]) -> str:
    for index, (this, usual) in enumerate(zip(with_it, without, strict=False)):
        if this.label != usual.label:
            came_already = any(it.label == usual.label for it in with_it[:index])
            return f", so {this.label} came before {'the next ' * came_already}{usual.label}"
        if index and this.time != usual.time:
            closeness = _closeness(with_it[index - 1], this)
            if closeness and closeness != _closeness(without[index - 1], usual):
                return f", so {this.label} came {closeness} as {with_it[index - 1].label}"
    if len(with_it) > len(without):
        return f", so {with_it[len(without)].label} came, which it otherwise does not"
    return ""


def _closeness(first: Arrival, second: Arrival) -> str | None:
    if first.time == second.time:
        return "at the same instant"
    return "in the same frame" if first.frames == second.frames else None
