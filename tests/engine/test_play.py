"""play, play done, pause, delay, abort and halt."""

import pytest

from director_async import RULE_SETS, Click, Rules, Span

from .scripting import (
    BOX,
    FRAME,
    MOVIE,
    SPAN,
    Hold,
    do,
    first,
    go,
    hold,
    log,
    movie,
    play,
    play_done,
    reasons,
    run,
    script,
    silent,
    stamp,
)


@pytest.mark.parametrize("rules", ["standard", "mx", "d5", "d4"])
def test_tplay_the_caller_resumes_before_the_played_movie_stops(rules):
    a = movie(script("A", MOVIE, exit_frame={2: play(2, "b")}), frames=3)
    b = movie(script("B", f"{MOVIE} exit_frame", enter_frame=play_done), name="b", frames=3)
    assert log(a, b, rules=rules) == (
        "A.start1 A.exit1 A.exit2( A.stop2 B.start2 B.enter2("
        " )A.exit2 B.stop2 A.start3 A.exit3 A.stop3"
    )


@pytest.mark.parametrize(("rules", "rest"), [("standard", ""), ("deferred", " )exit4")])
def test_the_loop_runs_while_the_caller_is_parked(rules, rest):
    main = script("", FRAME, exit_frame={1: play(3), 2: lambda win: win.halt(), 4: play_done})
    assert log(movie(main, frames=5), rules=rules) == (
        f"enter1 exit1( enter3 exit3 enter4 exit4({rest} )exit1 enter2 exit2("
    )


def test_deferred_rules_send_exit_frame_on_the_way_in_and_out():
    main = script("", FRAME, enter_frame={1: play(3), 3: first(1, play_done)})
    assert log(movie(main, frames=3), rules="deferred") == (
        "enter1( exit1 enter3( )enter3 exit3 )enter1 enter2 exit2 enter3( )enter3 exit3"
    )


def test_a_sprites_play_returns_to_the_same_frame_when_the_movie_ends():
    button = Span(script("s", mouse_down=play(1, "b")), channel=1, first=1, last=1, rect=BOX)
    a, b = movie(script("A", FRAME), sprites=[button]), movie(script("B", FRAME), name="b")
    assert log(a, b, inputs=[Click(1, 1, at=5)]) == (
        "A.enter1 s.down1( B.enter1 B.exit1 )s.down1 A.enter1 A.exit1"
    )


def test_plays_nest_and_follow_one_another():
    a = movie(script("A", exit_frame={1: [play(1, "b"), play(1, "c")]}), frames=2)
    b = movie(script("B", exit_frame=play(1, "c")), name="b")
    c = movie(script("C", exit_frame=play_done), name="c")
    assert log(a, b, c) == "A.exit1( B.exit1( C.exit1( )B.exit1 C.exit1( )A.exit1 A.exit2"


def test_a_resumed_caller_that_jumps_goes_there_instead():
    main = script("", "enter_frame", exit_frame={1: [play(3), go(4)], 3: play_done})
    assert log(movie(main, frames=4)) == "enter1 exit1( enter3 exit3( enter4 )exit1 exit4"


def test_a_parked_caller_does_not_count_as_nesting():
    main = script("", enter_frame={1: play(2), 2: go(3), 3: go(4)})
    assert log(movie(main, frames=4), seconds=0.01) == "enter1( enter2( enter3( )enter3 )enter2"


def test_play_done_discards_only_its_own_handler():
    helper = Span(script("s", finish=play_done), channel=1, first=3, last=3)
    main = script(
        "", exit_frame={1: play(3), 3: first(1, lambda win: win.send_sprite(1, "finish"))}
    )
    assert log(movie(main, frames=3, sprites=[helper])) == (
        "exit1( exit3( s.finish3( )exit3 )exit1 exit2 exit3( )exit3"
    )


def test_play_done_with_no_play_does_nothing():
    result = run(movie(script("", enter_frame=play_done)))
    assert result.messages == ["enter1(", ")enter1"]
    assert reasons(result) == ["playDone: no play is pending"]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_parked_callers_are_released_innermost_first_before_shutdown(rules):
    class Main(script("", "stop_movie")):
        async def exit_frame(self, win):
            frame = win.frame
            try:
                await (win.play(frame + 1) if frame < 3 else hold(win))
            finally:
                if frame < 3:
                    win.put(f"finally{frame}")

    assert log(movie(Main, frames=3), seconds=1, rules=rules) == "finally2 finally1 stop3"


