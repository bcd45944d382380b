"""Pieces of bytecode, and how they are put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from director_async.lingo.errors import ScriptError
from director_async.moviefile import Instruction, Op


class Label:
    """Marks a place in the code; a jump has one for its operand until `flatten`."""


Code: TypeAlias = "Instruction | Label | Expression | tuple[Op, Label] | list[Code] | None"


@dataclass
class Expression:
    """Code that pushes a value, and what is needed to change that value instead."""

    code: Code
    name: str = ""  # of a bare word
    store: "tuple[Code, Code] | None" = None  # what goes before and after the new value
    place: Code = None  # pushes a reference, for text that is changed in part
    called: "tuple[Op, str, Sequence[Code]] | None" = None
    dotted: "tuple[Expression, str] | None" = None


def flatten(code: Code) -> tuple[Instruction, ...]:
    flat: list[Any] = []
    labels: dict[Label, int] = {}
    pending = [Instruction(Op.EXIT), code]
    while pending:
        match item := pending.pop():
            case list():
                pending += reversed(item)
            case Expression():
                pending.append(item.code)
            case Label():
                labels[item] = len(flat)
            case tuple():
                flat.append(item)
    return tuple(Instruction(op, labels[x] if isinstance(x, Label) else x) for op, x in flat)


def leave_with(value: Code) -> Code:
    return statement(Op.CALL, "return", [value])


def statement(op: Op, name: str, args: Sequence[Code]) -> Code:
    return [*args, Instruction(Op.ARGS, len(args)), Instruction(op, name)]


def calling(op: Op, name: str, *args: Code) -> Expression:
    code: Code = [*args, Instruction(Op.ARGS_FOR_RESULT, len(args)), Instruction(op, name)]
    return Expression(code, called=(op, name, args))


def constant(value: Any) -> Expression:
    return Expression(Instruction(Op.PUSH_CONSTANT, value))


def symbol(name: str) -> Expression:
    return Expression(Instruction(Op.PUSH_SYMBOL, name))


def part_of(whole: Expression, name: str, *bounds: Code) -> Expression:
    """`whole.name[bounds]`, which is also how a chunk is reached."""
    selectors = [symbol(name), *filter(None, bounds)]
    part = calling(Op.CALL_METHOD, "getProp", whole, *selectors)
    part.place = calling(Op.CALL_METHOD, "getPropRef", whole.place or whole, *selectors)
    finish = [Instruction(Op.ARGS, len(selectors) + 2), Instruction(Op.CALL_METHOD, "setProp")]
    part.store = [whole.place or whole, *selectors], [*finish]
    return part


def changeable(target: Expression) -> Code:
    if target.place is None:
        raise ScriptError("only a variable, a field or a chunk of one can be changed here")
    return target.place


def gathered(op: Op, items: list[Code]) -> Expression:
    return Expression([*items, Instruction(Op.ARGS_FOR_RESULT, len(items)), Instruction(op)])
