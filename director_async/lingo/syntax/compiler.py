"""Turns the grammar's rules into the same instructions that movie files hold."""

import math
from typing import Any

from lark import Token, Transformer, v_args

from director_async.lingo.syntax.code import (
    Code,
    Expression,
    Label,
    calling,
    changeable,
    constant,
    gathered,
    leave_with,
    part_of,
    statement,
    symbol,
)
from director_async.lingo.values.chunks import LAST
from director_async.lingo.values.convert import parse_number
from director_async.moviefile import Instruction, Op, VariableKind

_OPERATORS = {
    "and": Op.AND, "or": Op.OR, "contains": Op.CONTAINS, "starts": Op.STARTS, "mod": Op.MOD,
    "<": Op.LESS, "<=": Op.LESS_OR_EQUAL, "<>": Op.NOT_EQUAL, "=": Op.EQUAL, ">": Op.GREATER,
    ">=": Op.GREATER_OR_EQUAL, "&": Op.JOIN, "&&": Op.JOIN_WITH_SPACE, "+": Op.ADD,
    "-": Op.SUBTRACT, "*": Op.MULTIPLY, "/": Op.DIVIDE, "intersects": Op.INTERSECTS,
    "within": Op.WITHIN,
}  # fmt: skip
_CONSTANTS: dict[str, Any] = {
    "true": 1, "false": 0, "void": None, "empty": "", "space": " ", "quote": '"', "tab": "\t",
    "enter": "\x03", "backspace": "\b", "return": "\r", "pi": math.pi,
}  # fmt: skip
_PUT = {"into": "setContents", "after": "setContentsAfter", "before": "setContentsBefore"}
_TOP_LEVEL = ("global", "key", "mouse", "movie", "player", "sound", "system")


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
        step = self.assign(counter, self.binary(counter, "+", constant(1)))
        loop = self.repeat_while(self.binary(counter, "<=", last), [body, step])
        return [self.assign(counter, first), loop]

    def put(self, args: list[Code]) -> Code:
        return statement(Op.CALL, "put", args)

    def put_into(self, value: Code, mode: Token, target: Expression) -> Code:
        if target.place is None and mode.lower() == "into":
            return self.assign(target, value)
        return statement(Op.CALL_METHOD, _PUT[mode.lower()], [changeable(target), value])

    def assign(self, target: Expression, value: Code) -> Code:
        if target.store is None:
            return statement(Op.CALL_METHOD, "setContents", [changeable(target), value])
        return [target.store[0], value, target.store[1]]

    def delete(self, target: Expression) -> Code:
        return statement(Op.CALL_METHOD, "delete", [changeable(target)])

    def declare(self, *names: Token) -> None:
        """A name that is no local or property is a global anyway."""

    def leave(self, value: Code = None) -> Code:
        return leave_with(value or constant(None))

    def tell(self, window: Code, told: Code) -> Code:
        return [window, Instruction(Op.BEGIN_TELL), told, Instruction(Op.END_TELL)]

    def sound(self, _: Token, action: Token, args: list[Code]) -> Code:
        return statement(Op.CALL, "sound", [symbol(str(action)), *args])

    def go(self, destination: list[Code]) -> Code:
        return statement(Op.CALL, "go", destination)

    def play(self, destination: list[Code]) -> Code:
        return statement(Op.CALL, "play", destination)

    def play_done(self) -> Code:
        return self.play([])

    def frame(self, frame: Expression, movie: Code) -> list[Code]:
        if frame.name.lower() in ("loop", "next", "previous"):
            return [symbol(frame.name)]
        return [frame, movie] if movie else [frame]

    def movie(self, movie: Code) -> list[Code]:
        return [constant(1), movie]

    def command(self, name: Token, args: list[Code]) -> Code:
        return statement(Op.CALL, str(name), args)

    def evaluate(self, expression: Expression) -> Code:
        if expression.name:
            return statement(Op.CALL, expression.name, [])
        if expression.called:
            return statement(*expression.called)
        return [expression, Instruction(Op.POP, 1)]

    def binary(self, left: Code, operator: str, right: Code) -> Expression:
        return Expression([left, right, Instruction(_OPERATORS[operator.lower()])])

    def negate(self, _: Token, value: Code) -> Expression:
        return Expression([value, Instruction(Op.NEGATE)])

    def invert(self, value: Code) -> Expression:
        return Expression([value, Instruction(Op.NOT)])

    def chunk(self, kind: str, first: Code, last: Code, whole: Expression) -> Expression:
        return part_of(whole, kind, first, last)

    def last_chunk(self, kind: str, whole: Expression) -> Expression:
        return part_of(whole, kind, constant(LAST))

    def chunk_count(self, _: Token, kinds: Token, whole: Code) -> Expression:
        return calling(Op.CALL_METHOD, "count", whole, symbol(kinds[:-1]))

    def property_of(self, name: Token, subject: Expression) -> Expression:
        if subject.called and subject.called[1].lower() == "field":
            subject = calling(Op.CALL, "member", *subject.called[2])
        return self.dot(subject, "".join(name.split()))

    def reference(self, kind: str, which: Code, library: Code) -> Expression:
        return self.call(kind, [which, library] if library else [which])

    def dot(self, subject: Expression, name: str) -> Expression:
        if subject.dotted and name.lower() == "count":
            return calling(Op.CALL_METHOD, "count", subject.dotted[0], symbol(subject.dotted[1]))
        code: Code = [subject, Instruction(Op.GET_OBJECT_PROPERTY, str(name))]
        store = subject, Instruction(Op.SET_OBJECT_PROPERTY, str(name))
        return Expression(code, store=store, dotted=(subject, str(name)))

    def method(self, subject: Code, name: Token, args: list[Code] | None) -> Expression:
        return calling(Op.CALL_METHOD, str(name), subject, *args or ())

    def index(self, subject: Expression, first: Code, last: Code) -> Expression:
        if subject.dotted:
            return part_of(*subject.dotted, first, last)
        item = calling(Op.CALL_METHOD, "getAt", subject, first)
        finish: Code = [Instruction(Op.ARGS, 3), Instruction(Op.CALL_METHOD, "setAt")]
        item.store = [subject, first], finish
        return item

    def number(self, digits: Token) -> Expression:
        return constant(parse_number(digits))

    def string(self, quoted: Token) -> Expression:
        return constant(quoted[1:-1])

    def symbol(self, text: Token) -> Expression:
        return symbol(text[1:])

    def name(self, token: Token) -> Expression:
        name = str(token)
        if name.lower() in _CONSTANTS:
            return constant(_CONSTANTS[name.lower()])
        if name.startswith("_") and name[1:].lower() in _TOP_LEVEL:
            return Expression(Instruction(Op.GET_TOP_LEVEL, name))
        place: Code = [symbol(name), Instruction(Op.PUSH_CHUNK_REFERENCE, VariableKind.GLOBAL)]
        store = None, Instruction(Op.SET_GLOBAL, name)
        return Expression(Instruction(Op.GET_GLOBAL, name), name, store, place)

    def call(self, name: str, args: list[Code] | None) -> Expression:
        call = calling(Op.CALL, str(name), *args or ())
        if name.lower() == "field":
            member = calling(Op.CALL, "member", *args or ())
            call.place = [member, Instruction(Op.GET_OBJECT_PROPERTY, "ref")]
        return call

    def the(self, words: Token) -> Expression:
        name = "".join(words.split())
        store = None, Instruction(Op.SET_THE, str(name))
        return Expression(Instruction(Op.GET_THE, str(name)), store=store)

    def linear_list(self, items: list[Code] | None) -> Expression:
        return gathered(Op.MAKE_LIST, items or [])

    def property_list(self, *pairs: list[Code]) -> Expression:
        return gathered(Op.MAKE_PROPERTY_LIST, [part for pair in pairs for part in pair])

    def pair(self, key: Expression, value: Code) -> list[Code]:
        return [symbol(key.name) if key.name else key, value]

    def arguments(self, *args: Code) -> list[Code]:
        return list(args)

    def chunk_kind(self, word: Token) -> str:
        return str(word)

    reference_kind = chunk_kind
