"""Who hears an event, and the calls that scripts make on each other."""

from functools import partial

import pytest

from director_async import Click, Rules, Span, WithWindow

from .scripting import BOX, SPAN, do, go, log, movie, pass_on, run, say, script, silent

CLICK = [Click(5, 5, at=1)]


def chain(primary=(), sprite=pass_on, cast=pass_on, frame=pass_on, main=pass_on, rules=None):
    def level(name, action):
        return silent(mouse_down=[say(name), *([action] if action else [])])

    set_up = silent(
        start_movie=lambda win: win.set_primary("mouseDown", do(say("primary"), *primary))
    )
    span = Span(
        level("sprite", sprite),
        channel=1,
        first=1,
        last=1,
        rect=BOX,
        cast_script=level("cast", cast),
    )
    scripts = [set_up, level("movie", main), level("second", None)]
    played = movie(*scripts, sprites=[span], frame_scripts={1: level("frame", frame)})
    return log(played, inputs=CLICK, rules=rules)


def stop(win):
    win.stop_event()


def test_a_click_descends_until_a_script_keeps_it():
    assert chain() == "primary sprite cast frame movie"
    assert chain(frame=None) == "primary sprite cast frame"
    assert chain(cast=None) == "primary sprite cast"
    assert chain(sprite=None) == "primary sprite"
    assert chain(primary=[stop, say("rest")]) == "primary rest"


def test_disputed_points_of_routing():
    strict = Rules(primary_handler_passes=False)
    assert chain(rules=strict) == "primary"
    assert chain(primary=[pass_on], sprite=None, rules=strict) == "primary sprite"
    assert chain(rules=Rules(pass_reaches_next_movie_script=True)).endswith("frame movie second")
    goes_on = do(pass_on, say("after"))
    assert chain(sprite=goes_on, cast=None) == "primary sprite cast"
    lenient = Rules(pass_ends_handler=False)
    assert chain(sprite=goes_on, cast=None, rules=lenient) == "primary sprite after cast"


@pytest.mark.parametrize(
    ("a", "b", "order"),
    [
        ([], [], "a b"),
        ([pass_on], [], "a b"),
        ([], [pass_on], "a b movie"),
        ([stop], [pass_on], "a"),
    ],
)
def test_behaviors_on_one_sprite(a, b, order):
    behaviors = silent(mouse_up=[say("a"), *a]), silent(mouse_up=[say("b"), *b])
    span = Span(*behaviors, channel=1, first=1, last=1, rect=BOX)
    assert log(movie(silent(mouse_up=say("movie")), sprites=[span]), inputs=CLICK) == order


def test_stop_event_in_a_frame_event_stays_within_its_sprite():
    a, b, c = (silent(exit_frame=[say(name), stop]) for name in "abc")
    sprites = [Span(a, b, channel=1, first=1, last=1), Span(c, channel=2, first=1, last=1)]
    assert log(movie(silent(exit_frame=say("movie")), sprites=sprites)) == "a c movie"


@pytest.mark.parametrize("rules", ["standard", "d4"])
def test_pass_after_a_jump_meets_the_new_frame(rules):
    cast = script("cast", "mouse_down mouse_up")
    behavior = script("s", "mouse_up", mouse_down=[go(2), pass_on])
    played = movie(
        frames=2,
        sprites=[Span(behavior, channel=1, first=1, last=1, rect=BOX, cast_script=cast)],
        frame_scripts={n: script(f"F{n}", "mouse_down mouse_up") for n in (1, 2)},
    )
    release = "cast.up2" if rules == "d4" else "F2.up2"
    assert log(played, inputs=CLICK, rules=rules) == f"s.down1( F2.down2 {release}"


def test_a_new_movie_clears_primary_handlers_but_for_the_time_out():
    def set_up(win):
        win.classic_timeout.length = 1
        win.set_primary("mouse_down", say("click"))
        win.set_primary("timeOut", say("timeOut"))

    a = movie(silent(start_movie=[set_up, go(1, "b")]))
    assert log(a, movie(name="b", tempo=50), inputs=CLICK) == "timeOut"


class Adder:
    def __init__(self, amount=1):
        self.amount = amount

    def add(self, win, number):
        win.put(f"sprite{win.sprite_num}")
        return number + self.amount


def ask(question, *scripts):
    async def main(win):
        win.put(await question(win))
        assert win.sprite_num == 0

    sprites = [
        Span(Adder, partial(Adder, amount=10), channel=2, first=1, last=1),
        Span(partial(Adder, 100), channel=5, first=1, last=1),
    ]
    return log(movie(silent(enter_frame=main), *scripts, sprites=sprites))


def test_send_sprite_returns_the_last_value_and_falls_through():
    assert ask(lambda win: win.send_sprite(2, "add", 1), Adder) == "sprite2 sprite2 11"
    assert ask(lambda win: win.send_sprite(3, "add", 1), Adder) == "sprite0 2"
    assert ask(lambda win: win.send_sprite(3, "add", 1)) == "False"


def test_send_all_sprites_goes_up_the_channels():
    assert ask(lambda win: win.send_all_sprites("add", 1), Adder) == "sprite2 sprite2 sprite5 101"
    assert (
        ask(lambda win: win.send_all_sprites("other"), silent(other=say("movie"))) == "movie None"
    )


def test_call_never_falls_through():
    def targets(win):
        return [*win.sprite(5).behaviors, object(), Adder(7)]

    assert ask(lambda win: win.call("add", targets(win), 1)) == "sprite5 sprite0 8"
    assert ask(lambda win: win.call("add", [object()], 1), Adder) == "None"
    with pytest.raises(AttributeError, match="object has no handler 'add'"):
        ask(lambda win: win.call("add", object(), 1), Adder)


def test_routing_reads_live_behaviors_and_movie_scripts():
    def attach(win):
        win.sprite(1).behaviors.append(script("added", f"{SPAN} exit_frame")())
        win.sprite(7).behaviors = [script("puppet", "exit_frame")()]
        win.movie.scripts.insert(0, script("first", "exit_frame")())

    def detach(win):
        del win.sprite(7).behaviors[0], win.movie.scripts[0]

    scripts = {2: silent(enter_frame=attach), 3: silent(enter_frame=detach)}
    sprites = [Span(channel=1, first=1, last=3)]
    assert log(
        movie(script("M", "exit_frame"), frames=3, frame_scripts=scripts, sprites=sprites)
    ) == ("M.exit1 added.exit2 puppet.exit2 first.exit2 added.exit3 M.exit3 added.end3")


def test_an_interpreter_plugs_in_through_the_script_protocol():
    class Interpreted:
        script_name = "member 7"

        def __init__(self, win):
            self.made_in = win.movie.name

        def find_handler(self, name):
            return say(f"{name} {self.made_in}") if name.endswith("Movie") else None

    result = run(movie(WithWindow(Interpreted)))
    assert result.messages == ["prepareMovie m", "startMovie m", "stopMovie m"]
    assert result.trace.handlers()[0] == ("stage", "member 7", "prepareMovie")


def test_the_methods_of_built_in_values_are_not_handlers():
    assert ask(lambda win: win.call("format", ["{0.globals}"])) == "None"
