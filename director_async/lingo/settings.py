"""The world that a movie finds itself in."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from director_async import Between
from director_async.lingo.xtras.bridge import Xtras


@dataclass(frozen=True)
class Settings:
    serve: Mapping[str, Path]
    latency: float | Between
    stall: float | Between | None
    run_mode: str
    params: Mapping[str, str]
    date: datetime.datetime
    xtras: Xtras
    stubs: frozenset[str]  # in lower case
