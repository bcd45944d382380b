"""Sound channels. Nothing is heard, but a sound lasts as long as it would, with its cue points."""

from dataclasses import dataclass

from director_async import Sound
from director_async.lingo.builtins import members
from director_async.lingo.context import Context
from director_async.lingo.errors import ScriptError
from director_async.lingo.stage.score import UNKNOWN_LENGTH, to_sound
from director_async.lingo.values import List, PropList, Symbol, Value, to_int
from director_async.lingo.vm import lookup, stored
from director_async.lingo.vm.objects import OpenObject
from director_async.lingo.vm.registry import builtin, getter

_CHANNELS = 16


@dataclass(repr=False)
class Channel(OpenObject):
    ilk = "instance"
    number: int

    def __post_init__(self) -> None:
        if not 1 <= self.number <= _CHANNELS:
            raise ScriptError(f"there is no sound channel {self.number}")

    def __repr__(self) -> str:
        return f"sound({self.number})"

    def as_number(self) -> int:
        return self.number

    def state(self, ctx: Context) -> dict[str, Value]:
        return ctx.run.sound_channels.setdefault(
            self.number, {"member": None, "playlist": List([])}
        )

    def get(self, ctx: Context, name: str) -> Value:
        return stored.fetch(self.state(ctx), stored.SOUND_CHANNEL, name)

    def set(self, ctx: Context, name: str, value: Value) -> Value:
        return stored.keep(self.state(ctx), stored.SOUND_CHANNEL, name, value)


@builtin("sound")
def sound(ctx: Context, first: Value, *rest: Value) -> Value:
    """`sound(1)`, or the older command `sound stop 1`."""
    if not isinstance(first, Symbol):
        return Channel(to_int(first))
    key = "stop" if first.key == "close" else first.key
    return lookup.call_method(
        ctx, key, first.name, [Channel(to_int(rest[0]) if rest else 1), *rest[1:]]
    )


@builtin("puppetSound")
def puppet_sound(ctx: Context, *args: Value) -> None:
    number, which = (to_int(args[0]), args[1]) if len(args) > 1 else (1, args[0] if args else 0)
    channel = Channel(max(number, 1))
    play(ctx, channel, which) if which else stop(ctx, channel)


@builtin("play playNext")
def play(ctx: Context, channel: Channel, what: Value = None) -> None:
    """Given nothing, it plays the whole playlist as one sound."""
    state = channel.state(ctx)
    entries = [what] if what is not None else playlist(ctx, channel).items
    state["playlist"] = List([])
    chosen = [members.member(ctx, _member_of(entry)) for entry in entries]
    sounds = [to_sound(it.content.source) for it in chosen if it.content.source]
    if not sounds:
        ctx.win.note("ignored", f"sound {channel.number} has no member to play")
        return
    state["member"] = chosen[0]
    length = sum(each.duration for each in sounds)
    ctx.win.sound(channel.number).play(Sound(sounds[0].name, length, sounds[0].cues))


def _member_of(entry: Value) -> Value:
    if not isinstance(entry, PropList):
        return entry
    position = entry.find(Symbol("member"))
    return None if position is None else entry.items[position]


@builtin("playFile")
def play_file(ctx: Context, channel: Channel, name: str) -> None:
    ctx.not_modelled("playFile", name)
    ctx.win.sound(channel.number).play(Sound(name, UNKNOWN_LENGTH))


@builtin("stop pause")
def stop(ctx: Context, channel: Channel) -> None:
    ctx.win.sound(channel.number).stop()


@builtin("getPlayList")
def playlist(ctx: Context, channel: Channel) -> List:
    entries = channel.get(ctx, "playlist")
    return entries if type(entries) is List else List([])


@builtin("setPlayList")
def set_playlist(ctx: Context, channel: Channel, entries: List) -> None:
    channel.state(ctx)["playlist"] = List(list(entries))


@builtin("queue")
def queue(ctx: Context, channel: Channel, entry: Value) -> None:
    set_playlist(ctx, channel, List([*playlist(ctx, channel), entry]))


@builtin("soundBusy isBusy")
def is_busy(ctx: Context, number: int) -> bool:
    ctx.run.meter.watching = True
    return 1 <= number <= _CHANNELS and ctx.win.sound(number).busy


@getter("status")
def status(ctx: Context, channel: Channel) -> int:
    return 3 if is_busy(ctx, channel.number) else 0


def _declare_effect(name: str) -> None:
    @builtin(name)
    def effect(ctx: Context, channel: Channel) -> None:
        ctx.not_modelled(name)


for _name in ("breakLoop", "fadeIn", "fadeOut", "fadeTo", "rewind"):
    _declare_effect(_name)
