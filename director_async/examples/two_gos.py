"""The two kinds of `go`, side by side: `python -m director_async.examples.two_gos`."""

from itertools import zip_longest

from director_async import Movie, Scenario, Window, simulate


class Narrator:
    async def enter_frame(self, win: Window) -> None:
        win.put(f"enterFrame {win.frame}")

    async def exit_frame(self, win: Window) -> None:
        win.put(f"exitFrame {win.frame}")


class Jumper:
    async def enter_frame(self, win: Window) -> None:
        win.put("enterFrame 1 calls go 3")
        await win.go(3)
        win.put(f"go returns in frame {win.frame}")


scenario = Scenario(Movie("jump", frames=3, scripts=[Narrator], frame_scripts={1: Jumper}))
deferred = scenario.replace(rules="deferred")

if __name__ == "__main__":
    columns = [[it.rules.name.upper(), *simulate(it).messages] for it in (scenario, deferred)]
    for left, right in zip_longest(*columns, fillvalue=""):
        print(f"{left:<30}{right}")
