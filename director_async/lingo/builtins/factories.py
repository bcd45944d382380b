"""Factories, Director 4's older objects. A factory's own method of the same name goes first."""

from director_async.lingo import limits
from director_async.lingo.context import Context
from director_async.lingo.values import Value
from director_async.lingo.vm import lookup
from director_async.lingo.vm.objects import Scripted
from director_async.lingo.vm.registry import builtin


@builtin("factory")
def factory(ctx: Context, name: str) -> Value:
    return ctx.movie.casts.factories.get(name.lower()) or ctx.run.xtras.find(name)


@builtin("mDispose")
def dispose(subject: Scripted) -> None:
    pass


@builtin("mName")
def factory_name(subject: Scripted) -> str:
    return subject.script.name


@builtin("mPerform")
def perform(ctx: Context, subject: Scripted, name: str, *args: Value) -> Value:
    return lookup.call_method(ctx, name.lower(), name, [subject, *args])


@builtin("mPut")
def put_in_array(subject: Scripted, index: int, new: Value) -> None:
    limits.check_list(len(subject.properties))
    subject.properties[str(index)] = new


@builtin("mGet")
def get_from_array(subject: Scripted, index: int) -> Value:
    return subject.properties.get(str(index), 0)
