import pytest

from director_async.moviefile import (
    Behavior,
    Label,
    MemberRef,
    Run,
    Span,
    SpriteState,
    Tempo,
    TempoKind,
    parse,
)
from tests.assemble import MovieBuilder
from tests.moviefile.samples import VERSIONS, sample

BALL, BAT, SCRIPT, OTHER = (MemberRef(1, number) for number in (2, 3, 4, 5))


def score_of(movie):
    return parse(movie.to_bytes(), "a").score


@pytest.mark.parametrize("version", VERSIONS)
def test_every_channel(version):
    movie = parse(sample(version).to_bytes(), "a")
    score = movie.score
    first = SpriteState(BALL, x=5, width=32, height=32)
    behavior = Behavior(SCRIPT, "[#speed: 8]" if version >= 600 else "")
    assert score.frame_count == 4
    assert score.channel_count == {404: 48, 500: 48, 600: 120}.get(version, 150)
    assert score.sprites == (Span(3, 1, 4, (behavior,), ((1, first), (3, first._replace(x=9)))),)
    assert score.frame_scripts == (Span(0, 2, 4, (Behavior(OTHER),)),)
    assert score.sounds == {1: (), 2: (Run(1, 2, MemberRef(1, 6)),)}
    (run,) = score.transitions
    holder = movie.member(run.value.member) if version >= 500 else run.value
    assert (run.start, run.end, holder.milliseconds) == (2, 2, 750)
    assert movie.labels == (Label(2, "loop"),)


@pytest.mark.parametrize("version", VERSIONS)
def test_every_kind_of_tempo(version):
    tempos = [
        Tempo(TempoKind.RATE, 60),
        Tempo(TempoKind.WAIT_SECONDS, 3),
        Tempo(TempoKind.WAIT_FOR_INPUT),
        Tempo(TempoKind.WAIT_FOR_SOUND, 1),
        Tempo(TempoKind.WAIT_FOR_SOUND, 2),
        Tempo(TempoKind.WAIT_FOR_SPRITE, 48),
    ]
    expected = tuple(Run(3 * n + 1, 3 * n + 2, tempo) for n, tempo in enumerate(tempos))
    movie = MovieBuilder(version)
    for run in expected:
        movie.tempo((run.start, run.end), run.value)
    assert score_of(movie).tempos == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_every_field_of_a_sprite(version):
    state = SpriteState(BALL, -3, 4, 5, 6, 16, 36, 7, 8, 30, True, True, True, True)
    if version >= 700:
        state = state._replace(flip_h=True, flip_v=True, rotation=-45.5, skew=3.0)
    movie = MovieBuilder(version)
    movie.sprite(48, **state._asdict())
    assert score_of(movie).sprites == (Span(48, 1, 1, (), ((1, state),)),)


@pytest.mark.parametrize(
    ("version", "expected"),
    [(404, [(1, 4), (5, 6), (8, 8)]), (850, [(1, 2), (3, 4), (5, 6), (8, 8)])],
)
def test_where_spans_end(version, expected):
    movie = MovieBuilder(version, frame_count=9)
    movie.sprite(1, BALL, (1, 2), behaviors=[SCRIPT])
    movie.sprite(1, BAT, (3, 4), behaviors=[SCRIPT])
    movie.sprite(1, BAT, (5, 6), behaviors=[OTHER])
    movie.sprite(1, BAT, 8, behaviors=[OTHER])
    assert [(span.start, span.end) for span in score_of(movie).sprites] == expected


def test_behaviors_keep_their_order_and_initializers():
    movie = MovieBuilder(1000)
    movie.sprite(900, BALL, behaviors=[(OTHER, '[#a: "b"]'), SCRIPT], name="hero")
    movie.frame_script(1, SCRIPT, "[#wait: 2]")
    score = score_of(movie)
    (sprite,) = score.sprites
    assert sprite.behaviors == (Behavior(OTHER, '[#a: "b"]'), Behavior(SCRIPT))
    assert (sprite.name, score.channel_count) == ("hero", 900)
    assert score.frame_scripts[0].behaviors == (Behavior(SCRIPT, "[#wait: 2]"),)


def test_a_long_still_sprite_is_stored_once():
    movie = MovieBuilder()
    movie.sprite(1000, BALL, (1, 5000))
    (span,) = score_of(movie).sprites
    assert (span.end, len(span.states)) == (5000, 1)


def test_labels_are_in_frame_order_and_without_their_comments():
    movie = MovieBuilder(frame_count=9)
    movie.label(9, "end\rA comment on the marker")
    movie.label(1, "start")
    assert parse(movie.to_bytes(), "a").labels == ((1, "start"), (9, "end"))
