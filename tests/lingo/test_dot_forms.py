"""Director MX 2004's objects, and methods that share a name with a command."""

import pytest

from tests.lingo.authoring import TestMovie, run, shown


@pytest.mark.parametrize("method", ["play()", "pause()", "stop()", "goToFrame(3)", "rewind()"])
@pytest.mark.parametrize("subject", ["sprite(1)", "member(1)"])
def test_a_media_command_leaves_the_playhead_alone(subject, method):
    movie = TestMovie(frame_count=3)
    movie.sprite(1, movie.xtra("flash"))
    movie.start(f"{subject}.{method}").main("on enterFrame\nput the frame")
    assert movie.messages() == ["1", "2", "3"]


def test_a_timeout_is_named_in_its_new():
    movie = TestMovie().hold().main("on ring tag, t\nput tag, t, the milliseconds\nt.forget()")
    movie.start('timeout().new("a", 100, #ring, 7)')
    assert movie.messages() == ['7 timeout("a") 100']


def test_a_window_is_named_in_its_new():
    assert run("""
        w = window().new("map")
        w.mergeProps([#title: "Map", #fileName: "m.dir"])
        put the windowList, w.title, w.fileName
    """) == ['[(window "map")] Map m.dir']


def test_play_done_as_a_method():
    movie = TestMovie(frame_count=3)
    movie.frame_script(1, "on exitFrame\n_movie.play(3)\nput #back\nhalt")
    movie.frame_script(3, "on exitFrame\nput #there\n_movie.playDone()")
    assert movie.messages() == ["#there", "#back"]


def test_the_globals_can_be_walked():
    assert run("""
        _global.gOne = 5
        g = the globals
        put g.count, g.getPropAt(1), g[1], g[#GONE]
    """) == ["1 #gone 5 5"]


def test_a_sprites_name_scripts_and_points():
    movie = TestMovie(1000)
    art, script = movie.bitmap((20, 10)), movie.script("property p\non hi me\nreturn p")
    state = {"x": 100, "y": 100, "width": 40, "height": 20, "stretch": True}
    movie.sprite(2, art, behaviors=[(script, "[#p: 3]")], name="hero", **state)
    assert movie.start("""
        s = sprite(2)
        put _movie.sendSprite("hero", #hi), s.scriptList
        put s.mapStageToMember(point(110, 104)), s.mapMemberToStage(point(5, 2))
        put s.mapStageToMember(point(0, 0))
    """).messages() == [
        '3 [[(member 2 of castLib 1), "[#p: 3]"]]',
        "point(5, 2) point(110, 104)",
        "<Void>",
    ]


def test_functions_as_properties():
    assert shown("(1).bitNot, netPresent()") == "-2, 1"


def test_offset_ignores_case_and_diacritics():
    assert shown('offset("cafe", "Le CAFÉ")') == "4"
