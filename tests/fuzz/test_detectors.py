import pytest

from benchmarks.races.common import movie, replies
from director_async import Between, Click, Reply, Scenario, Span, explore

from .scenarios import downloads, harmless


def timer_in_a_span(repaired):
    class Main:
        async def mouse_up(self, win):
            await win.go(2)

    class Banner:
        def begin_sprite(self, win):
            self.timer = win.timeout("hide", 100, self.hide)

        def hide(self, win, timeout):
            timeout.forget()

        def end_sprite(self, win):
            if repaired:
                self.timer.forget()

    main = movie(Main, frames=2, sprites=[Span(Banner, channel=1, first=1, last=1)])
    return Scenario(main, inputs=[Click(0, 0, at=Between(0, 200, usually=150))], seconds=0.25)


def polling(repaired):
    class Main:
        def start_movie(self, win):
            self.op = win.net.get_text("a")
            win.net.preload("b")

        def enter_frame(self, win):
            if self.op.done and (repaired or win.now < 200):
                win.globals["a"] = self.op.text

    return Scenario(movie(Main), net=replies("a", "b"), seconds=0.4)


def waits_for_both(repaired):
    class Main:
        def start_movie(self, win):
            self.seen = ""
            for url in "ab":
                win.net.get_text(url, on_done=self.loaded)

        async def loaded(self, win, op):
            self.seen += op.url
            if self.seen == "ab" or (repaired and self.seen == "ba"):
                await win.go(2)

    net = {url: Reply(after=Between(20, 200)) for url in "ab"}
    return Scenario(movie(Main, frames=2), net=net, seconds=0.3)


def last_wins(repaired):
    return downloads(lambda win, seen: win.globals.update(best=max(seen) if repaired else seen[-1]))


@pytest.mark.parametrize(
    ("detector", "make", "message"),
    [
        ("stale", timer_in_a_span, "Banner.hide ran, but its span has ended"),
        ("unread", polling, "the reply from a arrived, and was never read"),
        ("stuck", waits_for_both, "never left frame 1 of 'main'"),
        ("outcome", last_wins, "global best: 'a', and usually 'b'"),
    ],
)
def test_a_detector_is_opt_in_and_spares_the_repaired_movie(detector, make, message):
    assert explore(make(False), runs=30).failure is None
    failure = explore(make(False), detect=[detector]).failure
    assert message in str(failure.error)
    assert failure.schedule.detectors == (detector,) and len(failure.schedule) == 1
    assert explore(make(True), runs=60, detect=[detector]).failure is None


def test_messages_are_part_of_the_outcome():
    assert "messages" in str(explore(harmless(), detect="outcome").failure.error)
