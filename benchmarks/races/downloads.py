"""Races between network replies."""

from director_async import Between, Click, OneOf, Reply, Scenario, Stall

from .common import Hold, movie, replies


def out_of_order(repaired):
    class Main:
        def start_movie(self, win):
            win.globals["ops"] = [win.net.get_text("settings"), win.net.get_text("level")]

    class Poll(Hold):
        async def exit_frame(self, win):
            settings, level = win.globals["ops"]
            if settings.done:
                win.globals["settings"] = settings.text
            if level.done and (settings.done or not repaired):
                assert "settings" in win.globals, "the level was parsed before the settings"
            await super().exit_frame(win)

    return Scenario(movie(Main, frame_script=Poll), net=replies("settings", "level"), seconds=0.5)


def one_slot(repaired):
    class Database:
        def start_movie(self, win):
            win.globals.update(pending=[], consumed=0)
            self.save(win)

        def save(self, win):
            kept = win.globals["pending"] if repaired else []
            win.globals["pending"] = [*kept, win.net.post_text("save", "score")]

        mouse_up = save

        def enter_frame(self, win):
            for op in [op for op in win.globals["pending"] if op.done]:
                win.globals["pending"].remove(op)
                win.globals["consumed"] += 1

    def check(result):
        assert result.globals["consumed"] == 2, "a reply was never consumed"

    return Scenario(
        movie(Database),
        net={"save": Reply("ok", after=Between(20, 2000))},
        inputs=[Click(5, 5, at=1900)],
        seconds=4,
        check=check,
    )


def evicted_listener(repaired):
    class Downloads:
        def start_movie(self, win):
            win.globals["called"] = []
            self.listeners = ["first"]
            self.op = win.net.get_text("cast", on_done=self.finished)

        def finished(self, win, op):
            win.globals["called"] += self.listeners

        def mouse_up(self, win):
            if self.op.done:
                win.globals["called"].append("second")
            else:
                self.listeners = [*self.listeners, "second"] if repaired else ["second"]

    def check(result):
        assert result.globals["called"] == ["first", "second"]

    click = Click(5, 5, at=Between(0, 2000, usually=1000))
    return Scenario(movie(Downloads), net=replies("cast"), inputs=[click], seconds=2.1, check=check)


def retry_storm(repaired):
    class Loader:
        def start_movie(self, win):
            self.entries = [[win.net.preload("cast"), 0, win.now]]

        async def enter_frame(self, win):
            for entry in self.entries[:]:
                op, seen, since = entry
                if op.done:
                    await win.halt()
                elif op.bytes_so_far > seen:
                    entry[1:] = op.bytes_so_far, win.now
                elif win.now - since > 25_000:
                    if repaired:
                        op.abort()
                        self.entries.remove(entry)
                    self.entries.append([win.net.preload("cast"), 0, win.now])

    def invariant(win):
        assert len(win.net.pending) <= 2, "requests for one file pile up"

    usual = Reply("x" * 100, after=Between(20, 400))
    stalled = Reply("x" * 100, after=Between(20, 400), stall=Stall(Between(0, 27_000)))
    net = {"cast": OneOf(usual, stalled)}
    return Scenario(movie(Loader, tempo=10), net=net, seconds=28, invariant=invariant)


def late_reply(repaired):
    class Shop:
        def start_movie(self, win):
            self.purchases, self.pending = 0, False
            self.mouse_up(win)

        def mouse_up(self, win):
            if not self.pending:
                self.purchases, self.pending = self.purchases + 1, True
                self.send(win)
                self.watchdog = win.timeout("watchdog", 380, self.resend)

        def send(self, win):
            win.net.post_text("buy", self.purchases, on_done=self.replied)

        def resend(self, win, timeout):
            timeout.forget()
            self.send(win)

        def replied(self, win, op):
            is_mine = op.request.data == self.purchases
            if self.pending and (is_mine or not repaired):
                assert is_mine, "a purchase was credited from another's reply"
                self.pending = False
                self.watchdog.forget()

    click = Click(5, 5, at=Between(0, 10_000, usually=1000))
    return Scenario(movie(Shop), net=replies("buy"), inputs=[click], seconds=1.5)


def last_operation():
    """netDone with no id means the operation that started last, not the one that ended last."""

    class Boot:
        def start_movie(self, win):
            win.net.post_text("log", "booting")
            self.cast = win.net.preload("cast")

        def enter_frame(self, win):
            if win.net.last.done:
                assert self.cast.done

    return Scenario(movie(Boot), net=replies("log", "cast"), seconds=0.5)
