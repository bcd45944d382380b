"""Made-up failures, each behind one kind of condition that uniform sampling all but never meets."""

from director_async import Between, Click, OneOf, Reply, Scenario

from .common import movie, replies


def narrow_window(repaired):
    class Main:
        def start_movie(self, win):
            self.saved_at = None
            win.net.get_text("login", on_done=self.logged_in)

        def logged_in(self, win, op):
            win.timeout("save", 137, self.save)

        def save(self, win, timeout):
            timeout.forget()
            self.saved_at = win.now

        def mouse_up(self, win):
            assert repaired or self.saved_at is None or not 0 < win.now - self.saved_at < 0.1

    click = Click(5, 5, at=Between(0, 600))
    return Scenario(movie(Main), net=replies("login"), inputs=[click], seconds=0.7)


def _arrivals(urls, fails, repaired):
    """Fails if `fails` holds of the replies' (url, time, frame count), once all are in."""

    class Main:
        def start_movie(self, win):
            self.seen, self.frames = [], 0
            for url in urls:
                win.net.get_text(url, on_done=self.loaded)

        def enter_frame(self, win):
            self.frames += 1

        def loaded(self, win, op):
            self.seen.append((op.url, win.now, self.frames))
            if len(self.seen) == len(urls):
                assert repaired or not fails(*zip(*self.seen, strict=True))

    net = {
        url: Reply(after=Between(20 + 7 * n, 400 - 11 * n, usually=50 + 60 * n))
        for n, url in enumerate(urls)
    }
    return Scenario(movie(Main), net=net, seconds=0.5)


def exact_tie(repaired):
    def fails(urls, times, frames):
        return len(set(times)) == 1 and urls == ("c", "a", "b")

    return _arrivals("abc", fails, repaired)


def reversed_burst(repaired):
    def fails(urls, times, frames):
        return len(set(frames)) == 1 and urls == tuple("edcba")

    return _arrivals("abcde", fails, repaired)


def far_band(repaired):
    class Main:
        def start_movie(self, win):
            win.idle_period = 600
            win.net.get_text("session", on_done=self.loaded)
            win.timeout("expire", 41_300, self.expire)

        def expire(self, win, timeout):
            win.timeout("renew", 30, lambda win, timeout: timeout.forget())

        async def loaded(self, win, op):
            assert repaired or "renew" not in win.timeouts
            await win.halt()

    net = {"session": Reply(after=Between(20, 60_000))}
    return Scenario(movie(Main, tempo=1), net=net, seconds=61)


def clock_band(repaired):
    class Main:
        def start_movie(self, win):
            win.net.get_text("token", on_done=self.loaded)
            self.loaded_at = None

        def loaded(self, win, op):
            self.loaded_at = win.now

        def mouse_up(self, win):
            if self.loaded_at is not None:
                assert repaired or not 731 < win.now - self.loaded_at < 732

    click = Click(5, 5, at=Between(0, 1200))
    return Scenario(movie(Main, tempo=5), net=replies("token"), inputs=[click], seconds=1.3)


def repeated_faults(repaired):
    class Main:
        def start_movie(self, win):
            self.errors = []
            win.net.get_text("data", on_done=self.loaded)

        def loaded(self, win, op):
            if op.error is not None:
                self.errors.append(op.error)
                assert repaired or self.errors != [4154, 4146, 4154]
                win.net.get_text("data", on_done=self.loaded)

    after = Between(20, 100)
    faults = (Reply(after=after, error=code) for code in (4146, 4150, 4154, 4165))
    return Scenario(movie(Main), net={"data": OneOf(Reply(after=after), *faults)}, seconds=0.4)


def chain(repaired):
    """Each reply must land in the 10 ms that a timer, started by the one before, holds open."""

    class Main:
        def start_movie(self, win):
            self.step = 0
            for url in "abcd":
                win.net.get_text(url, on_done=self.loaded)
            win.timeout("opening", 63, self.open)

        def open(self, win, timeout):
            timeout.forget()
            win.timeout("gate", 10, lambda win, timeout: timeout.forget())

        def loaded(self, win, op):
            if "gate" in win.timeouts and op.url == "abcd"[self.step]:
                self.step += 1
                assert repaired or self.step < 4
                win.timeout("opening", 63, self.open)

    return Scenario(movie(Main), net=replies(*"abcd"), seconds=0.45)


def window_order(repaired):
    class Stage:
        async def start_movie(self, win):
            win.globals["log"] = []
            for name in ("chat", "map"):
                await win.open_window(name, "panel")
            win.net.get_text("news", on_done=self.loaded)

        def loaded(self, win, op):
            win.globals["log"] = ["news"]

        def enter_frame(self, win):
            win.globals["log"].append(win.name)
            assert repaired or win.globals["log"] != ["news", "map", "chat", "stage"]

    class Panel:
        def enter_frame(self, win):
            win.globals["log"].append(win.name)

    return Scenario(movie(Stage), movie(Panel, name="panel"), net=replies("news"), seconds=0.45)


def slow_handlers(repaired):
    class Main:
        async def start_movie(self, win):
            for _ in range(12):
                await win.call("build", self)
            assert repaired or win.now < 57

        def build(self, win):
            pass

    return Scenario(movie(Main), handler_cost=Between(0, 5), seconds=0.3)
