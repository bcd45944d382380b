"""Known answers from files that Director itself wrote."""

import pytest

from director_async.moviefile import MemberRef, MemberType, Score, load
from tests import real_movies
from tests.real_movies import real_movie


def members(movie):
    return [member for library in movie.libraries for member in library.members.values()]


def test_every_file_opens():
    files = [path for path in real_movie().rglob("*") if path.is_file()]
    movies = [path for path in files if path.read_bytes()[:4] in (b"RIFX", b"XFIR")]
    assert len(movies) >= 40
    assert {load(path).version for path in movies} == {400, 404, 500, 600, 1000, 1150}


def test_a_director_4_movie():
    movie = load(real_movie("director-tests/D4-unit/T_EVNT02.DIR"))
    assert (movie.version, movie.frame_rate, movie.score.frame_count) == (404, 15, 2)
    assert [span.behaviors[0].script.number for span in movie.score.frame_scripts] == [6, 5]
    sprite = movie.score.sprites[0]
    assert sprite.states[0][1][:5] == ((1, 1), 16, 20, 74, 14)
    assert (sprite.channel, sprite.behaviors[0].script) == (1, (1, 4))
    assert movie.member(MemberRef(1, 3)).script.kind.value == "movie"
    assert "UTBeginTest" in [each.name for each in movie.member(MemberRef(1, 500)).script.handlers]


def test_a_factory_has_the_instance_variables_of_its_source():
    movie = load(real_movie("drxtract/AppleGame.dir"))
    (script,) = [each.script for each in members(movie) if each.script and each.script.factories]
    lines = [line.replace(",", " ").split() for line in script.source.splitlines()]
    declared = {name for words in lines if words[:1] == ["instance"] for name in words[1:]}
    assert set(script.factories[0].properties) - {"me"} == declared


def test_a_movie_that_has_only_scripts():
    assert load(real_movie("drxtract/factory.DIR")).score == Score()


def test_a_sounds_length():
    movie = load(real_movie("drxtract/AppleGame.dir"))
    (sound,) = [each for each in members(movie) if each.name == "Yeah"]
    # 11,192 samples at 22,254.5 a second
    assert (sound.type, sound.milliseconds, sound.loops) == (MemberType.SOUND, 503, False)


def test_a_text_member():
    (member,) = members(load(real_movie("LingoEngine/Text_Hallo.cst")))
    assert (member.xtra, member.text, member.size) == ("text", "Hallo", (178, 24))


@pytest.mark.parametrize(("required", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_missing_files_skip_unless_they_are_required(monkeypatch, tmp_path, required, outcome):
    monkeypatch.setattr(real_movies, "FOLDER", tmp_path / "absent")
    monkeypatch.setenv("DIRECTOR_ASYNC_REQUIRE_MOVIES", required)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as caught:
        real_movie()
    assert caught.type is outcome.Exception
