"""Options that several commands share are written once, as the fields of a dataclass."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., None]


def spliced(group: type, *, leading: int) -> Callable[[Command], Command]:
    """Show typer the fields of `group` in place of the parameter of that type.

    The `leading` fields come before the command's own options, and the others after them.
    """
    fields = list(inspect.signature(group).parameters.values())

    def splice(function: Command) -> Command:
        own = list(inspect.signature(function, eval_str=True).parameters.values())
        at = [it.annotation for it in own].index(group)
        shown = (*own[:at], *fields[:leading], *own[at + 1 :], *fields[leading:])
        parameters = [it.replace(kind=it.KEYWORD_ONLY) for it in shown]

        @functools.wraps(function)
        def command(*earlier: Any, **values: Any) -> None:
            gathered = group(**{it.name: values.pop(it.name) for it in fields})
            function(*earlier, gathered, **values)

        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {it.name: it.annotation for it in parameters}
        return command

    return splice
