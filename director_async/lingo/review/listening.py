"""What a movie's scripts listen for, as far as their bytecode shows it."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from functools import lru_cache

from director_async import Window
from director_async.lingo.context import Context, context_of
from director_async.lingo.stage.channels import Channel
from director_async.lingo.syntax.numbered import GROUPS
from director_async.lingo.vm.flow import outline
from director_async.lingo.vm.frame import Program, Routine
from director_async.moviefile import Op

_KEYBOARD = frozenset({"key", "keycode", "keypressed", "keydown", "keyup"})
_BUTTON = frozenset({"mousedown", "mouseup"})
_CLICKS = "mousedown", "mouseup", ""
_PLACES = frozenset(
    {"clickloc", "mouseh", "mouseloc", "mousev", "mousechar", "mouseitem", "mouseline", "mouseword"}
)
_LONGEST_WORD = 24


@dataclass
class Mentions:
    names: set[str] = field(default_factory=set)
    """What handlers call or ask for, in lower case."""
    keys: set[str | int] = field(default_factory=set)
    """The characters and small numbers in those that read the keyboard."""
    words: set[str] = field(default_factory=set)
    """The short strings in those that read a field."""
    polls_button: bool = False
    """One that is not for a mouse event asks whether the button is down."""

    def add(self, routines: Iterable[Routine]) -> None:
        for each in map(_mentions, routines):
            self.names |= each.names
            self.keys |= each.keys
            self.words |= each.words
            self.polls_button |= each.polls_button


def programs_in(ctx: Context, channel: Channel) -> list[Program]:
    """Its behaviors, and its member's script."""
    casts = ctx.movie.casts
    scored = (casts[it.script] for it in (channel.span.behaviors if channel.span else ()))
    scripts = (it.script for it in (*scored, channel.content) if it)
    return [it.program for it in (*scripts, *channel.attached) if it]


def tested_sprites(win: Window) -> Set[int]:
    """Those that scripts have asked about with `intersects`, `within` or `rollOver`."""
    return context_of(win).movie.sprites.tested


def asks_for_pointer(win: Window, number: int) -> bool:
    """Whether what a click on that sprite does may depend on where it lands."""
    routines = (it.routines.get(name) for it in programs_of_sprite(win, number) for name in _CLICKS)
    return any(it and not _PLACES.isdisjoint(_mentions(it).names) for it in routines)


def programs_of_sprite(win: Window, number: int) -> list[Program]:
    ctx = context_of(win)
    channel = ctx.movie.sprites.get(number)
    return programs_in(ctx, channel) if channel else []


@lru_cache(maxsize=16_384)
def _mentions(routine: Routine) -> Mentions:
    names, constants = {routine.handler.name.lower()}, set[object]()
    before: object = None
    for op, operand in routine.handler.code:
        if op is Op.PUSH_CONSTANT:
            constants.add(operand)
        elif isinstance(operand, str):
            names.add(operand.lower())
        elif op in (Op.INTERSECTS, Op.WITHIN):
            names.add("intersects")
        elif op is Op.GET_FIELD:
            names.add("text")
        elif op is Op.GET_NUMBERED and isinstance(before, int) and isinstance(operand, int):
            names.add(GROUPS.get(operand, GROUPS[0]).names.get(before, "").lower())
        before = operand
    texts = [it for it in constants if isinstance(it, str) and 0 < len(it) <= _LONGEST_WORD]
    keys: list[str | int] = []
    if not _KEYBOARD.isdisjoint(names):
        keys += (it for it in texts if len(it) == 1)
        keys += (it for it in constants if isinstance(it, int) and 0 <= it < 128)
    words = [it for it in texts if "text" in names and it.isprintable()]
    may_poll = not _BUTTON.isdisjoint(names) and "mouse" not in routine.handler.name.lower()
    polls_button = may_poll and any(_BUTTON & it.asks for it in outline(routine).statements)
    return Mentions(names, set(keys), set(words), polls_button)
