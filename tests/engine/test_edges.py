"""Guards and limits at their exact edges."""

import pytest

from director_async import (
    Click,
    Key,
    Move,
    Release,
    Runaway,
    Sound,
    SoundSpan,
    Span,
    WaitForClick,
)

from .scripting import (
    BOX,
    FRAME,
    MOVIE,
    busy,
    do,
    first,
    go,
    hold,
    log,
    movie,
    pass_on,
    play,
    reasons,
    run,
    script,
    silent,
    stamp,
)


def every(period, handler, name="t", **options):
    return lambda win: win.timeout(name, period, handler, **options)


def opening(win):
    return win.open_window("w", "b")


def test_a_window_that_forgets_itself_in_start_movie_enters_no_frame():
    other = movie(script("W", FRAME, start_movie=lambda win: win.forget()), name="b")
    assert log(movie(silent(start_movie=opening)), other) == "W.start1( )W.start1"


def test_a_window_that_never_started_gets_no_stop_movie():
    assert log(movie(silent(exit_frame=opening)), movie(script("W", MOVIE), name="b")) == ""


@pytest.mark.parametrize("rules", ["standard", "deferred"])
def test_stop_movie_cannot_redirect_the_jump_that_caused_it(rules):
    a = movie(silent(exit_frame=go(1, "b"), stop_movie=go(2)), frames=2)
    result = run(a, movie(script("B", "enter_frame"), name="b", frames=2), rules=rules)
    assert result.messages == ["B.enter1", "B.enter2"]
    assert reasons(result) == ["go: the movie is stopping"]


def test_one_windows_restrictions_do_not_bind_another():
    main = silent(
        start_movie=opening,
        prepare_frame=first(2, lambda win: win.windows and win.windows["w"].go(3)),
    )
    other = movie(script("W", "enter_frame"), name="b", frames=3, tempo=1)
    assert log(movie(main, frames=2), other) == "W.enter1 W.enter3"


@pytest.mark.parametrize(
    ("steps", "order"),
    [
        ([every(16.667, stamp("t"))], "idle@0 t@16.667 idle@16.667"),
        (
            [
                every(5, do(first(1, busy(15)), lambda win: win.timeouts["t"].forget())),
                every(18, stamp("u"), "u"),
            ],
            "idle@0 u@20 idle@20",
        ),
    ],
    ids=["due together", "both overdue"],
)
def test_idle_gives_way_to_whatever_is_due(steps, order):
    assert log(movie(silent(start_movie=steps, idle=stamp("idle")), tempo=40)) == order


def test_an_idle_that_jumps_takes_the_place_of_its_mouse_within():
    span = Span(script("s", "mouse_within"), channel=1, first=1, last=2, rect=BOX)
    played = movie(script("", idle={1: go(2)}), frames=2, tempo=60, sprites=[span])
    assert log(played, inputs=[Move(1, 1)]) == "idle1( )idle1 idle2 s.mouse_within2"


def test_a_target_whose_timeout_has_just_been_forgotten_hears_no_relay():
    forgetter = silent(exit_frame=lambda win: win.timeouts["b"].forget())
    steps = [
        every(999, print, "a", target=forgetter()),
        every(999, print, "b", target=script("b", "exit_frame")()),
    ]
    assert log(movie(silent(start_movie=steps), script("", "exit_frame"))) == "exit1"


def test_a_relay_that_changes_the_movie_takes_the_old_start_movie_with_it():
    target = silent(start_movie=first(1, go(1, "b")))
    a = movie(silent(prepare_movie=every(999, print, target=target())), script("A", "start_movie"))
    assert log(a, movie(script("B", "start_movie"), name="b")) == "B.start1"


def test_a_frame_event_that_is_passed_does_not_follow_a_jump_into_another_movie():
    a = movie(frame_scripts={1: script("F", exit_frame=[go(1, "b"), pass_on])})
    assert log(a, movie(script("B", "exit_frame"), name="b")) == "F.exit1( B.exit1"


def test_the_exit_frame_of_a_deferred_jump_cannot_jump_elsewhere():
    main = script("", "enter_frame", mouse_down=go(3), exit_frame={1: go(2)})
    assert log(movie(main, frames=3), inputs=[Click(0, 0)], rules="deferred") == (
        "enter1 down1( )down1 exit1( )exit1 enter3 exit3"
    )


def test_jumps_nest_64_deep_and_no_deeper():
    def nested(count):
        return run(movie(silent(start_movie=first(count, go(1, "m")))))

    assert nested(64).frames == 65
    with pytest.raises(Runaway, match="nested 64 deep"):
        nested(65)


