"""The lifecycle article's checklist, and how each rule set starts and stops."""

import pytest

from director_async import Rules, Span
from director_async.model.events import LIFECYCLE_EVENTS

from .scripting import (
    BOX,
    EVERYTHING,
    FRAME,
    SPAN,
    events,
    go,
    log,
    movie,
    pass_on,
    play,
    reasons,
    run,
    say,
    script,
    silent,
    update_stage,
)

Actor = script("actor", "step_frame enter_frame")
add_actor = silent(prepare_movie=lambda win: win.actors.append(Actor()))
BOTH = pytest.mark.parametrize("rules", ["standard", "deferred"])


def sprite(label, events, first=1, last=1, channel=1, **actions):
    return Span(script(label, events, **actions), channel=channel, first=first, last=last, rect=BOX)


@BOTH
def test_movie_start(rules):
    played = movie(script("M", EVERYTHING), sprites=[sprite("s", EVERYTHING)])
    assert log(played, rules=rules) == (
        "M.prepareMovie1 s.begin1 s.prepare1 M.prepare1 M.start1"
        " s.enter1 M.enter1 s.exit1 M.exit1 s.end1 M.stop1"
    )


@BOTH
def test_a_span_that_starts_in_the_next_frame(rules):
    main = script("M", f"prepare_frame {FRAME}")
    played = movie(add_actor, main, frames=2, sprites=[sprite("s", "begin_sprite", 2, 2)])
    assert log(played, rules=rules) == (
        "M.prepare1 M.enter1 M.exit1 s.begin2 actor.stepFrame2 M.prepare2 M.enter2 M.exit2"
    )


@BOTH
def test_a_span_ends_after_exit_frame_and_before_the_next_begins(rules):
    sprites = [sprite("old", SPAN, channel=2), sprite("new", SPAN, 2, 2)]
    assert log(movie(script("M", "exit_frame"), frames=2, sprites=sprites), rules=rules) == (
        "old.begin1 M.exit1 old.end1 new.begin2 M.exit2 new.end2"
    )


@pytest.mark.parametrize(
    ("rules", "inside"),
    [
        ("standard", "stepFrame draw"),
        ("deferred", "stepFrame draw"),
        ("d4", "stepFrame draw"),
        ("mx", "stepFrame prepareFrame draw"),
    ],
)
def test_update_stage_steps_and_draws(rules, inside):
    result = run(movie(silent(enter_frame=update_stage)), rules=rules)
    assert " ".join(it.event for it in result.trace if it.depth) == f"updateStage {inside}"


@BOTH
def test_update_stage_runs_the_actors_inside_its_caller(rules):
    main = script("M", "prepare_frame exit_frame", enter_frame=update_stage)
    assert log(movie(add_actor, main), rules=rules) == (
        "M.prepare1 M.enter1( actor.stepFrame1 )M.enter1 M.exit1"
    )


@pytest.mark.parametrize(("rules", "rect"), [("standard", None), ("deferred", None), ("mx", BOX)])
def test_begin_sprite_is_restricted(rules, rect):
    def show_rect(win):
        win.put(win.sprite(win.sprite_num).rect)

    tries = [show_rect, go(2), play(2), update_stage]
    sprites = [sprite("s", "", begin_sprite=tries, enter_frame=show_rect)]
    result = run(movie(script("M", "exit_frame"), frames=2, sprites=sprites), rules=rules)
    assert " ".join(result.messages) == (
        f"s.begin1( {rect} )s.begin1 s.enter1( {BOX} )s.enter1 M.exit1 M.exit2"
    )
    assert reasons(result) == [
        f"{call}: {call} is disabled in beginSprite" for call in ("go", "play", "updateStage")
    ]


@BOTH
def test_idle_reaches_only_frame_and_movie_scripts(rules):
    played = movie(
        script("M", "idle"),
        frames=3,
        tempo=60,
        frame_scripts={1: script("F", "idle"), 2: script("G", idle=pass_on)},
        sprites=[sprite("s", "idle", 1, 3)],
    )
    assert log(played, rules=rules) == "F.idle1 G.idle2( M.idle2 M.idle3"


@pytest.mark.parametrize(
    ("rules", "before", "after"),
    [("standard", "", " )A.exit1"), ("deferred", " )A.exit1", "")],
)
def test_a_jump_to_a_movie_keeps_globals_actors_timeouts_and_windows(rules, before, after):
    def show_state(win):
        win.put((win.globals, len(win.actors), list(win.windows)))

    set_up = silent(
        start_movie=[
            lambda win: win.globals.update(score=7),
            lambda win: win.actors.append(object()),
            lambda win: win.timeout("t", 50, say("tick")),
            lambda win: win.open_window("w", "panel"),
        ]
    )
    a = movie(set_up, script("A", "stop_movie", exit_frame=go(1, "b")), sprites=[sprite("a", SPAN)])
    b_script = script(
        "B", "prepare_movie prepare_frame start_movie enter_frame", exit_frame=show_state
    )
    b = movie(b_script, name="b", sprites=[sprite("b", SPAN)])
    assert log(a, b, movie(name="panel", loop=True), rules=rules) == (
        f"a.begin1 A.exit1({before} a.end1 A.stop1"
        f" B.prepareMovie1 b.begin1 B.prepare1 B.start1 B.enter1{after}"
        " tick B.exit1( ({'score': 7}, 1, ['w']) )B.exit1 b.end1"
    )


