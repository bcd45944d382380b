"""Scripts, their instances, and other objects whose names are not known in advance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from director_async.lingo import limits
from director_async.lingo.errors import ScriptError
from director_async.lingo.values import LingoObject, Value
from director_async.lingo.vm.events import event_handler
from director_async.lingo.vm.frame import Frame, Routine
from director_async.lingo.vm.machine import execute

if TYPE_CHECKING:
    from director_async import Handler
    from director_async.lingo.context import Context
    from director_async.lingo.vm.linker import Program

ABSENT: Final = object()


class OpenObject(LingoObject):
    """Names are in lower case. `answer` is asked before the builtins, the others after them."""

    __slots__ = ()

    def answer(self, ctx: Context, name: str, args: list[Value]) -> Value:
        """The outcome of a call whose first argument is this object, or ABSENT."""
        return ABSENT

    def get(self, ctx: Context, name: str) -> Value:
        return ABSENT

    def set(self, ctx: Context, name: str, value: Value) -> Value:
        return ABSENT


class Scripted(OpenObject):
    """Has handlers and properties, and inherits more of both from its `ancestor`."""

    __slots__ = ("program", "properties", "script")
    script: Script

    def __init__(self, program: Program) -> None:
        self.program = program
        self.properties: dict[str, Value] = dict.fromkeys(program.properties)

    def __getitem__(self, name: str) -> Value:
        """A property, for Python code such as an invariant."""
        owner = self.owner_of(name.lower())
        if owner is None:
            raise KeyError(name)
        return owner.properties[name.lower()]

    @property
    def script_name(self) -> str:
        """With `find_handler`, this makes it a script to the engine: an actor or a behavior."""
        return self.script.name or f"script {self.script.label}"

    def find_handler(self, name: str) -> Handler | None:
        found = self.find(name.lower())
        return found and event_handler(*found, self)

    def ancestors(self) -> Iterator[Scripted]:
        link = self
        for _ in range(limits.CALL_DEPTH):
            link = link.properties.get("ancestor")  # type: ignore[assignment]
            if not isinstance(link, Scripted):
                return
            yield link
        raise ScriptError(f"the ancestors of {self!r} never end")

    def owner_of(self, name: str) -> Scripted | None:
        if name in self.properties:
            return self
        for ancestor in self.ancestors():
            if name in ancestor.properties:
                return ancestor
        return None

    def find(self, name: str) -> tuple[Routine, Scripted] | None:
        """A handler, and the object whose properties it sees."""
        if routine := self.program.routines.get(name):
            return routine, self
        for ancestor in self.ancestors():
            if routine := ancestor.program.routines.get(name):
                return routine, ancestor
        return None

    def answer(self, ctx: Context, name: str, args: list[Value]) -> Value:
        found = self.find(name)
        return ABSENT if found is None else Frame(ctx, found[0], found[1], args)

    def get(self, ctx: Context, name: str) -> Value:
        owner = self.owner_of(name)
        return ABSENT if owner is None else owner.properties[name]

    def set(self, ctx: Context, name: str, value: Value) -> None:
        (self.owner_of(name) or self).properties[name] = value


class Script(Scripted):
    """A script member or a factory. With no instance, its handlers use its own properties."""

    __slots__ = ("label", "name")
    ilk = "script"

    def __init__(self, program: Program, name: str, number: int) -> None:
        super().__init__(program)
        self.script = self
        self.name = name
        self.label = f'"{name}"' if name else str(number)

    def __repr__(self) -> str:
        return f"(script {self.label})"

    def answer(self, ctx: Context, name: str, args: list[Value]) -> Value:
        if name not in ("new", "birth", "mnew"):
            return super().answer(ctx, name, args)
        child = Instance(ctx, self)
        if name == "mnew":
            child.properties["me"] = child  # factory methods read it as a property
        routine = self.program.routines.get(name)
        if routine is None:
            return child
        frame = Frame(ctx, routine, child, [child, *args[1:]])
        return _constructed(frame, child) if name == "mnew" else frame


async def _constructed(frame: Frame, child: Instance) -> Instance:
    """A factory gives its instance whatever mNew returns."""
    await execute(frame)
    return child


class Instance(Scripted):
    __slots__ = ("serial",)
    ilk = "instance"

    def __init__(self, ctx: Context, script: Script) -> None:
        super().__init__(script.program)
        self.script = script
        self.serial = next(ctx.run.serials)  # Director shows an address, which would not replay

    def __repr__(self) -> str:
        return f'<offspring "{self.script.name}" 1 {self.serial:x}>'
