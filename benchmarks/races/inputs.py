"""Races between a click and the frame loop."""

from director_async import Between, Click, Scenario, Span

from .common import BUTTON, Hold, movie, replies

ANY_TIME = Click(5, 5, at=Between(0, 2000, usually=450))


def skip_before_poll(repaired):
    class Main:
        def start_movie(self, win):
            win.net.get_text("level")

        async def mouse_up(self, win):
            if "level" in win.globals if repaired else win.net.last.state == "Complete":
                await win.go(2)

    class Poll(Hold):
        def enter_frame(self, win):
            assert win.frame == 1 or "level" in win.globals, "Skip beat the poll"

        async def exit_frame(self, win):
            if win.net.last.done:
                win.globals["level"] = win.net.last.text
            await super().exit_frame(win)

    main = movie(Main, frames=2, frame_script=Poll)
    return Scenario(main, net=replies("level"), inputs=[ANY_TIME], seconds=0.6)


def click_while_blocked(repaired):
    class Buy:
        async def mouse_up(self, win):
            for _ in range(9):
                await win.update_stage()
                await win.tempo_wait()
            if repaired:
                win.flush_input()
            await win.go(2)

    class Confirm:
        def begin_sprite(self, win):
            self.drawn_at = win.now

        def mouse_down(self, win):
            assert win.devices.pressed_at / 1000 >= self.drawn_at, "confirmed before it was drawn"

    sprites = [
        Span(Buy, channel=1, first=1, last=1, rect=BUTTON),
        Span(Confirm, channel=1, first=2, last=2, rect=BUTTON),
    ]
    clicks = [Click(5, 5, at=100), Click(5, 5, at=Between(101, 8000, usually=800))]
    return Scenario(movie(object, frames=2, sprites=sprites), inputs=clicks, seconds=1)


def half_finished_update(repaired):
    class Inventory:
        def start_movie(self, win):
            self.bag, self.room, self.totalled = ["chair"], [], False
            win.net.get_text("prices")
            win.actors.append(self)

        def step_frame(self, win):
            if win.net.last.done and not self.totalled:
                self.totalled = True
                assert len(self.bag) + len(self.room) == 1, "an item is on neither list"

        async def mouse_up(self, win):
            item = self.bag.pop()
            if not repaired:
                await win.update_stage()
            self.room.append(item)
            await win.update_stage()

    return Scenario(movie(Inventory), net=replies("prices"), inputs=[ANY_TIME], seconds=0.6)
