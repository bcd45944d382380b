import cloudpickle
import pytest
from typer.testing import CliRunner

from director_async import simulate
from director_async.cli import app
from director_async.lingo import load_scenario
from tests.lingo.authoring import TestMovie


def command(*words):
    return CliRunner().invoke(app, [str(word) for word in words])


@pytest.fixture
def game(tmp_path):
    """Its button uses a level that may not have arrived."""
    movie = TestMovie().hold()
    door = movie.script("global gLevel\non mouseUp\nput gLevel[1]")
    movie.sprite(1, movie.bitmap(), behaviors=[door])
    movie.main("""global gLevel
        on startMovie
            put the moviePath, the runMode, externalParamValue("sw1")
            getNetText "level.txt"
        on idle
            if netDone() then gLevel = value(netTextResult())
    """)
    (tmp_path / "level.txt").write_text("[#cave]")
    movie.save(tmp_path / "game.dcr", compressed=True)
    return tmp_path / "game.dcr"


def test_run_takes_a_movies_options(game):
    serve = ("--serve", f"http://game.test/x={game.parent}", "--latency", "20..400")
    plugin = ("--run-mode", "Plugin", "--param", "sw1=a=b")
    result = command("run", game, *serve, *plugin, "--click", "5,5@100", "--format", "messages")
    assert (result.exit_code, result.output) == (0, "http://game.test/x/ Plugin a=b\n#cave\n")


@pytest.mark.parametrize(
    "options",
    [
        ("--latency", "20..400", "--click", "5,5@300"),
        ("--stall", "500", "--click", "5,5@300"),
        ("--latency", "400", "--random-clicks", "3"),
    ],
)
def test_fuzz_finds_the_early_click_and_replays_it(game, options):
    saved = game.with_name("saved.json")
    found = command("fuzz", game, *options, "--seconds", "1", "--seed", "1", "--save", saved)
    again = command("replay", game, saved)
    assert (found.exit_code, again.exit_code) == (1, 1)
    assert "<Void> has no handler getAt, in mouseUp of script 2" in again.output


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--serve", "folder", "--serve takes URL_PREFIX=FOLDER, not 'folder'"),
        ("--serve", "game.test=.", "must be a URL"),
        ("--serve", "http://game.test/=nowhere", "cannot serve 'nowhere'"),
        ("--latency", "slow", "--latency takes milliseconds"),
        ("--run-mode", "Browser", "choose from Projector, Author, Plugin"),
        ("--param", "=1", "--param takes NAME=VALUE"),
    ],
)
def test_a_bad_option_is_named(game, option, value, message):
    result = command("run", game, option, value)
    assert result.exit_code == 2
    assert message in result.output


def test_a_cast_or_a_damaged_movie_is_refused_in_one_line(game):
    cast = TestMovie(frame_count=0).start("")
    for data, message in ((game.read_bytes()[:90], "truncated"), (cast.to_bytes(), "is a cast")):
        game.write_bytes(data)
        result = command("run", game)
        assert (result.exit_code, result.output.count("\n")) == (2, 1)
        assert message in result.output


def test_inspect_lists_what_we_lack(tmp_path):
    movie = (
        TestMovie()
        .main("on mine\nput 1")
        .start("""
        mine
        baOpenFile "x"
        beginRecording
        put the scoreSelection, member(1).thumbnail, member(1).width, xtra("Havok"), xtra("FileIO")
    """)
    )
    movie.save(tmp_path / "a.dir")
    assert command("inspect", tmp_path / "a.dir").output.split("Not supported:\n")[1] == (
        "  builtins: beginRecording\n"
        "  handlers that no script here defines (an Xtra's, or another cast's): baOpenFile\n"
        "  properties: the scoreSelection, thumbnail\n"
        "  Xtras: Havok\n"
    )


def test_a_scenario_can_travel_to_another_process(game):
    scenario = load_scenario(game, seconds=1)
    expected = simulate(scenario).globals
    assert simulate(cloudpickle.loads(cloudpickle.dumps(scenario))).globals == expected
