"""A movie that uses a little of everything."""

from director_async.moviefile import Tempo, TempoKind
from tests.assemble import MovieBuilder

VERSIONS = (404, 500, 600, 700, 850, 1150)

COUNTDOWN = """
    global gTotal
    on startMovie limit
        push_constant 100000
        set_local left
    again:
        get_local left
        get_argument limit
        greater
        jump_if_false done
        push_constant "café"
        slot text
        put after local
        jump again
    done:
        push_constant -2.5
        args 1
        call_local finish
    on finish
        push_constant -3
        set_global gTotal
"""


def sample(version, **settings):
    movie = MovieBuilder(version, xtras=["Buddy.x32"], **settings)
    movie.script(COUNTDOWN, kind="movie", name="main")
    ball = movie.bitmap((20, 10), registration=(8, 3), name="ball")
    movie.field("one\rtwo", name="notes")
    behavior = movie.script("property speed\non mouseUp me")
    movie.frame_script((2, 4), "on exitFrame")
    movie.sprite(3, ball, (1, 4), x=5, behaviors=[(behavior, "[#speed: 8]")], changes={3: {"x": 9}})
    movie.score_sound((1, 2), movie.sound(1500, cue_points=[("drop", 700)]), channel=2)
    movie.score_transition(2, 750)
    movie.tempo(1, 30)
    movie.tempo(4, Tempo(TempoKind.WAIT_SECONDS, 2))
    movie.label(2, "loop")
    if version >= 700:
        movie.text("styled")
    return movie
