"""Finding Xtras and XObjects."""

import re

from director_async.lingo.context import Context
from director_async.lingo.values import List, PropList, Value
from director_async.lingo.vm.registry import builtin, the
from director_async.lingo.xtras.bridge import Xtra


def library_name(path: str) -> str:
    return re.split(r"[:\\/]", path)[-1].partition(".")[0]


@builtin("xtra")
def xtra(ctx: Context, which: Value) -> Xtra:
    known = list(ctx.run.xtras.by_name.values())
    if isinstance(which, int) and 1 <= which <= len(known):
        return known[which - 1]
    return ctx.run.xtras.require(ctx.text(which))


@builtin("openXlib")
def open_library(ctx: Context, path: str) -> None:
    """Opening one that we lack is harmless until a script uses it."""
    name = library_name(path)
    if ctx.run.xtras.find(name) is None and name not in ctx.run.lacking_libraries:
        ctx.not_modelled("openXlib", name)
        ctx.run.lacking_libraries.append(name)


@the("numberOfXtras")
def xtra_count(ctx: Context) -> int:
    return len(ctx.run.xtras.by_name)


@the("xtraList scriptingXtraList")
def xtra_list(ctx: Context) -> List:
    names = (each.name for each in ctx.run.xtras.by_name.values())
    return List([PropList.of([("name", name), ("version", "1.0")]) for name in names])