@pytest.mark.parametrize(
    ("event", "order"),
    [
        ("exit_frame", "enter1 exit1( )exit1 down@250 enter2 exit2"),
        ("enter_frame", "enter1( )enter1 down@250 exit1 enter2 exit2"),
    ],
)
def test_pause_holds_the_playhead_and_exit_frame_comes_once(event, order):
    main = script("", FRAME, **{event: {1: lambda win: win.pause()}})
    clicked = silent(mouse_down=[stamp("down"), lambda win: win.resume()])
    result = run(movie(main, clicked, frames=2, tempo=10), inputs=[Click(0, 0, at=250)])
    assert (" ".join(result.messages), result.now) == (order, 350)
    assert any(it.event == "idle" and 200 < it.t < 250 for it in result.trace)


def test_go_ends_a_pause():
    main = silent(start_movie=lambda win: win.pause(), mouse_down=go(2), exit_frame=stamp("exit"))
    assert log(movie(main, frames=2, tempo=10), inputs=[Click(0, 0, at=250)]) == "exit@350"


@pytest.mark.parametrize(
    ("serves_input", "order"),
    [(False, "tick@400 down@600 up@600 in@600"), (True, "down@200 up@300 tick@400 in@600")],
)
def test_delay_holds_the_playhead_and_queues_input(serves_input, order):
    main = silent(
        start_movie=lambda win: win.timeout("t", 400, stamp("tick")),
        mouse_down=stamp("down"),
        mouse_up=stamp("up"),
    )
    scripts = {
        1: silent(exit_frame=[lambda win: win.delay(30), lambda win: win.delay(600)]),
        2: silent(enter_frame=stamp("in")),
    }
    result = run(
        movie(main, frames=2, tempo=10, frame_scripts=scripts),
        inputs=[Click(0, 0, at=200, hold=100)],
        rules=Rules(input_during_delay=serves_input),
    )
    assert " ".join(result.messages) == order
    assert reasons(result) == ["delay: another delay is pending"]


def test_abort_ends_its_callers_but_spares_the_caller_of_go():
    helper = Span(script("s", quit=lambda win: win.abort()), channel=1, first=2, last=2)
    main = script(
        "", exit_frame={1: go(2)}, enter_frame={2: lambda win: win.send_sprite(1, "quit")}
    )
    assert log(movie(main, frames=2, sprites=[helper])) == (
        "enter1 exit1( enter2( s.quit2( )exit1 exit2"
    )


def test_halt_unwinds_every_handler_and_shuts_down():
    main = script("", "stop_movie", exit_frame=go(2), enter_frame={2: lambda win: win.halt()})
    result = run(movie(main, frames=3, frame_scripts={2: script("F", SPAN)}))
    assert " ".join(result.messages) == "enter1 exit1( F.begin2 enter2( F.end2 stop2"
    assert result.ended == "halt"


def test_halt_during_shutdown_does_not_cut_it_short():
    halts = script("F", end_sprite=lambda win: win.halt())
    assert log(movie(script("", "stop_movie"), frame_scripts={1: halts})) == "F.end1( stop1"


@pytest.mark.parametrize("rules", ["standard", "deferred", "mx"])
def test_a_hold_loop_cannot_hijack_the_return_from_a_sprites_play(rules):
    sprites = [Span(silent(exit_frame=first(1, play(3))), channel=1, first=1, last=1)]
    main = silent(enter_frame=lambda win: win.put(win.frame), exit_frame=hold)
    scripts = {3: silent(exit_frame=play_done)}
    result = run(
        movie(main, frames=4, sprites=sprites, frame_scripts=scripts), rules=rules, seconds=0.11
    )
    assert result.messages == ["1", "3", "1", "1"]
    assert reasons(result, "dropped") == ["exitFrame: an earlier handler's play left the frame"]


def test_the_entry_that_play_interrupted_does_not_go_on_in_the_played_frame():
    main = script("", "enter_frame", step_movie={2: play(4)}, exit_frame={1: go(2), 4: play_done})
    assert log(movie(main, frames=4), rules="d4", seconds=0.08) == (
        "step1 enter1 exit1( step2( step4 enter4 exit4( )step2 )exit1 step3 enter3"
    )


def test_a_timeouts_play_returns_to_the_frame_that_was_held():
    main = silent(
        start_movie=lambda win: win.timeout("t", 10, do(first(1, play(3)))),
        enter_frame=lambda win: win.put(win.frame),
    )
    assert log(movie(main, frames=3, frame_scripts={1: Hold}), seconds=0.05) == "1 3 1"
