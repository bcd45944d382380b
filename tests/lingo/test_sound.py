"""Sound channels, as scripts drive and poll them."""

import random

import pytest

from tests.lingo.authoring import TestMovie


@pytest.fixture
def movie():
    movie = TestMovie(frame_rate=10).hold()
    movie.sound(300, cue_points=[("beat", 100), ("beat", 200)], name="a")
    movie.sound(500, cue_points=[("end", 400)], name="b")
    movie.sound(250, loops=True, name="music")
    return movie.main("on cuePassed where, number, name\nput the milliseconds, number, name")


def ends(result):
    return [record.t for record in result.trace if record.event == "soundEnd"]


def test_a_queue_plays_on_with_every_cue_point(movie):
    result = movie.start("""
        s = sound(1)
        s.queue(member "a")
        put s.status
        s.play()
        s.queue([#member: member "b", #startTime: 100])
        put s.status, s.member.name, s.getPlayList()[1].startTime
    """).play()
    assert result.messages == ["2", "3 a 100", "100 1 beat", "200 2 beat", "600 1 end"]
    assert ends(result) == [300, 700]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ('s.play([#member: member "a", #loopCount: 3])', [300, 600, 900]),
        ('s.play([#member: member "b", #loopCount: 2, #loopEndTime: 100])', [100, 600]),
        ('s.play([#member: member "b", #loopCount: 0, #endTime: 0])', [0]),
        ('puppetSound "music"', [250, 500, 750]),
        ('puppetSound "music"\ns.breakLoop()', [250]),
        (
            's.play([#member: member "b", #loopCount: 0, #loopEndTime: 100])\ns.breakLoop()',
            [100, 500],
        ),
        ('s.setPlayList([member "a", member "b"])\ns.play()\ns.playNext()', [500]),
        ('s.play(member "a")\ns.playNext()', []),
        ('s.play(member "b")\ns.currentTime = 450', [50]),
        ('s.queue(member "a")\ns.play(member "b")\ns.stop()\ns.play()', [300]),
    ],
)
def test_when_each_pass_ends(movie, statements, expected):
    assert ends(movie.start(f"s = sound(1)\n{statements}").play(seconds=1)) == expected


def test_a_paused_sound_goes_on_from_where_it_was(movie):
    result = (
        movie.start('_sound.channel(2).play(member "a")')
        .main("""
            on enterFrame
                s = _player.sound[2]
                if the milliseconds = 200 then s.currentTime = 150
                if the milliseconds = 200 then s.pause()
                if the milliseconds = 400 then
                    put s.status, s.isBusy(), integer(s.currentTime), s.mostRecentCuePoint
                    put s.isPastCuePoint("BEAT"), s.isPastCuePoint(2)
                    s.play()
                end if
        """)
        .play()
    )
    assert result.messages[-3:] == ["4 0 150 1", "1 0", "450 2 beat"]
    assert ends(result) == [550]


def test_a_loop_that_polls_hears_the_whole_queue(movie):
    assert movie.start("""
        sound(1).setPlayList([member "a", member "b"])
        sound(1).play()
        repeat while sound(1).currentTime < 250
        end repeat
        put sound(1).isPastCuePoint("beat"), integer(sound(1).elapsedTime) / 10
        repeat while soundBusy(1)
        end repeat
        put the milliseconds / 10
    """).messages()[:2] == ["2 25", "80"]


def test_the_score_takes_a_channel_from_a_loop():
    movie = TestMovie(frame_count=9, frame_rate=10)
    movie.sound(250, loops=True, name="music")
    bell = movie.sound(50)
    movie.score_sound(2, bell)
    movie.start('puppetSound "music"')
    movie.main("on exitFrame\nif the frame < 3 then put the frameSound1, sound(1).member")
    result = movie.play()
    assert result.messages == ["0 (member 1 of castLib 1)", f"{bell.number} <Void>"]
    assert ends(result) == [150]


def test_any_order_of_commands_leaves_a_position_inside_the_sound():
    commands = ["play()", "pause()", "stop()", "playNext()", "rewind()", "breakLoop()"]
    commands += ["play(member(1))", "play([#member: 2, #startTime: 999])", "queue(member(2))"]
    commands += ["queue([#member: 1, #loopCount: 2, #loopEndTime: 40])"]
    steps = [*(f"s.{each}" for each in commands), "s.currentTime = 30", "updateStage", "go 2"]
    check = "\nput s.status, s.currentTime >= 0 and s.currentTime <= 90\n"
    seen = set()
    for seed in range(30):
        movie = TestMovie(frame_count=8)
        movie.sound(90, cue_points=[("a", 50)])
        movie.sound(70, loops=True)
        movie.score_sound(3, movie.sound(80))
        choose = random.Random(seed).choices
        for frame in range(1, 9):
            body = check.join(choose(steps, k=4))
            movie.frame_script(frame, f"on exitFrame\ns = sound(1)\n{body}")
        seen.update(movie.messages(seconds=1))
    assert seen == {"0 1", "2 1", "3 1", "4 1"}
