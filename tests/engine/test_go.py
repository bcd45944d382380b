"""`go`, in the orders recorded from Director 4 and in the two articles."""

import pytest
import trio

from director_async import Click, Rules, Scenario, Span, simulate

from .scripting import (
    BOX,
    FRAME,
    MOVIE,
    SPAN,
    Hold,
    do,
    events,
    first,
    go,
    hold,
    log,
    movie,
    reasons,
    run,
    say,
    script,
    silent,
    stamp,
)

SUSPENDING = pytest.mark.parametrize("rules", ["standard", "mx", "d5", "d4"])


@SUSPENDING
def test_t14_exit_frame_jumps(rules):
    main = script("", FRAME, exit_frame={2: go(3)})
    assert log(movie(main, frames=3), rules=rules) == (
        "enter1 exit1 enter2 exit2( enter3 )exit2 exit3"
    )


@SUSPENDING
def test_t15_enter_frame_jumps_to_the_nesting_limit(rules):
    result = run(movie(script("", FRAME, enter_frame={2: go(3), 3: go(4)}), frames=4), rules=rules)
    assert " ".join(result.messages) == "enter1 exit1 enter2( enter3( )enter3 )enter2 exit4"
    assert "enterFrame: the nesting limit of 2 is reached" in reasons(result, "dropped")


def test_t16_an_interrupted_entry_continues_in_the_current_frame():
    main = script("", FRAME, step_movie={2: go(3), 3: go(4)})
    assert log(movie(main, frames=4), rules="d4") == (
        "step1 enter1 exit1 step2( step3( )step3 enter4 )step2 enter4 exit4"
    )


@SUSPENDING
def test_t20_idle_jumps_to_its_own_frame(rules):
    class Main(script("", FRAME, start_movie=go(4))):
        jumps = 2

        async def idle(self, win):
            self.jumps -= 1
            await do([say("idle("), hold, say(")idle")] if self.jumps >= 0 else say("idle"))(win)

    assert log(movie(Main, frames=4, tempo=60), rules=rules) == (
        "start1( enter4 )start1 idle( enter4 )idle idle( enter4 )idle idle exit4"
    )


@SUSPENDING
def test_t10_a_queued_click_hits_the_new_frames_sprite(rules):
    sprites = [
        Span(script("old", "mouse_up", mouse_down=go(3)), channel=1, first=2, last=2, rect=BOX),
        Span(script("new", "mouse_down"), channel=1, first=3, last=3, rect=BOX),
    ]
    played = movie(script("", FRAME), frames=3, tempo=10, sprites=sprites)
    assert log(played, inputs=[Click(5, 5, at=150)] * 2, rules=rules) == (
        "enter1 exit1 enter2 old.down2( enter3 )old.down2 new.down3 exit3"
    )


@SUSPENDING
def test_t13_the_caller_outlives_its_movie(rules):
    a = movie(script("A", "stop_movie", exit_frame=go(2, "B")))
    b = movie(script("B", "start_movie exit_frame", enter_frame={2: go(4)}), name="b", frames=4)
    assert log(a, b, rules=rules) == (
        "A.exit1( A.stop1 B.start2 B.enter2( B.enter4 )B.enter2 )A.exit1 B.exit4"
    )


def test_a_suspending_go_nests_the_whole_entry():
    sprites = [Span(script(f"s{n}", SPAN), channel=1, first=n, last=n) for n in (1, 3)]
    main = script("", "prepare_frame enter_frame", exit_frame={1: go("end")})
    assert log(movie(main, frames=3, labels={"End": 3}, sprites=sprites)) == (
        "s1.begin1 prepare1 enter1 exit1( s1.end1 s3.begin3 prepare3 enter3 )exit1 exit3 s3.end3"
    )


@pytest.mark.parametrize(
    ("rules", "order"),
    [
        ("standard", "enter1 exit1( enter2 enter3 )exit1 exit3"),
        ("deferred", "enter1 exit1( )exit1 enter3 exit3"),
    ],
)
def test_two_gos_in_one_handler(rules, order):
    assert (
        log(movie(script("", FRAME, exit_frame={1: [go(2), go(3)]}), frames=3), rules=rules)
        == order
    )


