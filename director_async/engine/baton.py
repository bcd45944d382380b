"""One baton passes between windows by time and then window order, so handlers never overlap."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .agenda import free_to_lead

if TYPE_CHECKING:
    from .core import Engine
    from .playhead import Playhead


class Baton:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._granted: Playhead | None = None

    def give_to_stage(self) -> None:
        """From a window that has closed. The stage finds out whose turn it is."""
        self._granted = None
        self._engine.windows.stage.driver.take_over()

    async def wait(self, head: Playhead) -> None:
        """Return when the next step of `head` is due and no other window's comes before it."""
        engine = self._engine
        clock = engine.clock
        while True:
            heads = engine.windows.playing
            times = [other.waiting.next_time() for other in heads]
            time = min(times)
            if time > clock.now:
                if not clock.skip_to(until := min(time, clock.end)):
                    await clock.wait_until(until)
                engine.guard.check_running()
                continue
            due = [other for other, its in zip(heads, times, strict=True) if its == time]
            self._granted = due[0] if len(due) == 1 else self._break_tie(due, time)
            if self._granted is not head:
                await head.driver.hand_over(self._granted.driver)
            if self._granted is head:
                return

    def _break_tie(self, heads: list[Playhead], time: int) -> Playhead:
        # One user's inputs keep their order across windows too.
        next_up = {head: head.agenda.heap[0] for head in heads if head.waiting.delivers_at(time)}
        leaders = free_to_lead(sorted(next_up.values()))
        heads = [head for head in heads if head not in next_up or next_up[head] in leaders]
        names = [head.name for head in heads]
        # Named by its instant, so that changing one tie does not renumber the later ones.
        subject = f"{' | '.join(names)} at {time / 1000:.15g} ms"
        return heads[self._engine.choices.option("window", subject, names)]
