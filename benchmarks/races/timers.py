"""Races in which a timeout takes part."""

from director_async import Between, Click, Reply, Scenario, Span

from .common import BUTTON, movie, replies


def colliding_names(repaired):
    class CastLoader:
        def start_movie(self, win):
            win.globals["busy slots"] = 2
            self.ops = [win.net.preload("a"), win.net.preload("b")]

        def enter_frame(self, win):
            for op in [op for op in self.ops if op.done]:
                self.ops.remove(op)
                name = f"loader {op.id if repaired else int(win.now)}"
                win.timeout(name, 50, self.free_slot)

        def free_slot(self, win, timeout):
            timeout.forget()
            win.globals["busy slots"] -= 1

    def check(result):
        assert result.globals["busy slots"] == 0, "a finished download kept its slot"

    net = replies("a") | {"b": Reply(after=Between(20, 400, usually=200))}
    return Scenario(movie(CastLoader), net=net, seconds=0.6, check=check)


def skipped_at_teardown(repaired):
    class Room:
        def start_movie(self, win):
            self.delayed, self.destroyed = [], False
            for url in "ab":
                win.net.get_text(url, on_done=self.loaded)

        def loaded(self, win, op):
            if not self.destroyed:
                self.delayed.append(win.timeout(op.url, 100, self.show))

        def show(self, win, timeout):
            timeout.forget()
            self.delayed.remove(timeout)
            assert not self.destroyed, "a call reached a destroyed object"

        def mouse_up(self, win):
            self.destroyed = True
            for timeout in self.delayed[:] if repaired else self.delayed:
                timeout.forget()
                self.delayed.remove(timeout)

    click = Click(5, 5, at=Between(0, 800, usually=700))
    return Scenario(movie(Room), net=replies("a", "b"), inputs=[click], seconds=0.9)


def outlives_sprite(repaired):
    class Main:
        async def mouse_up(self, win):
            await win.go(2)

    class Banner:
        def begin_sprite(self, win):
            self.timer = win.timeout("hide", 500, self.hide)

        def end_sprite(self, win):
            if repaired:
                self.timer.forget()

        def hide(self, win, timeout):
            timeout.forget()
            assert self in win.sprite(1).behaviors, "it hid another span's sprite"
            win.sprite(1).visible = False

    sprites = [
        Span(Banner, channel=1, first=1, last=1, rect=BUTTON),
        Span(channel=1, first=2, last=2, rect=BUTTON),
    ]
    click = Click(50, 50, at=Between(0, 3000, usually=800))
    return Scenario(movie(Main, frames=2, sprites=sprites), inputs=[click], seconds=1)


def old_movie_runs_on(repaired):
    class Room:
        def start_movie(self, win):
            win.globals["room"] = ["guest"]
            self.timer = win.timeout("ping", 5000, self.ping, persistent=False)

        def ping(self, win, timeout):
            assert win.globals["room"] is not None, "a room callback ran after teardown"

        def mouse_up(self, win):
            win.globals["room"] = None
            if repaired:
                self.timer.forget()
            win.net.go_to_movie("lobby")

    class Lobby:
        async def start_movie(self, win):
            await win.halt()

    return Scenario(
        movie(Room),
        movie(Lobby, name="lobby"),
        net=replies("lobby"),
        inputs=[Click(5, 5, at=Between(0, 5000, usually=1000))],
        seconds=5.5,
    )


def healing_leak():
    """Teardown leaves a timer running, but a timer that nobody knows cancels itself."""

    class Manager:
        def start_movie(self, win):
            self.clients = {"poll": []}
            win.timeout("poll", Between(80, 120), self.fire)

        def fire(self, win, timeout):
            if timeout.name in self.clients:
                self.clients[timeout.name].append(win.now)
            else:
                timeout.forget()

        def mouse_up(self, win):
            self.clients.clear()

    return Scenario(movie(Manager), inputs=[Click(5, 5, at=Between(0, 500))], seconds=0.7)