def shorten_time_out(win):
    win.classic_timeout.length, win.classic_timeout.reset_by_play = 6, True


def test_keys_and_play_restart_the_classic_time_out():
    main = silent(start_movie=shorten_time_out, time_out=stamp(""))
    assert log(movie(main, tempo=5), inputs=[Key("a", at=60)]) == "@160"
    plays = silent(exit_frame=first(1, play(2)))
    assert log(movie(main, plays, frames=2, tempo=16), seconds=0.18) == "@162.5"


def test_what_is_due_when_a_pause_ends_still_belongs_to_its_frame():
    main = script(
        "",
        "mouse_up exit_frame",
        start_movie=lambda win: win.pause(),
        mouse_down=lambda win: win.resume(),
    )
    assert (
        log(movie(main), inputs=[Click(0, 0, at=500)]) == "start1( )start1 down1( )down1 up1 exit1"
    )


def test_a_jump_abandons_a_wait_for_a_click_and_a_release_does_not_end_one():
    main = silent(start_movie=every(500, do(first(1, go(2)))), exit_frame=stamp("exit"))
    played = movie(main, frames=2, tempo=10, tempos={1: WaitForClick()})
    assert log(played, inputs=[Release(at=200)]) == "exit@600"


def test_delay_does_nothing_while_paused():
    main = silent(
        start_movie=[lambda win: win.pause(), lambda win: win.delay(60), lambda win: win.resume()]
    )
    assert run(movie(main, tempo=10)).now == 100


@pytest.mark.parametrize(
    ("x", "y", "hit"), [(49, 49, "s.down1"), (49, 50, ""), (-1, 0, ""), (0, -1, "")]
)
def test_a_rects_far_edges_lie_outside_it(x, y, hit):
    span = Span(script("s", "mouse_down"), channel=1, first=1, last=1, rect=BOX)
    assert log(movie(sprites=[span]), inputs=[Click(x, y)]) == hit


def test_a_puppet_keeps_its_rect_across_spans():
    main = silent(
        start_movie=lambda win: setattr(win.sprite(1), "puppet", True),
        exit_frame=lambda win: win.put(win.sprite(1).rect == BOX),
    )
    spans = [Span(channel=1, first=1, last=1, rect=BOX), Span(channel=1, first=3, last=3)]
    assert log(movie(main, frames=3, sprites=spans)) == "True True True"


def test_a_movies_own_sounds_stop_with_it():
    sounds = [SoundSpan(Sound("long", 9999), channel=1, first=1, last=1)]
    listener = silent(start_movie=lambda win: win.put(win.sound(1).busy))
    assert (
        log(movie(silent(exit_frame=go(1, "b")), sounds=sounds), movie(listener, name="b"))
        == "False"
    )


def test_timeouts_keep_their_order_when_many_others_are_forgotten():
    def churn(win):
        made = [win.timeout(str(n), 1 + n * 37 % 500, stamp("")) for n in range(500)]
        for index, timeout in enumerate(made):
            if index % 5:
                timeout.forget()

    times = [float(it[1:]) for it in run(movie(silent(start_movie=churn), tempo=2)).messages]
    expected = (range(period, 501, period) for period in range(1, 501, 5))
    assert times == sorted(time for firings in expected for time in firings)


@pytest.mark.parametrize("rules", ["standard", "deferred"])
def test_a_window_that_jumps_before_every_wait_does_not_starve_another(rules):
    stage = movie(silent(start_movie=opening, enter_frame=hold), loop=True)
    other = movie(script("W", "enter_frame"), name="b", tempo=10, loop=True)
    assert run(stage, other, rules=rules, handler_cost=5, seconds=0.5).messages == ["W.enter1"] * 5


def test_a_frame_that_play_leaves_before_its_enter_frame_gets_no_exit_frame():
    result = run(
        movie(script("", FRAME, start_movie=play(2)), frames=2), rules="deferred", seconds=0.01
    )
    assert result.messages == ["start1(", "enter2"]
    assert reasons(result, "dropped") == ["exitFrame: the frame was left before its enterFrame"]


def test_the_return_from_play_beats_a_deferred_jump_and_says_so():
    main = script(
        "", "enter_frame", exit_frame={1: play(3), 3: [lambda win: win.play_done(), go(4)]}
    )
    result = run(movie(main, frames=4), rules="deferred", seconds=0.07)
    assert " ".join(result.messages) == "enter1 exit1( enter3 exit3( )exit3 )exit1 enter2"
    assert reasons(result, "dropped") == ["go: the return from play replaced the jump to frame 4"]
