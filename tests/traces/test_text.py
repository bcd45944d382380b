from director_async import Movie, Scenario, simulate
from director_async.examples.loader import Hold
from director_async.traces.text import format_trace


def test_each_window_folds_its_own_repeats():
    class Opener:
        async def start_movie(self, win):
            await win.open_window("tools", "palette")

    scenario = Scenario(
        Movie("main", frames=1, tempo=10, scripts=[Opener], frame_scripts={1: Hold}),
        Movie("palette", frames=1, tempo=25, frame_scripts={1: Hold}),
        seconds=10,
    )
    lines = [
        line.split(maxsplit=2)[1:] for line in format_trace(simulate(scenario).trace).splitlines()
    ]
    assert len(lines) < 60
    assert [line for line in lines if "more times" in line[1]] == [
        ["main:1", "... the same frame, 98 more times"],
        ["tools/palette:1", "... the same frame, 247 more times"],
    ]