@pytest.mark.parametrize(
    ("changes", "order"),
    [
        ({}, "down1( in@5 )down1 exit2"),
        ({"exit_frame_on_jump": True}, "down1( exit1( )exit1 in@5 )down1 exit2"),
        ({"go": "defer"}, "down1( )down1 in@5 exit2"),
        ({"go": "defer", "exit_frame_on_jump": True}, "down1( )down1 exit1( )exit1 in@5 exit2"),
    ],
)
def test_a_jump_from_a_click_ends_the_wait_and_beats_a_hold_loop(changes, order):
    main = script("", exit_frame={1: hold}, mouse_down=go(2))
    played = movie(main, frames=2, frame_scripts={2: silent(enter_frame=stamp("in"))})
    assert log(played, inputs=[Click(0, 0, at=5)], rules=Rules(**changes)) == order


def test_a_deferred_go_in_start_movie_still_enters_the_first_frame():
    main = script("", FRAME, start_movie=go(3))
    assert log(movie(main, frames=3), rules="deferred") == (
        "start1( )start1 enter1 exit1 enter3 exit3"
    )


@pytest.mark.parametrize("rules", ["standard", "deferred"])
def test_a_hold_loop_has_constant_depth_and_no_span_events(rules):
    result = run(movie(frame_scripts={1: Hold}, tempo=100), rules=rules)
    assert (result.frames, result.ended, result.now) == (6000, "seconds", 60_000)
    assert max(record.depth for record in result.trace) == 1
    assert events(result, "beginSprite", "endSprite") == "beginSprite endSprite"


@pytest.mark.parametrize(
    ("setting", "order"),
    [
        ("ignore", "prepare2( )prepare2 enter2 exit2 prepare3 enter3 exit3 prepare4 enter4 exit4"),
        ("defer", "prepare2( )prepare2 enter2 prepare4 enter4 exit4"),
        ("nest", "prepare2( prepare4 enter4 )prepare2 enter4 exit4"),
    ],
)
def test_go_in_a_restricted_handler(setting, order):
    main = script("", FRAME, prepare_frame={2: go(4)})
    assert log(movie(main, frames=4), rules=Rules(restricted_navigation=setting)) == (
        f"prepare1 enter1 exit1 {order}"
    )


@pytest.mark.parametrize("event", ["prepare_movie", "prepare_frame", "end_sprite", "step_frame"])
def test_the_restriction_covers_what_a_restricted_handler_calls(event):
    helper = silent(jump=go(1))
    restricted = silent(**{event: first(1, lambda win: win.call("jump", helper()))})
    main = silent(start_movie=lambda win: win.actors.append(restricted()))
    result = run(movie(main, restricted, frames=2, frame_scripts={1: restricted}))
    assert result.frames == 2
    assert [reason[:21] for reason in reasons(result)] == ["go: go is disabled in"]


@pytest.mark.parametrize(("limit", "entered"), [(1, "1"), (2, "1 2"), (3, "1 2 3")])
def test_the_nesting_limit_is_a_rule(limit, entered):
    main = silent(enter_frame=[lambda win: win.put(win.frame), lambda win: win.go(win.frame + 1)])
    assert log(movie(main, frames=9), seconds=0.01, rules=Rules(nesting_limit=limit)) == entered


@pytest.mark.parametrize(("rules", "steps"), [("d5", 2), ("d4", 4)])
def test_step_frame_counts_as_nesting_from_director_5(rules, steps):
    actor = silent(step_frame=[say("step"), first(3, hold)])
    main = silent(start_movie=lambda win: win.actors.append(actor()))
    assert run(movie(main, frames=2), rules=rules).messages == ["step"] * steps