@pytest.mark.parametrize(
    ("rules", "order"),
    [
        (
            "standard",
            "prepareMovie beginSprite prepareFrame startMovie draw enterFrame exitFrame"
            " stepFrame prepareFrame draw enterFrame exitFrame endSprite stopMovie",
        ),
        (
            "mx",
            "prepareMovie beginSprite stepFrame prepareFrame draw startMovie enterFrame exitFrame"
            " stepFrame prepareFrame draw enterFrame exitFrame endSprite stopMovie",
        ),
        (
            "d5",
            "startMovie draw enterFrame exitFrame stepFrame draw enterFrame exitFrame stopMovie",
        ),
        (
            "d4",
            "startMovie draw stepMovie enterFrame exitFrame"
            " stepFrame draw stepMovie enterFrame exitFrame stopMovie",
        ),
    ],
)
def test_engine_events_are_recorded_with_no_script_to_hear_them(rules, order):
    result = run(movie(frames=2, sprites=[Span(channel=1, first=1, last=2)]), rules=rules)
    assert events(result, "draw", *LIFECYCLE_EVENTS) == order
    assert (result.ended, result.frames, result.now) == ("last frame", 2, 66.668)


@pytest.mark.parametrize(
    ("changes", "order"),
    [
        ({}, "F.begin1 a.begin1 b.begin1 a.exit1 b.exit1 F.exit1 F.end1 a.end1 b.end1 stop1"),
        (
            {"frame_script_spans_first": False, "stop_movie_before_end_sprite": True},
            "a.begin1 b.begin1 F.begin1 a.exit1 b.exit1 F.exit1 stop1 a.end1 b.end1 F.end1",
        ),
        ({"sprites_get_frame_events": False, "director_6_events": False}, "F.exit1 stop1"),
    ],
)
def test_the_order_among_channels(changes, order):
    heard = f"{SPAN} exit_frame"
    played = movie(
        script("", "stop_movie exit_frame"),
        frame_scripts={1: script("F", heard)},
        sprites=[sprite("b", heard, channel=9), sprite("a", heard, channel=2)],
    )
    assert log(played, rules=Rules().replace(**changes)) == order


def test_wrapping_keeps_a_span_that_covers_the_movie():
    sprites = [sprite("all", SPAN, 1, 2), sprite("half", SPAN, 2, 2, channel=2)]
    assert log(movie(frames=2, tempo=10, loop=True, sprites=sprites), seconds=0.35) == (
        "all.begin1 half.begin2 half.end2 half.begin2 all.end2 half.end2"
    )


def test_each_span_and_each_run_gets_fresh_scripts():
    class Counter:
        sprite_num: int
        count = 0

        def exit_frame(self, win):
            self.count += 1
            win.put(f"{self.sprite_num}:{self.count}")

    spans = [Span(Counter, channel=4, first=1, last=2), Span(Counter, channel=4, first=3, last=3)]
    played = movie(frames=3, sprites=spans)
    assert log(played) == log(played) == "4:1 4:2 4:1"


@pytest.mark.parametrize(
    ("is_live", "order"), [(True, "a2 c2 b3"), (False, "a2 b2 c2")], ids=["live", "copy"]
)
def test_actors_that_remove_themselves(is_live, order):
    class Once:
        def __init__(self, name):
            self.name = name

        def step_frame(self, win):
            win.put(f"{self.name}{win.frame}")
            win.actors.remove(self)

    main = silent(start_movie=lambda win: win.actors.extend(map(Once, "abc")))
    assert log(movie(main, frames=3), rules=Rules(actor_list_is_live=is_live)) == order


def test_an_actor_added_during_the_walk_is_stepped_in_it():
    parent = script("parent", step_frame=lambda win: win.actors.append(Actor()))
    main = silent(start_movie=lambda win: win.actors.append(parent()))
    assert log(movie(main, frames=2)) == "parent.stepFrame2( )parent.stepFrame2 actor.stepFrame2"


def test_director_4_runs_the_hook_on_the_move_and_before_the_actors():
    def set_up(win):
        win.per_frame_hook = lambda win, frame, subframe: win.put(f"hook{frame}")
        win.actors.append(Actor())

    main = script("", f"step_movie idle {FRAME}", start_movie=set_up)
    assert log(movie(main, frames=2, tempo=60), rules="d4") == (
        "start1( )start1 step1 enter1 idle1 exit1 hook2 actor.stepFrame2 step2 enter2 idle2 exit2"
    )


def test_step_movie_needs_outdated_lingo_and_a_movie_script():
    steps = script("", "step_movie")
    assert log(movie(steps, outdated_lingo=False), rules="d4") == ""
    assert log(movie(frame_scripts={1: steps}), rules="d4") == ""


@pytest.mark.parametrize(
    ("seconds", "order"),
    [
        (0.015, "F.begin1 a.begin1 F.end1 a.end1"),
        (0.105, "F.begin1 a.begin1 b.begin1 a.end1 b.end1 F.end1"),
    ],
)
def test_playback_that_ends_amid_span_events_still_pairs_them(seconds, order):
    sprites = [Span(script("a", SPAN), script("b", SPAN), channel=1, first=1, last=1)]
    played = movie(frames=2, tempo=10, sprites=sprites, frame_scripts={(1, 2): script("F", SPAN)})
    assert log(played, handler_cost=10, seconds=seconds) == order
