"""Asking how far a sound channel has played. The answers are live inside a loop."""

from director_async.lingo.builtins.lists import get_a_prop
from director_async.lingo.builtins.sound import CHANNELS, Channel
from director_async.lingo.context import Context
from director_async.lingo.stage.playlist import Playlist
from director_async.lingo.values import Symbol, Value, to_int
from director_async.lingo.vm.registry import builtin, getter

_IDLE, _QUEUED, _PLAYING, _PAUSED = 0, 2, 3, 4


def _poll(ctx: Context, channel: Channel) -> Playlist:
    ctx.run.meter.watching = True
    return channel.playlist(ctx)


@builtin("soundBusy isBusy")
def is_busy(ctx: Context, number: int) -> bool:
    return 1 <= number <= CHANNELS and status(ctx, Channel(number)) == _PLAYING


@getter("status")
def status(ctx: Context, channel: Channel) -> int:
    playlist = _poll(ctx, channel)
    if playlist.has_more() or ctx.win.sound(channel.number).busy:
        return _PLAYING
    return _PAUSED if playlist.paused_at is not None else _QUEUED if playlist.waiting else _IDLE


@getter("member")
def member(ctx: Context, channel: Channel) -> Value:
    entry = _poll(ctx, channel).current
    return entry and get_a_prop(entry.options, Symbol("member"))


@getter("currentTime")
def position(ctx: Context, channel: Channel) -> float:
    paused_at = _poll(ctx, channel).paused_at
    return float(ctx.win.sound(channel.number).position if paused_at is None else paused_at)


@getter("elapsedTime")
def elapsed(ctx: Context, channel: Channel) -> float:
    playlist = _poll(ctx, channel)
    return float(ctx.win.now - playlist.began) if playlist.current else position(ctx, channel)


@getter("endTime")
def end(ctx: Context, channel: Channel) -> float:
    entry = _poll(ctx, channel).current
    return float(entry.end if entry else 0)


def _cues_passed(ctx: Context, channel: Channel) -> list[str]:
    reached, entry = position(ctx, channel), channel.playlist(ctx).current
    sound = entry.sound if entry else ctx.win.sound(channel.number).sound
    return [name for name, offset in sound.cue_points if offset <= reached] if sound else []


@getter("mostRecentCuePoint")
def last_cue(ctx: Context, channel: Channel) -> int:
    return len(_cues_passed(ctx, channel))


@builtin("isPastCuePoint")
def is_past(ctx: Context, channel: Channel, cue: Value) -> int:
    """For a name, how many cue points of that name it has passed."""
    passed = _cues_passed(ctx, channel)
    if isinstance(cue, str):
        return sum(name.lower() == cue.lower() for name in passed)
    return 1 <= to_int(cue) <= len(passed)
