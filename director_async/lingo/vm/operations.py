"""Steps on the stack, variables and properties. Each is a function of (frame, operand)."""

from director_async.lingo import limits
from director_async.lingo.errors import ScriptError
from director_async.lingo.values import List, PropList, Value, arithmetic, is_true
from director_async.lingo.vm import lookup
from director_async.lingo.vm.frame import Frame

Name = tuple[str, str]  # in lower case, and as written
Call = tuple[str, str, int]  # a name, and how many arguments


def fail(frame: Frame, error: tuple[type[ScriptError], str]) -> None:
    raise error[0](error[1])


def negate(frame: Frame, _: None) -> None:
    frame.stack[-1] = arithmetic.negate(frame.stack[-1])


def invert(frame: Frame, _: None) -> None:
    frame.stack[-1] = 0 if is_true(frame.stack[-1]) else 1


def join(frame: Frame, separator: str) -> None:
    right, text = frame.stack.pop(), frame.ctx.text
    joined = frame.stack[-1] = text(frame.stack[-1]) + separator + text(right)
    limits.check_string(len(joined))


def swap(frame: Frame, _: None) -> None:
    frame.stack += reversed(frame.take(2))


def peek(frame: Frame, depth: int) -> None:
    frame.stack.append(frame.stack[-1 - depth])


def make_list(frame: Frame, length: int) -> None:
    frame.stack.append(List(frame.take(length)))


def make_property_list(frame: Frame, length: int) -> None:
    values = frame.take(length)
    frame.stack.append(PropList(values[0:-1:2], values[1::2]))


def get_global(frame: Frame, name: Name) -> None:
    frame.stack.append(frame.ctx.run.get_global(name[0]))


def set_global(frame: Frame, name: Name) -> None:
    frame.ctx.run.set_global(name[1], frame.stack.pop())


def get_named(frame: Frame, name: Name) -> None:
    frame.stack.append(frame.read(name[1]))


def set_named(frame: Frame, name: Name) -> None:
    frame.write(name[1], frame.stack.pop())


def get_own(frame: Frame, name: Name) -> None:
    owner = frame.owner and frame.owner.owner_of(name[0])
    frame.stack.append(owner.properties[name[0]] if owner else None)


def set_own(frame: Frame, name: Name) -> None:
    assert frame.owner, "only compiled text has no script, and it names no properties"
    frame.owner.set(frame.ctx, name[0], frame.stack.pop())


def get_property(frame: Frame, name: Name) -> Value:
    return lookup.get_property(frame.ctx, name[0], name[1], frame.stack.pop())


def set_property(frame: Frame, name: Name) -> Value:
    return lookup.set_property(frame.ctx, *name, *frame.take(2))


def get_the(frame: Frame, call: Call) -> Value:
    frame.take(call[2])
    return lookup.get_the(frame.ctx, call[0], call[1])


def set_the(frame: Frame, name: Name) -> Value:
    return lookup.set_the(frame.ctx, *name, frame.stack.pop())
