"""What a chooser is asked, and what it cannot change."""

import pytest

from director_async import (
    Between,
    ClickAnySprite,
    Key,
    Message,
    OneOf,
    Player,
    Reply,
    Scenario,
    Server,
    Span,
    run_virtual,
)

from .scripting import BOX, busy, log, movie, say, script, silent, stamp


class Highest:
    def __init__(self):
        self.asked = []

    def choose(self, choice):
        self.asked.append(choice)
        return choice.high


def play_highest(*movies, **options):
    chooser = Highest()
    result = run_virtual(Player(Scenario(*movies, **options), chooser=chooser).run)
    return " ".join(result.messages), chooser.asked


def test_each_use_of_a_range_is_a_choice_with_a_stable_name():
    def fetch(win):
        win.net.get_text("u", lambda win, op: stamp(op.error)(win))

    net = {"u": OneOf(Reply(), Reply(error=4154, after=Between(1, 9, usually=2)))}
    order, asked = play_highest(movie(silent(start_movie=[fetch, busy(5), fetch])), net=net)
    assert order == "4154@9 4154@14"
    assert [choice[:7] for choice in asked if choice.kind == "latency"] == [
        ("latency", "u", 0, 1000, 9000, 2000, 0),
        ("latency", "u", 1, 1000, 9000, 2000, 5000),
    ]


def test_ties_vary_but_one_users_inputs_and_one_connections_messages_keep_their_order():
    def set_up(win):
        win.timeout("t", 20, say("t"))
        win.net.connect("s").on(lambda win, message: win.put(message.content), subject="m")

    main = silent(start_movie=set_up, key_down=lambda win: win.put(win.key))
    server = Server(messages=[Message(n, subject="m", after=20) for n in (1, 2)])
    world = {"inputs": [Key("a", at=20), Key("b", at=20)], "servers": {"s": server}}
    assert log(movie(main), **world) == "a b t 1 2"
    assert play_highest(movie(main), **world)[0] == "1 2 t a b"


def test_the_order_of_windows_varies_but_not_of_inputs_to_them():
    heard = "exit_frame key_down"
    main = silent(start_movie=lambda win: win.open_window("w", "b"))
    movies = movie(main, script("stage", heard)), movie(script("w", heard), name="b")
    keys = [Key("a", at=5), Key("b", at=5, window="w")]
    assert (
        play_highest(*movies, inputs=keys)[0] == "stage.key_down1 w.key_down1 w.exit1 stage.exit1"
    )


def test_a_click_on_any_sprite_happens_only_when_chosen():
    played = movie(sprites=[Span(script("s", "mouse_up"), channel=1, first=1, last=1, rect=BOX)])
    assert log(played, inputs=[ClickAnySprite(at=1)]) == ""
    assert play_highest(played, inputs=[ClickAnySprite(at=1)])[0] == "s.up1"


def test_the_random_source_is_seeded_by_the_run():
    played = movie(silent(start_movie=lambda win: win.put(win.random.random())))
    assert log(played) == log(played) != log(played, seed=1)
    assert play_highest(played)[0] != log(played)


def test_an_answer_out_of_range_is_refused():
    chooser = Highest()
    chooser.choose = lambda choice: choice.high + 1
    with pytest.raises(ValueError, match="the chooser gave 5001"):
        run_virtual(
            Player(Scenario(movie(), inputs=[Key("a", at=Between(0, 5))]), chooser=chooser).run
        )
