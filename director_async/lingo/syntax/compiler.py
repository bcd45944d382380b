"""Turns the grammar's rules into the same instructions that movie files hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lark import Token, Transformer, v_args

from director_async.lingo.errors import ScriptError
from director_async.lingo.values.chunks import LAST
from director_async.lingo.values.convert import parse_number
from director_async.moviefile import Instruction, Op, VariableKind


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
    dotted: "tuple[Expression, str] | None" = field(default=None)


_OPERATORS = {
    "and": Op.AND, "or": Op.OR, "contains": Op.CONTAINS, "starts": Op.STARTS, "mod": Op.MOD,
    "<": Op.LESS, "<=": Op.LESS_OR_EQUAL, "<>": Op.NOT_EQUAL, "=": Op.EQUAL, ">": Op.GREATER,
    ">=": Op.GREATER_OR_EQUAL, "&": Op.JOIN, "&&": Op.JOIN_WITH_SPACE, "+": Op.ADD,
    "-": Op.SUBTRACT, "*": Op.MULTIPLY, "/": Op.DIVIDE,
}  # fmt: skip
_CONSTANTS: dict[str, Any] = {
    "true": 1, "false": 0, "void": None, "empty": "", "space": " ", "quote": '"', "tab": "\t",
    "enter": "\x03", "backspace": "\b", "return": "\r", "pi": math.pi,
}  # fmt: skip
_PUT = {"into": "setContents", "after": "setContentsAfter", "before": "setContentsBefore"}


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
    return _statement(Op.CALL, "return", [value])


def _statement(op: Op, name: str, args: Sequence[Code]) -> Code:
    return [*args, Instruction(Op.ARGS, len(args)), Instruction(op, name)]


def _call(op: Op, name: str, *args: Code) -> Expression:
    code: Code = [*args, Instruction(Op.ARGS_FOR_RESULT, len(args)), Instruction(op, name)]
    return Expression(code, called=(op, name, args))


def _constant(value: Any) -> Expression:
    return Expression(Instruction(Op.PUSH_CONSTANT, value))


def _symbol(name: str) -> Expression:
    return Expression(Instruction(Op.PUSH_SYMBOL, name))


def _part(whole: Expression, name: str, *bounds: Code) -> Expression:
    """`whole.name[bounds]`, which is also how a chunk is reached."""
    selectors = [_symbol(name), *filter(None, bounds)]
    part = _call(Op.CALL_METHOD, "getProp", whole, *selectors)
    part.place = _call(Op.CALL_METHOD, "getPropRef", whole.place or whole, *selectors)
    finish = [Instruction(Op.ARGS, len(selectors) + 2), Instruction(Op.CALL_METHOD, "setProp")]
    part.store = [whole.place or whole, *selectors], [*finish]
    return part


def _changeable(target: Expression) -> Code:
    if target.place is None:
        raise ScriptError("only a variable, a field or a chunk of one can be changed here")
    return target.place


@v_args(inline=True)
class Compiler(Transformer[Token, Any]):
    """A method for each rule of the grammar."""

    def block(self, *statements: Code) -> Code:
        return list(statements)

    def conditional(self, test: Code, then: Code, otherwise: Code) -> Code:
        skip, end = Label(), Label()
        return [test, (Op.JUMP_IF_FALSE, skip), then, (Op.JUMP, end), skip, otherwise, end]

    def repeat_while(self, test: Code, body: Code) -> Code:
        again, end = Label(), Label()
        return [again, test, (Op.JUMP_IF_FALSE, end), body, (Op.JUMP, again), end]

    def repeat_with(self, name: Token, first: Code, last: Code, body: Code) -> Code:
        counter = self.name(name)
        step = self.assign(counter, self.binary(counter, "+", _constant(1)))
        loop = self.repeat_while(self.binary(counter, "<=", last), [body, step])
        return [self.assign(counter, first), loop]

    def put(self, args: list[Code]) -> Code:
        return _statement(Op.CALL, "put", args)

    def put_into(self, value: Code, mode: Token, target: Expression) -> Code:
        if target.place is None and mode.lower() == "into":
            return self.assign(target, value)
        return _statement(Op.CALL_METHOD, _PUT[mode.lower()], [_changeable(target), value])

    def assign(self, target: Expression, value: Code) -> Code:
        if target.store is None:
            return _statement(Op.CALL_METHOD, "setContents", [_changeable(target), value])
        return [target.store[0], value, target.store[1]]

    def delete(self, target: Expression) -> Code:
        return _statement(Op.CALL_METHOD, "delete", [_changeable(target)])

    def declare(self, *names: Token) -> None:
        """A name that is no local or property is a global anyway."""

    def leave(self, value: Code) -> Code:
        return leave_with(value or _constant(None))

    def go(self, destination: list[Code]) -> Code:
        return _statement(Op.CALL, "go", destination)

    def play(self, destination: list[Code]) -> Code:
        return _statement(Op.CALL, "play", destination)

    def play_done(self) -> Code:
        return self.play([])

    def frame(self, frame: Expression, movie: Code) -> list[Code]:
        if frame.name.lower() in ("loop", "next", "previous"):
            return [_symbol(frame.name)]
        return [frame, movie] if movie else [frame]

    def movie(self, movie: Code) -> list[Code]:
        return [_constant(1), movie]

    def command(self, name: Token, args: list[Code]) -> Code:
        return _statement(Op.CALL, str(name), args)

    def evaluate(self, expression: Expression) -> Code:
        if expression.name:
            return _statement(Op.CALL, expression.name, [])
        if expression.called:
            return _statement(*expression.called)
        return [expression, Instruction(Op.POP, 1)]

    def binary(self, left: Code, operator: str, right: Code) -> Expression:
        return Expression([left, right, Instruction(_OPERATORS[operator.lower()])])

    def negate(self, _: Token, value: Code) -> Expression:
        return Expression([value, Instruction(Op.NEGATE)])

    def invert(self, value: Code) -> Expression:
        return Expression([value, Instruction(Op.NOT)])

    def chunk(self, kind: str, first: Code, last: Code, whole: Expression) -> Expression:
        return _part(whole, kind, first, last)

    def last_chunk(self, kind: str, whole: Expression) -> Expression:
        return _part(whole, kind, _constant(LAST))

    def chunk_count(self, _: Token, kinds: Token, whole: Code) -> Expression:
        return _call(Op.CALL_METHOD, "count", whole, _symbol(kinds[:-1]))

    def property_of(self, name: Token, subject: Expression) -> Expression:
        if subject.called and subject.called[1].lower() == "field":
            subject = _call(Op.CALL, "member", *subject.called[2])
        return self.dot(subject, name)

    def reference(self, kind: str, which: Code, library: Code) -> Expression:
        return self.call(kind, [which, library] if library else [which])

    def dot(self, subject: Expression, name: Token) -> Expression:
        if subject.dotted and name.lower() == "count":
            return _call(Op.CALL_METHOD, "count", subject.dotted[0], _symbol(subject.dotted[1]))
        code: Code = [subject, Instruction(Op.GET_OBJECT_PROPERTY, str(name))]
        store = subject, Instruction(Op.SET_OBJECT_PROPERTY, str(name))
        return Expression(code, store=store, dotted=(subject, str(name)))

    def method(self, subject: Code, name: Token, args: list[Code] | None) -> Expression:
        return _call(Op.CALL_METHOD, str(name), subject, *args or ())

    def index(self, subject: Expression, first: Code, last: Code) -> Expression:
        if subject.dotted:
            return _part(*subject.dotted, first, last)
        item = _call(Op.CALL_METHOD, "getAt", subject, first)
        finish: Code = [Instruction(Op.ARGS, 3), Instruction(Op.CALL_METHOD, "setAt")]
        item.store = [subject, first], finish
        return item

    def number(self, digits: Token) -> Expression:
        return _constant(parse_number(digits))

    def string(self, quoted: Token) -> Expression:
        return _constant(quoted[1:-1])

    def symbol(self, text: Token) -> Expression:
        return _symbol(text[1:])

    def name(self, token: Token) -> Expression:
        name = str(token)
        if name.lower() in _CONSTANTS:
            return _constant(_CONSTANTS[name.lower()])
        if name.startswith("_") and name[1:].lower() in _TOP_LEVEL:
            return Expression(Instruction(Op.GET_TOP_LEVEL, name))
        place: Code = [_symbol(name), Instruction(Op.PUSH_CHUNK_REFERENCE, VariableKind.GLOBAL)]
        store = None, Instruction(Op.SET_GLOBAL, name)
        return Expression(Instruction(Op.GET_GLOBAL, name), name, store, place)

    def call(self, name: str, args: list[Code] | None) -> Expression:
        call = _call(Op.CALL, str(name), *args or ())
        if name.lower() == "field":
            member = _call(Op.CALL, "member", *args or ())
            call.place = [member, Instruction(Op.GET_OBJECT_PROPERTY, "ref")]
        return call

    def the(self, name: Token) -> Expression:
        store = None, Instruction(Op.SET_THE, str(name))
        return Expression(Instruction(Op.GET_THE, str(name)), store=store)

    def linear_list(self, items: list[Code] | None) -> Expression:
        return _gathered(Op.MAKE_LIST, items or [])

    def property_list(self, *pairs: list[Code]) -> Expression:
        return _gathered(Op.MAKE_PROPERTY_LIST, [part for pair in pairs for part in pair])

    def pair(self, key: Expression, value: Code) -> list[Code]:
        return [_symbol(key.name) if key.name else key, value]

    def arguments(self, *args: Code) -> list[Code]:
        return list(args)

    def chunk_kind(self, word: Token) -> str:
        return str(word)

    reference_kind = chunk_kind


_TOP_LEVEL = ("global", "key", "mouse", "movie", "player", "sound", "system")


def _gathered(op: Op, items: list[Code]) -> Expression:
    return Expression([*items, Instruction(Op.ARGS_FOR_RESULT, len(items)), Instruction(op)])
