"""What a host may supply. Override what you need: each default is complete, and does no I/O.

The engine calls these between or inside handlers. They must not block, and must run no handlers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..model.media import Transition
from ..model.network import NetError

if TYPE_CHECKING:
    from .connections import Link
    from .net import Transfer
    from .sound import SoundChannel
    from .sprites import Sprite
    from .window import Window


class Stage:
    def draw(self, win: Window) -> None:
        """Show `win.movie.sprites` as they are now."""

    def transition(self, win: Window, transition: Transition, progress: float) -> None:
        """Show one step of a transition, in place of `draw`. The last has `progress` 1."""
        self.draw(win)

    def hit_test(self, win: Window, x: float, y: float) -> Sprite | None:
        """The sprite that a mouse event here goes to."""
        sprites = win.movie.sprites.values()
        hits = (sprite for sprite in sprites if sprite.contains(x, y) and sprite.takes_mouse)
        return max(hits, key=lambda sprite: (sprite.depth, sprite.channel), default=None)

    def poll(self) -> None:
        """Read the window system's events, and post them: no other task can run just now.

        It is called about once a millisecond while a handler spins on the mouse, the keyboard or
        the clock in real time.
        """


class Audio:
    def play(self, win: Window, channel: SoundChannel) -> None:
        """Start `channel.sound`. The engine times it by its stated duration."""

    def stop(self, win: Window, channel: SoundChannel) -> None:
        """The sound has ended, or is cut off."""


class Network:
    """Gets the URLs and addresses that the scenario's `net` and `servers` do not answer."""

    needs_realtime = False
    """True for real I/O, which virtual time would leave behind."""

    def fetch(self, transfer: Transfer) -> None:
        """Begin a request. Report back through `transfer`, now or from a background task."""
        transfer.finish(error=NetError.NOT_FOUND, reason="not found: the URL has no Reply")

    def connect(self, link: Link) -> None:
        """Begin a message connection. Report back through `link`."""
        link.opened(NetError.NO_CONNECTION)
