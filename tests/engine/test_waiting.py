"""When things arrive: the waiting window, timeouts, tempo and blocked handlers."""

import time

import pytest
import trio

from director_async import (
    Between,
    Click,
    Key,
    Reply,
    Rules,
    Sound,
    SoundSpan,
    Span,
    Transition,
    Wait,
    WaitForClick,
    WaitForSound,
)

from .scripting import (
    EVERYTHING,
    busy,
    do,
    events,
    go,
    log,
    movie,
    reasons,
    run,
    script,
    silent,
    stamp,
    update_stage,
)

Timed = silent(enter_frame=stamp("enter"), exit_frame=stamp("exit"))


def every(period, name="t", handler=None, **options):
    return lambda win: win.timeout(name, period, handler or stamp(name), **options)


def starting(*steps):
    return silent(start_movie=list(steps))


def test_a_frame_period_is_rounded_up_to_a_microsecond():
    assert log(movie(Timed, frames=2)) == "enter@0 exit@33.334 enter@33.334 exit@66.668"


def test_arrivals_are_delivered_in_time_order():
    main = starting(every(40), lambda win: win.net.get_text("u", stamp("net")))
    played = movie(main, Timed, silent(key_down=stamp("key")), tempo=10)
    assert log(played, net={"u": Reply(after=50)}, inputs=[Key("a", at=Between(0, 99, 10))]) == (
        "enter@0 key@10 t@40 net@50 t@80 exit@100"
    )


def test_what_is_due_at_the_deadline_is_delivered_and_what_is_due_later_waits():
    main = starting(every(90, "slow", do(busy(30))), every(100, "at"), every(100.001, "past"))
    assert log(movie(main, Timed, frames=2, tempo=10), seconds=0.13) == (
        "enter@0 at@120 exit@120 enter@120 past@120"
    )


def test_a_frame_that_overran_delivers_its_backlog_once_and_one_idle():
    main = silent(enter_frame=[every(10), busy(250)], idle=stamp("idle"), exit_frame=stamp("exit"))
    result = run(movie(main, tempo=10))
    assert result.messages == ["t@250", "idle@250", "exit@250"]
    assert [(it.due, it.t) for it in result.trace if it.event == "timeout"] == [(10, 250)]


def test_a_timeout_is_next_due_a_period_after_its_call_starts():
    main = starting(every(30, handler=do(stamp("t"), busy(10))), busy(50))
    assert log(movie(main, tempo=8)) == "t@50 t@80 t@110"


def test_timeouts_due_together_fire_in_order_of_creation():
    assert log(movie(starting(every(20, "z"), every(40, "a")), tempo=20)) == "z@20 z@40 a@40"


def test_forgetting_stops_a_timeout_that_is_already_due():
    def forget_both(win, timeout):
        win.put(timeout.name)
        for other in [timeout, timeout, win.timeouts["b"]]:
            other.forget()

    assert log(movie(starting(every(10, "a", forget_both), every(10, "b")))) == "a"


def test_a_timeout_can_be_changed_replaced_and_put_to_sleep():
    def change(win, timeout):
        win.put(f"next@{timeout.time:g}")
        timeout.period, timeout.handler = 25, "renamed"
        every(60, "old", stamp("new"))(win)

    def sleep(win):
        win.timeouts["t"].period = 0

    main = starting(every(10, handler=change), every(20, "old"), every(0, "dormant"))
    assert log(movie(main, silent(renamed=[stamp("renamed"), sleep]), tempo=10)) == (
        "next@20 renamed@35 new@70"
    )


@pytest.mark.parametrize(
    ("rules", "order"),
    [("standard", "usual@150 kept@150"), ("deferred", "usual@150 kept@150"), ("mx", "kept@150")],
)
def test_which_timeouts_survive_a_new_movie(rules, order):
    main = starting(
        every(150, "usual"), every(150, "kept", persistent=True), every(150, "no", persistent=False)
    )
    a = movie(main, silent(exit_frame=go(1, "b")), tempo=10)
    assert log(a, movie(name="b", tempo=10), rules=rules) == order


