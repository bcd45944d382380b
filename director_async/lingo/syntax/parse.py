"""Parses Lingo text, and keeps the result: movies evaluate the same text again and again."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import TypeVar, cast

from lark import Lark, Token, UnexpectedInput
from lark.lark import PostLex

from director_async.lingo import limits
from director_async.lingo.errors import ScriptError, Unsupported
from director_async.lingo.syntax.code import Code, flatten, leave_with
from director_async.lingo.syntax.compiler import Compiler
from director_async.lingo.values.convert import brief
from director_async.lingo.vm.frame import Routine
from director_async.lingo.vm.linker import Program
from director_async.moviefile import Handler, Script, ScriptKind

T = TypeVar("T")


class _Watched(PostLex):
    """A long text takes seconds to parse."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        for token in stream:
            limits.check_resources()
            yield token


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("lingo.lark").read_text("utf-8")
    start = ["block", "expression"]
    return Lark(grammar, parser="lalr", start=start, transformer=Compiler(), postlex=_Watched())


def _remembered(compile_text: Callable[[str], T]) -> Callable[[str], T]:
    """The caches outlast a run, so they keep only a few long texts."""
    short, long = lru_cache(maxsize=4096)(compile_text), lru_cache(maxsize=16)(compile_text)
    return lambda text: short(text) if len(text) < 1_000 else long(text)


@_remembered
def compile_expression(text: str) -> Routine | None:
    """As in Director, the text counts up to its first syntax error. None if that leaves nothing."""
    text = text.replace("\r", " ").replace("\n", " ") if '"' not in text else text.strip()
    for _ in range(2):
        try:
            return _routine("value", leave_with(_parse(text, "expression")))
        except UnexpectedInput as error:
            text = text[: error.pos_in_stream]
    return None


@_remembered
def compile_statements(text: str) -> Routine:
    try:
        return _routine("do", _parse(text, "block"))
    except UnexpectedInput as error:
        # Either the text is wrong or the grammar lacks its form; the movie gets the benefit.
        raise Unsupported(f"the Lingo text {brief(text)}, at line {error.line}") from None


def _parse(text: str, start: str) -> Code:
    if len(text) > limits.SOURCE_LENGTH:
        raise ScriptError(f"Lingo text passes the limit of {limits.SOURCE_LENGTH:,} characters")
    return cast(Code, _parser().parse(text, start))


def _routine(name: str, code: Code) -> Routine:
    handler = Handler(name, (), (), (), flatten(code))
    return Program(Script(ScriptKind.MOVIE, (handler,)), 850, is_text=True).in_order[0]
