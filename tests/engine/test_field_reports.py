"""Orders that public emulators once had wrong.

The others are in test_go.py (the rest of the caller, the old movie, the nesting limit, a queued
second click), test_input.py (loops on a clock) and test_waiting.py.
"""

import pytest

from director_async import (
    Click,
    Message,
    Player,
    Reply,
    Scenario,
    Server,
    Sound,
    Span,
    Stage,
    WaitForClick,
    run_virtual,
)

from .scripting import (
    BOX,
    FRAME,
    SPAN,
    busy,
    first,
    go,
    hold,
    log,
    movie,
    say,
    script,
    silent,
    stamp,
    update_stage,
)

NATIVE = pytest.mark.parametrize("rules", ["mx", "d4"])


@NATIVE
def test_the_caller_resumes_with_the_new_movies_scripts(rules):
    a = movie(script("A", exit_frame=[go(1, "b"), lambda win: win.send_all_sprites("only_in_b")]))
    b = movie(script("B", f"only_in_b {FRAME}"), name="b")
    assert log(a, b, rules=rules) == "A.exit1( B.enter1 B.only_in_b1 )A.exit1 B.exit1"


@pytest.mark.parametrize("rules", ["mx", "d4", "deferred"])
def test_an_old_hold_does_not_pin_the_playhead(rules):
    main = silent(enter_frame=lambda win: win.put(win.frame), exit_frame=first(1, hold))
    assert log(movie(main, frames=2), rules=rules) == "1 1 2"


def test_the_destination_is_chosen_after_exit_frame_and_old_spans_see_the_old_frame():
    behavior = script("s", SPAN, exit_frame=first(1, hold))
    sprites = [Span(behavior, channel=1, first=1, last=1)]
    assert log(movie(script("", "enter_frame"), frames=2, sprites=sprites), rules="mx") == (
        "s.begin1 enter1 s.exit1( enter1 )s.exit1 s.exit1( )s.exit1 s.end1 enter2"
    )


def test_a_behavior_gets_every_event_of_a_one_frame_span():
    sprites = [Span(script("s", f"{SPAN} {FRAME}"), channel=1, first=2, last=2)]
    assert log(movie(script("", "exit_frame"), frames=2, sprites=sprites), rules="mx") == (
        "exit1 s.begin2 s.enter2 s.exit2 exit2 s.end2"
    )


def test_prepare_frame_reaches_the_frame_script_with_or_without_behaviors():
    sprites = [Span(script("s", "prepare_frame"), channel=1, first=2, last=2)]
    played = movie(frames=2, frame_scripts={(1, 2): script("F", "prepare_frame")}, sprites=sprites)
    assert log(played, rules="mx") == "F.prepare1 s.prepare2 F.prepare2"


def test_what_prepare_movie_writes_reaches_the_first_draw():
    class Screen(Stage):
        def draw(self, win):
            win.put(win.sprite(1).rect)

    main = silent(prepare_movie=lambda win: setattr(win.sprite(1), "rect", (1, 2, 3, 4)))
    sprites = [
        Span(script("s", "begin_sprite"), channel=1, first=n, last=n, rect=BOX) for n in (1, 2)
    ]
    player = Player(Scenario(movie(main, frames=2, sprites=sprites), rules="mx"), stage=Screen())
    assert run_virtual(player.run).messages == ["s.begin1", "(1, 2, 3, 4)", "s.begin2", str(BOX)]


def test_other_sprites_keep_moving_during_a_drag():
    async def drag(win):
        while win.still_down:
            await win.update_stage()
            await win.busy(10)

    sprites = [Span(script("s", "prepare_frame"), channel=1, first=1, last=1)]
    played = movie(script("", mouse_down=drag), sprites=sprites)
    assert log(played, inputs=[Click(0, 0, at=1, hold=20)], rules="mx") == (
        "s.prepare1 down1( s.prepare1 s.prepare1 )down1"
    )


@NATIVE
def test_a_second_click_waits_for_the_first_handler(rules):
    played = movie(script("", "mouse_up", mouse_down=[busy(50), update_stage]), tempo=1)
    assert log(played, inputs=[Click(0, 0, at=1), Click(0, 0, at=20)], rules=rules) == (
        "down1( )down1 up1 down1( )down1 up1"
    )


def test_the_classic_time_out_fires_several_times_in_one_frame():
    main = silent(start_movie=lambda win: setattr(win.classic_timeout, "length", 15))
    assert log(movie(main, script("", "time_out exit_frame"), tempo=1), rules="mx") == (
        "time_out1 time_out1 time_out1 time_out1 exit1"
    )


def test_a_timer_that_forgets_itself_can_arm_its_own_name_again():
    def blink(win, timeout=None):
        if timeout:
            timeout.forget()
            stamp("blink")(win)
        if "blink" not in win.timeouts:
            win.timeout("blink", 40, blink)

    assert log(movie(silent(start_movie=blink), tempo=10), rules="mx") == "blink@40 blink@80"


def test_a_replaced_connection_cannot_speak_for_the_new_one():
    def reconnect(win):
        old = win.net.connect("old", say("old"))
        win.post(lambda win: old.close(), after=5)
        win.net.connect("new", lambda win, message: win.put(message.subject))

    servers = {
        "old": Server(messages=[Message(after=20)], closes_after=30),
        "new": Server(after=10, messages=[Message(subject="hello", after=40)]),
    }
    assert log(movie(silent(start_movie=reconnect), tempo=10), servers=servers) == (
        "old ConnectToNetServer hello"
    )


def test_nothing_interrupts_the_swap_to_a_net_movie():
    a = movie(
        silent(start_movie=lambda win: win.net.go_to_movie("b")), script("A", stop_movie=busy(20))
    )
    b = movie(script("B", "start_movie enter_frame mouse_down", prepare_movie=busy(20)), name="b")
    assert log(a, b, net={"b": Reply(after=10)}, inputs=[Click(0, 0, at=11)], rules="mx") == (
        "A.stop1( )A.stop1 B.prepareMovie1( )B.prepareMovie1 B.start1 B.enter1 B.down1"
    )


def test_a_sound_is_busy_from_the_call_that_starts_it():
    def queue(win):
        for name in ("first", "second"):
            if not win.sound(1).busy:
                win.sound(1).play(Sound(name, 150))
                stamp(name)(win)

    assert log(movie(silent(enter_frame=queue), frames=3, tempo=10)) == "first@0 first@200"


@pytest.mark.parametrize(("work", "times"), [(20, "@0 @50 @100 @200"), (70, "@0 @70 @140 @240")])
def test_a_frame_takes_the_longer_of_work_and_period_even_when_held(work, times):
    def slow_down(win):
        if win.now > 2 * max(work, 50):
            win.puppet_tempo(10)

    main = silent(enter_frame=[stamp(""), busy(work), slow_down], exit_frame=hold)
    assert log(movie(main, tempo=20), seconds=0.25) == times


def test_a_wait_for_a_click_does_not_stall_another_window():
    main = script("", "exit_frame", start_movie=lambda win: win.open_window("w", "b"))
    other = movie(script("W", "exit_frame"), name="b", tempo=10, loop=True)
    assert log(movie(main, tempos={1: WaitForClick()}), other, inputs=[Click(0, 0, at=250)]) == (
        "start1( )start1 W.exit1 W.exit1 exit1"
    )