def test_a_target_hears_system_events_first_and_once_for_each_timeout():
    def set_up(win):
        target = script("T", f"{EVERYTHING} idle")()
        every(999, "a", target=target)(win)
        every(999, "b", target=target, persistent=False)(win)

    a = movie(starting(set_up), script("A", "stop_movie", exit_frame=go(1, "b")))
    assert log(a, movie(script("B", EVERYTHING), name="b")) == (
        "T.exit1 T.exit1 A.exit1( T.stop1 T.stop1 A.stop1"
        " T.prepareMovie1 B.prepareMovie1 T.prepare1 B.prepare1 T.start1 B.start1 B.enter1"
        " )A.exit1 T.exit1 B.exit1 T.stop1 B.stop1"
    )


def test_a_callback_into_a_span_that_has_ended_is_marked():
    class Armed:
        def begin_sprite(self, win):
            win.timeout("t", 25, self.fire)

        def fire(self, win, timeout):
            win.put(win.frame)

    result = run(movie(frames=2, sprites=[Span(Armed, channel=3, first=1, last=1)]))
    assert result.messages == ["1", "2"]
    assert [(it.t, it.channel) for it in result.trace if it.event == "stale"] == [(50, 3)]


def test_handler_cost_and_timer_jitter():
    main = starting(every(20), stamp("start"))
    assert log(movie(main, Timed, tempo=20), handler_cost=2, timer_jitter=3) == (
        "start@0 enter@2 t@23 t@46 exit@50"
    )


def test_nothing_due_at_the_end_runs_and_a_blocked_handler_is_unwound():
    stops = silent(stop_movie=stamp("stop"))
    assert log(movie(starting(every(50)), Timed, stops, tempo=10), seconds=0.1) == (
        "enter@0 t@50 stop@100"
    )
    for block in (busy(100), lambda win: trio.sleep(0.1), lambda win: trio.sleep_forever()):
        result = run(movie(script("", enter_frame=block), stops), seconds=0.1)
        assert (result.messages, result.ended) == (["enter1(", "stop@100"], "seconds")
        assert reasons(result, "unwound") == ["enterFrame: seconds"]


def test_tempo_wait_paces_a_handler_and_lets_nothing_in():
    step = [lambda win: win.tempo_wait(), stamp("step")]
    main = silent(enter_frame=[every(10), busy(30), *step, busy(130), *step, *step])
    assert log(movie(main, Timed, tempo=10)) == "step@100 step@230 step@330 t@330 exit@330"


def test_a_handler_may_await_anything_of_trios():
    async def mixed(win):
        await trio.sleep(0.02)
        with trio.move_on_after(0.015):
            await win.busy(500)
        stamp("cut")(win)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(do(lambda win: trio.sleep(0.005), stamp("child")), win)
            await win.busy(10)
        await trio.to_thread.run_sync(time.sleep, 0.01)
        win.put(round(trio.current_time() * 1000))

    assert log(movie(starting(every(30), mixed))) == "cut@35 child@40 45 t@45"


def test_a_background_task_reaches_the_movie_through_the_waiting_window():
    async def source(win):
        try:
            for _ in range(3):
                await trio.sleep(0.05)
                win.post(stamp("posted"))
            await trio.sleep_forever()
        finally:
            win.put("ended")

    main = silent(start_movie=[lambda win: win.spawn(source, win), busy(70)])
    assert log(movie(main, Timed, frames=2, tempo=10)) == (
        "enter@70 posted@70 posted@100 exit@100 enter@100 posted@150 exit@200 ended"
    )


@pytest.mark.parametrize(
    ("tempo", "period", "times"),
    [
        (60, 1, [0, 16.667, 33.334]),
        (120, 1, [0, 8.334, 16.668]),
        (20, 1, [0, 16.667, 33.334, 50, 66.667, 83.334, 100, 116.667, 133.334]),
        (20, 4, [0, 66.667, 133.334]),
        (500, 0, [0, 1, 2, 3, 4, 5]),
    ],
)
def test_idle_follows_its_period(tempo, period, times):
    main = starting(lambda win: setattr(win, "idle_period", period))
    result = run(movie(main, frames=3, tempo=tempo))
    assert [it.t for it in result.trace if it.event == "idle"] == times


