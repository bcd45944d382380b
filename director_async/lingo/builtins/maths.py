"""Numbers."""

import math
import operator
from collections.abc import Callable

from director_async.lingo.context import Context
from director_async.lingo.values import Value, to_int, to_number
from director_async.lingo.values.convert import MAX_INTEGER, round_to_int, wrap
from director_async.lingo.vm.registry import builtin, getter, set_the, the


def _declare_function(name: str, function: Callable[[float], float]) -> None:
    @builtin(name)
    @getter(name)
    def apply(number: float) -> float:
        return _ieee(function, number)


def _declare_bitwise(name: str, function: Callable[[int, int], int]) -> None:
    @builtin(name)
    def apply(a: int, b: int) -> int:
        return function(a, b)


def _ieee(function: Callable[..., float], *numbers: float) -> float:
    try:
        return function(*numbers)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


for _name in ("atan", "cos", "exp", "log", "sin", "tan"):
    _declare_function(_name, getattr(math, _name))
_declare_bitwise("bitAnd", operator.and_)
_declare_bitwise("bitOr", operator.or_)
_declare_bitwise("bitXor", operator.xor)


@builtin("bitNot")
@getter("bitNot")
def bit_not(bits: int) -> int:
    return ~bits


@builtin("abs")
@getter("abs")
def absolute(value: Value) -> int | float:
    number = abs(to_number(value))
    return wrap(number) if isinstance(number, int) else number


@builtin("sqrt")
@getter("sqrt")
def square_root(value: Value) -> int | float:
    number = to_number(value)
    root = math.sqrt(max(number, 0))
    return round_to_int(root) if isinstance(number, int) else root


@builtin("power")
def power(base: float, exponent: float) -> float:
    return _ieee(math.pow, base, exponent)


@builtin("pi")
@the("pi")
def pi() -> float:
    return math.pi


@builtin("random")
def random(ctx: Context, first: int, last: Value = None) -> int:
    low, high = (1, first) if last is None else (first, to_int(last))
    return ctx.win.random.randint(low, max(low, high))


@the("randomSeed")
def random_seed(ctx: Context) -> int:
    if ctx.run.seed is None:
        set_random_seed(ctx, ctx.win.random.randrange(MAX_INTEGER))
    return to_int(ctx.run.seed)


@set_the("randomSeed")
def set_random_seed(ctx: Context, seed: int) -> None:
    ctx.run.seed = seed
    ctx.win.random.seed(seed)


@the("maxInteger")
def max_integer() -> int:
    return MAX_INTEGER


@the("floatPrecision")
def float_precision(ctx: Context) -> int:
    return ctx.run.precision


@set_the("floatPrecision")
def set_float_precision(ctx: Context, digits: int) -> None:
    ctx.run.precision = min(digits, 15)
