"""A player's state, for other tasks to await."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .window import Window


class PlayerState:
    """Each is a trio-util `AsyncValue`: `await player.state.frame.wait_value(3)`."""

    def __init__(self) -> None:
        from trio_util import AsyncValue

        self.frame: AsyncValue[int] = AsyncValue(0)
        """The frame that the stage entered last."""
        self.movie: AsyncValue[str | None] = AsyncValue(None)
        self.ended: AsyncValue[str | None] = AsyncValue(None)
        """Once all is over: `Result.ended`, "error" or "cancelled"."""

    def show(self, win: Window) -> bool:
        """Returns whether anything changed."""
        changed = (self.movie.value, self.frame.value) != (win.movie.name, win.frame)
        self.movie.value, self.frame.value = win.movie.name, win.frame
        return changed
