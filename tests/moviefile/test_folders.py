import os

import pytest

from director_async.moviefile import MOVIE_SUFFIXES, Folders, MemberRef, MovieFileError, load
from tests.assemble import MovieBuilder


@pytest.fixture
def game(tmp_path):
    names = ("Intro.DXR", "Data/Level.dcr", "Level.dir", "Main Menu", "v1.2.dir", "cafe\u0301.dir")
    for name in (*(f"game/{name}" for name in names), "other/secret.dir"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path / "game"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("intro", "Intro.DXR"),
        ("INTRO.dir", "Intro.DXR"),
        ("@intro", "Intro.DXR"),
        ("Macintosh HD:Work:Intro", "Intro.DXR"),
        ("D:\\Work\\intro.dir", "Intro.DXR"),
        ("http://example.com/a/intro.dcr", "Intro.DXR"),
        ("level", "Level.dir"),
        ("@:data:level", "Data/Level.dcr"),
        ("@/DATA/level.dir", "Data/Level.dcr"),
        (":Data:Level", "Data/Level.dcr"),
        ("C:\\Old\\Data\\Level.dir", "Data/Level.dcr"),
        ("data/../level", "Level.dir"),
        ("@:data::level", "Level.dir"),
        ("main menu.dir", "Main Menu"),
        ("v1.2", "v1.2.dir"),
        ("CAFÉ", "cafe\u0301.dir"),
    ],
)
def test_movies_are_found_however_their_author_wrote_them(game, written, expected):
    assert Folders(game).find(written, game, MOVIE_SUFFIXES).samefile(game / expected)


@pytest.mark.parametrize("written", ["", "@", "..", "data", "absent", "a\0b", "x" * 9999])
def test_names_of_no_file(game, written):
    assert Folders(game).find(written, game, MOVIE_SUFFIXES) is None


def test_other_files_need_their_own_suffix(game):
    assert Folders(game).find("intro.dir", game) is None
    assert Folders(game).find("intro.dxr", game) == game / "Intro.DXR"


def test_nothing_outside_is_found_or_listed(game):
    other = game.parent / "other"
    (game / "link.dir").symlink_to(other / "secret.dir")
    (game / "linked").symlink_to(other)
    (game / "circle.dir").symlink_to(game / "circle.dir")
    os.mkfifo(game / "pipe.dir")
    folders = Folders(game)
    paths = ("../other/secret", "@::other:secret", "..\\other\\secret", f"{other}/secret")
    for written in (*paths, f"{game}/../other/secret", "link", "linked/secret", "circle", "pipe"):
        assert folders.find(written, game, MOVIE_SUFFIXES) is None
    for written in ("..", "linked", str(other), "/"):
        assert folders.find_folder(written, game) is None
    assert folders.names_in(other) == folders.names_in(game.parent) == []
    assert not {"link.dir", "linked"} & set(folders.names_in(game))


def test_a_further_allowed_folder_can_be_reached(game):
    other = game.parent / "other"
    for written in ("../OTHER/secret", "@::other:secret", f"{other}/secret"):
        found = Folders(game, other).find(written, game, MOVIE_SUFFIXES)
        assert found.samefile(other / "secret.dir")


def test_folders_are_found_and_listed(game):
    folders = Folders(game)
    assert folders.find_folder(f"{game}/", game) == folders.find_folder("", game) == game
    assert folders.find_folder("@:DATA:", game) == game / "Data"
    assert folders.names_in(game)[:3] == ["cafe\u0301.dir", "Data", "Intro.DXR"]


def movie_with_casts(folder, *paths):
    movie = MovieBuilder(frame_count=1)
    for path in paths:
        movie.cast("Art", path)
    return movie.save(folder / "movie.dir")


def test_external_casts_are_loaded_or_reported_missing(tmp_path):
    cast = MovieBuilder()
    cast.field("outside", number=3)
    cast.xtra("flash")
    cast.save(tmp_path / "ART.cct", compressed=True)
    movie = load(movie_with_casts(tmp_path, "HD:Work:art.cst", "C:\\gone.cst"))
    assert (movie.libraries[1].name, movie.member(MemberRef(2, 3)).text) == ("Art", "outside")
    assert (movie.libraries[2].members, movie.missing_casts) == ({}, ("C:\\gone.cst",))
    assert movie.unsupported == ("the content of #flash media (1 member) in ART.cct",)


def test_a_corrupt_cast_is_named(tmp_path):
    (tmp_path / "art.cst").write_bytes(MovieBuilder().to_bytes()[:-9])
    with pytest.raises(MovieFileError, match=r"^art\.cst is truncated"):
        load(movie_with_casts(tmp_path, "art.cst"))


@pytest.mark.parametrize("name", ["SHARED.DIR", "shared.dxr", "Shared Cast"])
def test_only_director_4_has_a_shared_cast(tmp_path, name):
    shared = MovieBuilder(404, frame_count=1)
    hidden, ref = shared.field("hidden"), shared.field("shared", number=500)
    assert load(shared.save(tmp_path / name)).shared_cast is None
    builder = MovieBuilder(404, frame_count=1)
    builder.field("own")
    movie = load(builder.save(tmp_path / "a.dir"))
    assert (movie.member(hidden).text, movie.member(ref).text) == ("own", "shared")
    assert load(MovieBuilder(500, frame_count=1).save(tmp_path / "b.dir")).shared_cast is None