def test_a_jump_in_one_behavior_starves_only_spans_that_have_ended():
    sprites = [
        Span(script("a", exit_frame={1: go(2)}), channel=1, first=1, last=1),
        Span(script("gone", "exit_frame"), channel=2, first=1, last=1),
        Span(script("stays", "exit_frame"), channel=3, first=1, last=2),
        Span(script("new", "exit_frame"), channel=4, first=2, last=2),
    ]
    result = run(movie(frames=2, sprites=sprites))
    assert " ".join(result.messages) == "a.exit1( )a.exit1 stays.exit2 stays.exit2 new.exit2"
    assert [it.detail for it in result.trace if it.event == "dropped"] == ["gone"]


def test_naming_the_current_movie_reloads_it():
    main = script("", MOVIE, exit_frame=first(1, go(1, "m")))
    assert log(movie(main)) == "start1 exit1( stop1 start1 )exit1 exit1( )exit1 stop1"


def test_impossible_jumps_are_ignored_with_their_reason():
    main = silent(enter_frame=[go("nowhere"), go(0), go(2)], stop_movie=go(1))
    assert reasons(run(movie(main))) == [
        "go: movie 'm' has no label 'nowhere'",
        "go: movie 'm' has no frame 0",
        "go: movie 'm' has no frame 2",
        "go: the movie is stopping",
    ]


@pytest.mark.parametrize(
    ("labels", "frame", "targets"),
    [
        ({}, 4, (1, 1, 1)),
        ({"a": 2, "b": 4, "c": 6}, 5, (2, 4, 6)),
        ({"a": 2, "b": 4, "c": 6}, 4, (2, 4, 6)),
        ({"a": 2, "b": 4}, 1, (2, 2, 2)),
        ({"a": 2, "b": 4}, 7, (2, 4, 4)),
    ],
)
def test_marker_navigation(labels, frame, targets):
    for verb, target in zip(("go_previous", "go_loop", "go_next"), targets, strict=True):
        steps = [
            go(frame),
            lambda win, verb=verb: getattr(win, verb)(),
            lambda win: win.put(win.frame),
        ]
        assert log(movie(silent(start_movie=steps), frames=7, labels=labels)) == str(target)


def test_the_callers_timeout_cannot_cancel_the_handlers_that_go_runs():
    async def impatient(win):
        with trio.move_on_after(0.01):
            await win.go(2)
            await win.busy(1)
            win.put("not cancelled")

    slow = [lambda win: trio.sleep(0.05), stamp("slept")]
    main = script("", enter_frame={1: impatient, 2: slow})
    assert log(movie(main, frames=2)) == "enter1( enter2( slept@50 )enter2 )enter1"


def test_a_frame_limit_plays_exactly_that_many_frames():
    held = Scenario(movie(script("", MOVIE), frame_scripts={1: Hold}, tempo=1))
    result = simulate(held, frames=70)
    assert (result.ended, result.now, result.messages) == ("frames", 70_000, ["start1", "stop1"])
    assert events(result, "enterFrame", "exitFrame") == " ".join(["enterFrame exitFrame"] * 70)
    paused = simulate(Scenario(movie(silent(start_movie=lambda win: win.pause()))), frames=5)
    assert (paused.ended, paused.now) == ("seconds", 60_000)


@pytest.mark.parametrize("rules", ["standard", "deferred"])
@pytest.mark.parametrize("steps", [(go(3), hold), (hold, go(3)), (go(2), go(3))])
def test_one_handlers_hold_does_not_undo_anothers_jump(rules, steps):
    sprites = [Span(silent(exit_frame=steps[0]), channel=1, first=1, last=1)]
    played = movie(silent(exit_frame=steps[1]), script("", "stop_movie"), frames=3, sprites=sprites)
    assert log(played, rules=rules, seconds=0.04) == "stop3"


def test_within_one_handler_a_deferred_hold_wins_if_it_is_last():
    played = movie(script("", "stop_movie"), silent(exit_frame=[go(3), hold]), frames=3)
    assert log(played, rules="deferred", seconds=0.04) == "stop1"
