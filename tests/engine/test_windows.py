"""Several movies at once."""

import pytest
import trio

from director_async import Click, Span

from .scripting import (
    MOVIE,
    busy,
    do,
    first,
    log,
    movie,
    play,
    play_done,
    reasons,
    run,
    say,
    script,
    silent,
    stamp,
)

WINDOW_EVENTS = "open_window close_window activate_window deactivate_window"


def opening(name="w", played="panel"):
    return lambda win: win.open_window(name, played)


def panel(*scripts, **options):
    return movie(*scripts, **{"name": "panel", "tempo": 10, "loop": True, **options})


def window(win):
    return win.windows["w"]


def test_a_window_starts_after_its_opener_and_keeps_its_own_tempo():
    main = script("", "stop_movie", start_movie=opening())
    stage = movie(main, silent(exit_frame=stamp("stage")), frames=2, tempo=10)
    other = panel(script("W", MOVIE), silent(exit_frame=stamp("w")), tempo=20)
    assert log(stage, other) == (
        "start1( )start1 W.start1 w@50 stage@100 w@100 w@150 stage@200 stop2 W.stop1"
    )


def test_a_blocked_handler_stalls_every_window():
    stage = movie(silent(start_movie=opening(), exit_frame=stamp("stage")), tempo=10)
    slow = silent(exit_frame=[stamp("w"), lambda win: trio.sleep(0.2)])
    assert log(stage, panel(slow, tempo=20)) == "w@50 stage@250"


def test_a_window_that_always_overruns_does_not_starve_the_others():
    stage = movie(silent(start_movie=opening(), enter_frame=busy(50)), loop=True)
    result = run(stage, panel(script("W", "exit_frame")), seconds=1)
    assert len(result.messages) >= 6


def test_globals_are_shared_and_actors_and_timeouts_are_not():
    def fill(win):
        win.globals["x"] = 1
        win.actors.append(object())
        win.timeout("t", 999, say(""))

    look = silent(start_movie=lambda win: win.put((win.globals, win.actors, len(win.timeouts))))
    assert log(movie(silent(start_movie=[fill, opening()])), panel(look)) == "({'x': 1}, [], 0)"


def test_a_caller_parked_in_a_window_leaves_the_stage_alone():
    stage = movie(script("", exit_frame={1: opening()}), frames=4, tempo=10)
    inner = script("W", exit_frame={1: first(1, play(2)), 2: play_done})
    result = run(stage, panel(inner, frames=2))
    assert " ".join(result.messages) == (
        "exit1( )exit1 exit2 W.exit1( exit3 W.exit2( )W.exit2 )W.exit1 exit4"
    )
    assert reasons(result) == ["playDone: it does nothing in a window's movie"]


def test_tell_runs_in_the_other_window_at_once():
    class Panel(script("W", "enter_frame")):
        async def show(self, win, frame):
            await win.go(frame)
            return win.name

    async def tell(win):
        win.put(await win.tell(window(win), "show", 3))

    stage = movie(silent(start_movie=opening()), script("", exit_frame={1: tell}), frames=2)
    assert log(stage, panel(Panel, frames=3)) == "W.enter1 exit1( W.enter3 w )exit1 exit2"


def test_a_go_on_a_window_that_has_not_started_sets_its_first_frame():
    stage = movie(silent(start_movie=[opening(), lambda win: window(win).go(2)]))
    assert (
        log(stage, panel(script("W", "start_movie enter_frame"), frames=2)) == "W.start2 W.enter2"
    )


@pytest.mark.parametrize(
    ("rules", "order"),
    [
        (
            "d5",
            "A.open_window1 A.activate_window1 B.open_window1 A.deactivate_window1"
            " B.activate_window1 B.deactivate_window1 A.activate_window1 A.down1"
            " A.deactivate_window1 stage.down1",
        ),
        ("d4", "A.down1 stage.down1"),
    ],
)
def test_window_events(rules, order):
    heard = f"{WINDOW_EVENTS} mouse_down"
    opener = silent(start_movie=[opening("a", "a"), opening("b", "b")])
    movies = [movie(opener, script("stage", heard))]
    movies += [panel(script(name, heard), name=name) for name in "AB"]
    clicks = [Click(0, 0, at=5, window="a"), Click(0, 0, at=5)]
    assert log(*movies, inputs=clicks, rules=rules) == order


def test_a_closed_window_plays_on_and_takes_no_input():
    closer = silent(start_movie=opening(), key_down=[], exit_frame=lambda win: window(win).close())
    other = panel(script("W", "close_window exit_frame mouse_down"), tempo=8)
    clicks = [Click(0, 0, at=110, window="w"), Click(0, 0, at=0, window="nope")]
    result = run(movie(closer, frames=2, tempo=10), other, inputs=clicks)
    assert result.messages == ["W.close_window1", "W.exit1"]
    assert set(reasons(result, "dropped")) == {
        "Click at 0,0: its window is closed",
        "Click at 0,0: no window named 'nope' was open",
    }


@pytest.mark.parametrize(
    ("ending", "order"),
    [
        (lambda win: win.forget(), "W.exit1( )W.exit1 s.end1 task"),
        (lambda win: win.halt(), "W.exit1( s.end1 W.stop1 task"),
        (lambda win: None, "W.exit1( )W.exit1 s.end1 W.stop1 task"),
    ],
    ids=["forget", "halt", "last frame"],
)
def test_a_window_ends_with_its_tasks_and_the_stage_plays_on(ending, order):
    async def task(win):
        try:
            await trio.sleep_forever()
        finally:
            win.put("task")

    other = panel(
        silent(start_movie=lambda win: win.spawn(task, win)),
        script("W", "stop_movie", exit_frame=ending),
        sprites=[Span(script("s", "end_sprite"), channel=1, first=1, last=1)],
        loop=False,
    )
    main = silent(start_movie=opening(), exit_frame=lambda win: win.put(list(win.windows)))
    assert log(movie(main, tempo=1), other) == f"{order} []"


def test_quit_in_a_window_ends_everything():
    stage = movie(script("", "stop_movie"), silent(start_movie=opening()), tempo=1)
    result = run(stage, panel(script("W", "stop_movie", exit_frame=lambda win: win.quit())))
    assert (result.messages, result.ended) == (["W.exit1(", "stop1", "W.stop1"], "quit")


def test_input_reaches_the_window_that_has_its_name_when_it_is_due():
    reopen = [lambda win: window(win).forget(), opening()]
    stage = movie(
        silent(start_movie=opening(), exit_frame=first(1, do(reopen))), frames=4, tempo=10
    )
    clicks = [Click(0, 0, at=300, window="w")]
    assert log(stage, panel(silent(mouse_down=stamp("down"))), inputs=clicks) == "down@300"


def test_a_windows_stop_movie_may_quit():
    other = panel(silent(stop_movie=lambda win: win.quit()), loop=False)
    assert run(movie(silent(start_movie=opening()), loop=True), other).ended == "quit"
