"""The options that change any scenario, whether it comes from Python or from a movie file."""

import functools
import re
from typing import TYPE_CHECKING, Any

from director_async import Between, Click, ClickAnySprite, Input, Key, Rules, Scenario
from director_async.model.errors import InputError
from director_async.model.times import Time

if TYPE_CHECKING:
    from .target import Target

_NUMBER = r"\d+(?:\.\d+)?"
_TIME = rf"{_NUMBER}(?:\.\.{_NUMBER})?"
_WHEN = rf"@({_TIME})(?:\+({_TIME}))?"
MOST_RANDOM_CLICKS = 10_000


def apply_options(scenario: Scenario, target: "Target") -> Scenario:
    rules = scenario.rules if target.rules is None else Rules.named(target.rules)
    rules = changed_rules(rules, target.rule)
    seconds = scenario.seconds if target.seconds is None else target.seconds
    scenario = scenario.replace(rules=rules, seconds=seconds)
    if (target.random_clicks or 0) > MOST_RANDOM_CLICKS:
        raise InputError(f"--random-clicks is at most {MOST_RANDOM_CLICKS}")
    any_time = Between(0, (seconds or 60) * 1000)
    inputs: list[Input] = [
        *map(_click, target.click or ()),
        *map(_key, target.key or ()),
        *(ClickAnySprite(at=any_time) for _ in range(target.random_clicks or 0)),
    ]
    return scenario.replace(inputs=[*scenario.inputs, *inputs])


def parse_time(text: str, option: str) -> Time:
    """Milliseconds, as `300` or `20..400`."""
    if not re.fullmatch(_TIME, text.strip()):
        raise InputError(f"{option} takes milliseconds, as 300 or 20..400, not {text!r}")
    low, _, high = text.partition("..")
    return Between(float(low), float(high)) if high else float(low)


def _click(text: str) -> Click:
    if not (match := re.fullmatch(rf"(-?\d+),(-?\d+){_WHEN}", text.replace(" ", ""))):
        raise InputError(f"--click takes X,Y@MS, such as 32,48@500, not {text!r}")
    x, y, at, hold = match.groups("0")
    return Click(int(x), int(y), at=parse_time(at, "--click"), hold=parse_time(hold, "--click"))


def _key(text: str) -> Key:
    if not (match := re.fullmatch(rf"(.+){_WHEN}", text, re.DOTALL)):
        raise InputError(f"--key takes KEY@MS, such as a@500 or left@500+200, not {text!r}")
    char, at, hold = match.groups("0")
    return Key(char, at=parse_time(at, "--key"), hold=parse_time(hold, "--key"))


def changed_rules(rules: Rules, changes: list[str] | None) -> Rules:
    return functools.reduce(_changed, changes or (), rules)


def _changed(rules: Rules, change: str) -> Rules:
    name, is_pair, text = change.partition("=")
    if not is_pair:
        raise InputError(f"--rule takes FIELD=VALUE, such as go=defer, not {change!r}")
    words: dict[str, Any] = {"true": True, "yes": True, "false": False, "no": False}
    value = int(text) if text.isdecimal() else words.get(text.lower(), text)
    if isinstance(getattr(rules, name, None), frozenset):
        value = frozenset(text.replace(",", " ").split()) - {"none"}
    return rules.replace(**{name: value})
