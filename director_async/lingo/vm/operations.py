"""The operations that the machine leaves to a function of (frame, operand)."""

from functools import partial

from director_async.lingo import limits
from director_async.lingo.errors import ScriptError, Unsupported
from director_async.lingo.values import List, PropList, Symbol, Value, arithmetic, is_true, to_int
from director_async.lingo.values.chunks import KINDS, LAST, Chunk, count
from director_async.lingo.values.convert import expected
from director_async.lingo.vm import lookup, registry
from director_async.lingo.vm.frame import Frame, Routine
from director_async.lingo.vm.numbered import Numbered
from director_async.lingo.vm.objects import ABSENT, OpenObject, Scripted
from director_async.lingo.vm.references import ChunkReference, Place, Reference
from director_async.moviefile import VariableKind

Name = tuple[str, str]  # in lower case, and as written
Call = tuple[str, str, int]  # a name, and how many arguments
Variable = tuple[int, int]  # a VariableKind, and how many stack values select it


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


def call(frame: Frame, operand: Call) -> Value:
    key, name, length = operand
    return lookup.call(frame.ctx, key, name, frame.take(length))


def call_method(frame: Frame, operand: Call) -> Value:
    key, name, length = operand
    return lookup.call_method(frame.ctx, key, name, frame.take(length))


def call_builtin(frame: Frame, operand: Call) -> Value:
    """For syntax, such as `field x`, that no handler of the movie's can override."""
    return _builtin(frame, operand[0], frame.take(operand[2]))


def call_local(frame: Frame, operand: tuple[str, Routine, int]) -> Value:
    """The compiler binds a name to the script's own handler, but the first argument goes first."""
    key, routine, length = operand
    args = frame.take(length)
    if args and isinstance(args[0], OpenObject):
        outcome = args[0].answer(frame.ctx, key, args)
        if outcome is not ABSENT:
            return outcome
    if key == "new" and args and not isinstance(args[0], Scripted | None):
        return lookup.call_method(frame.ctx, key, key, args)  # an Xtra, a timeout or a member
    return Frame(frame.ctx, routine, frame.owner, args)


def call_variable(frame: Frame, operand: tuple[int, int]) -> Value:
    """The old `name(word, ...)`: an object's method, or a call whose first word is a variable."""
    kind, length = operand
    ctx, selector = frame.ctx, frame.stack.pop()
    name = _variable_name(frame, kind, selector)
    args = frame.take(length)
    word = args[0] if args else None
    target = frame.read(name)
    if target is None:
        target = ctx.movie.casts.factories.get(name.lower()) or ctx.run.xtras.find(name)
    if isinstance(word, Symbol):
        if isinstance(target, OpenObject):
            return lookup.call_method(ctx, word.key, word.name, [target, *args[1:]])
        args[0] = frame.read(word.name)
    return lookup.call(ctx, name.lower(), name, args)


def new_object(frame: Frame, operand: Call) -> Value:
    """`new script("name", args)`, and the same for a timeout or an Xtra."""
    key, name, length = operand
    args = frame.take(length)
    subject = lookup.call_method(frame.ctx, key, name, args[:1])
    return lookup.call_method(frame.ctx, "new", "new", [subject, *args[1:]])


def begin_tell(frame: Frame, _: None) -> Value:
    frame.told += (frame.ctx,)
    return _builtin(frame, "tell", [frame.stack.pop()])


def end_tell(frame: Frame, _: None) -> None:
    if frame.told:
        frame.ctx, frame.told = frame.told[-1], frame.told[:-1]


def get_chunk(frame: Frame, _: None) -> None:
    text = frame.ctx.text(frame.stack.pop())
    for chunk in _take_range(frame):
        text = chunk.read(text)
    frame.stack.append(text)


def hilite_chunk(frame: Frame, selectors: int) -> Value:
    return _builtin(frame, "hilite", [_take_chunk(frame, (VariableKind.FIELD, selectors))])


def push_reference(frame: Frame, variable: Variable) -> None:
    frame.stack.append(_take_variable(frame, variable))


def put(frame: Frame, operand: tuple[int, Variable]) -> None:
    mode, variable = operand
    _take_variable(frame, variable).put(frame.ctx, mode, frame.stack.pop())


def put_chunk(frame: Frame, operand: tuple[int, Variable]) -> None:
    mode, variable = operand
    _take_chunk(frame, variable).put(frame.ctx, mode, frame.stack.pop())


def delete_chunk(frame: Frame, variable: Variable) -> None:
    _take_chunk(frame, variable).delete()


def get_numbered(frame: Frame, which: Numbered) -> Value:
    ctx, (subject, name, selectors) = frame.ctx, which
    if subject == "the":
        return lookup.get_the(ctx, name.lower(), name)
    if subject == "last":
        return Chunk(name, LAST, 0, ctx.run.delimiter).read(ctx.text(frame.stack.pop()))
    if subject == "count":
        return count(ctx.text(frame.stack.pop()), name, ctx.run.delimiter)
    return lookup.get_property(ctx, name.lower(), name, _take_subject(frame, subject, selectors))


def set_numbered(frame: Frame, which: Numbered) -> Value:
    value, (subject, name, selectors) = frame.stack.pop(), which
    if subject == "the":
        return lookup.set_the(frame.ctx, name.lower(), name, value)
    target = _take_subject(frame, subject, selectors)
    return lookup.set_property(frame.ctx, name.lower(), name, target, value)


def _builtin(frame: Frame, key: str, args: list[Value]) -> Value:
    function = registry.builtin.find(key, args[0] if args else None)
    if function is None:
        raise ScriptError(f"{key} does not apply here")
    return function(frame.ctx, args)


def _take_subject(frame: Frame, subject: str, selectors: int) -> Value:
    if subject == "chunk":
        return _take_chunk(frame, (VariableKind.FIELD, selectors - 2 * len(KINDS)))
    if subject == "menu":
        raise Unsupported("menus")
    if subject == "castLib":
        return _builtin(frame, "castlib", [frame.stack.pop() or 1])
    return _builtin(frame, subject.lower(), frame.take(selectors))


def _take_range(frame: Frame) -> list[Chunk]:
    """From the widest chunk to the narrowest."""
    bounds = [to_int(each) for each in frame.take(2 * len(KINDS))]
    levels = zip(KINDS, bounds[::2], bounds[1::2], strict=True)
    delimiter = frame.ctx.run.delimiter
    return [Chunk(kind, first, last, delimiter) for kind, first, last in levels if first][::-1]


def _take_chunk(frame: Frame, variable: Variable) -> Reference:
    reference = _take_variable(frame, variable)
    for chunk in _take_range(frame):
        reference = ChunkReference(reference, chunk)
    return reference


def _take_variable(frame: Frame, variable: Variable) -> Reference:
    kind, selectors = variable
    if kind == VariableKind.FIELD:
        member = _builtin(frame, "member", frame.take(selectors))
        reference: Reference = lookup.get_property(frame.ctx, "ref", "ref", member)
        return reference
    name = _variable_name(frame, kind, frame.stack.pop())
    return Place(partial(frame.read, name), partial(frame.write, name))


def _variable_name(frame: Frame, kind: int, selector: Value) -> str:
    handler = frame.routine.handler
    names = handler.arguments if kind == VariableKind.ARGUMENT else handler.locals
    if isinstance(selector, Symbol):
        return selector.name
    if type(selector) is int and 0 <= selector < len(names):
        return names[selector]
    raise expected("a variable", selector)
