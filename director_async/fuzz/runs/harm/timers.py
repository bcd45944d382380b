"""Timers that multiply must be stopped while the run plays, or it would never end."""

from director_async import Player, Window
from director_async.model.verdicts import Detected

MANY_TIMERS = 250
LEAST_RISES = 3
"""So many timers may be one burst. They multiply if they then double, in this many steps."""


def count_timers(stage: Window) -> int:
    return len(stage.timeouts) + sum(len(win.timeouts) for win in stage.windows.values())


def multiplying(win: Window, last_set: float | None = None) -> Detected:
    message = (
        f"storm: timers keep multiplying\nThere were {count_timers(win):,} at {win.time:,.10g} ms."
    )
    places = win.movie.definition.hooks.places_behind(win, "timeoutSet", "") or ()
    return Detected(
        message, "storm", places, None if last_set is None else ("timeoutSet", last_set)
    )


def watch_timers(player: Player) -> None:
    peaks: list[int] = []
    also = player.after_frame

    async def look() -> None:
        if (count := count_timers(player.window)) > (peaks[-1] if peaks else MANY_TIMERS):
            peaks.append(count)
            if len(peaks) > LEAST_RISES and count >= 2 * peaks[0]:
                raise multiplying(player.window)
        if also is not None:
            await also()

    player.after_frame = look
