"""Where the playhead is bound."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ..model.movie import Movie

if TYPE_CHECKING:
    from .drivers import Driver
    from .live_movie import LiveMovie


class Jump(NamedTuple):
    frame: int
    movie: Movie | None = None


class Return(NamedTuple):
    """Where `play done` goes back to, and the task that is parked until then."""

    frame: int
    movie: LiveMovie
    caller: Driver | None