@pytest.mark.parametrize(
    ("cell_wins", "times"), [(True, "0 50 100 300 500"), (False, "0 50 100 150 200")]
)
def test_a_rate_holds_until_the_next_tempo_cell(cell_wins, times):
    main = silent(start_movie=lambda win: win.puppet_tempo(20), enter_frame=stamp(""))
    played = movie(main, frames=5, tempo=10, tempos={3: 5})
    rules = Rules(tempo_cell_ends_puppet_tempo=cell_wins)
    assert log(played, rules=rules).replace("@", "") == times


SPEECH = Sound("speech", 700, {"late": 500, "early": 300})


@pytest.mark.parametrize(
    ("cell", "until"),
    [
        (Wait(2000), 2000),
        (WaitForClick(), 450),
        (WaitForSound(1), 700),
        (WaitForSound(1, "late"), 500),
        (WaitForSound(1, 2), 500),
        (WaitForSound(1, 0), 300),
        (WaitForSound(2), 100),
        (WaitForSound(1, sprite=True), 100),
    ],
)
def test_tempo_cells_that_wait(cell, until):
    sounds = [SoundSpan(SPEECH, channel=1, first=1, last=1)]
    played = movie(Timed, tempo=10, tempos={1: cell}, sounds=sounds)
    assert log(played, inputs=[Key("x", at=450)]) == f"enter@0 exit@{until}"


def test_cue_points_reach_a_sprite_only_from_its_own_media_and_late_ones_keep_their_order():
    def listener(name):
        return type(name, (), {"cue_passed": lambda self, win, *cue: win.put((name, *cue))})

    sounds = [SoundSpan(Sound("clip", 90, {"x": 50}), channel=1, first=1, last=1, sprite=True)]
    played = movie(
        silent(enter_frame=[lambda win: win.sound(1).play(SPEECH), busy(600)]),
        listener("movie"),
        sprites=[Span(listener("sprite"), channel=1, first=1, last=1)],
        sounds=sounds,
    )
    assert run(played).messages == [
        "('sprite', 1, 1, 'x')",
        "('movie', 'sound1', 1, 'early')",
        "('movie', 'sound1', 2, 'late')",
    ]


def test_a_score_sound_plays_once_and_stops_with_its_span():
    main = silent(enter_frame=lambda win: win.put(win.sound(1).busy))
    played = movie(main, frames=4, sounds=[SoundSpan(SPEECH, channel=1, first=2, last=3)])
    result = run(played)
    assert " ".join(result.messages) == "False True True False"
    assert events(result, "soundStart") == "soundStart"


def test_a_transition_delays_enter_frame_and_runs_the_hook_for_each_step():
    def hook(win):
        win.per_frame_hook = lambda win, frame, step: stamp(f"hook{frame}.{step}")(win)

    played = movie(
        starting(hook, every(120)), Timed, frames=2, tempo=10, transitions={2: Transition(300, 2)}
    )
    assert log(played) == "enter@0 exit@100 hook2.1@100 hook2.2@250 enter@400 t@400 exit@400"


def test_a_puppet_transition_replaces_the_scores_once():
    puppet = lambda win: win.puppet_transition(Transition(50))  # noqa: E731
    main = silent(start_movie=puppet, enter_frame=[stamp("in"), update_stage, puppet, update_stage])
    played = movie(main, Timed, transitions={1: Transition(999)})
    assert log(played) == "in@50 exit@100"


@pytest.mark.parametrize(("resets", "times"), [(True, "100 250 350"), (False, "100 200 300 400")])
def test_the_classic_time_out_comes_after_a_spell_without_input(resets, times):
    def set_up(win):
        win.classic_timeout.length, win.classic_timeout.reset_by_mouse = 6, resets

    played = movie(starting(set_up), silent(time_out=stamp("")), tempo=2.5)
    assert log(played, inputs=[Click(0, 0, at=150)]).replace("@", "") == times
