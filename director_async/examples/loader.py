"""A Shockwave loader: two downloads, a watchdog, a Skip button, and a jump to the game.

It plays well at its usual timing, but hides a race. `repaired` is the same loader without it.
"""

from director_async import Between, Click, Movie, Operation, Reply, Scenario, Span, Timeout, Window

SETTINGS = "http://game.test/settings.txt"
LEVEL = "http://game.test/level.txt"


class Loader:
    async def start_movie(self, win: Window) -> None:
        win.globals["files"] = {}
        win.net.get_text(SETTINGS, on_done=self.loaded)
        win.net.get_text(LEVEL, on_done=self.loaded)
        self.watchdog = win.timeout("watchdog", 300, self.give_up)

    async def loaded(self, win: Window, op: Operation) -> None:
        files = win.globals["files"]
        files[op.url] = op.text
        await win.send_sprite(1, "show_progress", len(files) / 2)
        if len(files) == 2:
            self.watchdog.forget()
            await win.go("intro")

    async def give_up(self, win: Window, timeout: Timeout) -> None:
        timeout.forget()
        await win.go("error")


class ProgressBar:
    async def show_progress(self, win: Window, share: float) -> None:
        win.sprite(win.sprite_num).rect = (20, 100, 20 + 200 * share, 110)
        win.put(f"loaded {share:.0%}")
        await win.update_stage()


class Hold:
    async def exit_frame(self, win: Window) -> None:
        await win.go(win.frame)


class Sorry(Hold):
    async def begin_sprite(self, win: Window) -> None:
        win.put("the download took too long")
        win.globals["files"] = None


class SkipButton:
    async def mouse_up(self, win: Window) -> None:
        await win.go(1, movie="game")


class Game:
    async def start_movie(self, win: Window) -> None:
        win.put(f"playing {win.globals['files'][LEVEL]}")


class CarefulLoader(Loader):
    async def loaded(self, win: Window, op: Operation) -> None:
        if win.globals["files"] is not None:
            await super().loaded(win, op)


def make_scenario(loader: type[Loader]) -> Scenario:
    return Scenario(
        Movie(
            "loader",
            frames=3,
            tempo=30,
            scripts=[loader],
            labels={"intro": 2, "error": 3},
            frame_scripts={(1, 2): Hold, 3: Sorry},
            sprites=[
                Span(ProgressBar, channel=1, first=1, last=1, rect=(20, 100, 20, 110)),
                Span(SkipButton, channel=2, first=2, last=2, rect=(200, 200, 280, 230)),
            ],
        ),
        Movie("game", frames=1, scripts=[Game], frame_scripts={1: Hold}),
        net={
            SETTINGS: Reply("volume=7", after=Between(20, 250)),
            LEVEL: Reply("the cave", after=Between(20, 400, usually=120)),
        },
        inputs=[Click(240, 215, at=Between(0, 800, usually=450))],
        seconds=1,
    )


scenario = make_scenario(Loader)
repaired = make_scenario(CarefulLoader)
