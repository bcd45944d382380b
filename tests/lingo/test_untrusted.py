"""Whatever a movie does, it stays in its folders and ends in a result or a script error."""

import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from director_async.lingo import ScriptError, limits
from director_async.lingo.syntax import compile_expression, compile_statements
from director_async.lingo.vm import operations
from tests.lingo import hostile
from tests.lingo.authoring import TestMovie, run


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    (tmp_path / "game").mkdir()
    (tmp_path / "game" / "own.txt").write_text("own\rmore")
    (tmp_path / "game" / "link.txt").symlink_to(tmp_path / "secret.txt")
    return tmp_path / "game"


@pytest.mark.parametrize("run_mode", ["Projector", "Plugin"])
@pytest.mark.parametrize(
    "name", ["../secret.txt", "%2e%2e/secret.txt", "link.txt", "{}", "file://{}"]
)
def test_nothing_outside_the_folder_can_be_read(folder, name, run_mode):
    name = name.format(folder.parent / "secret.txt")
    movie = TestMovie(frame_count=2).main("on stopMovie\nput netError(), netTextResult()")
    movie.start(f"""
        f = new(xtra "FileIO")
        f.openFile("{name}", 1)
        put f.status(), new(#field).importFileInto("{name}")
        put getNthFileNameInFolder(the moviePath & "..", 1), getNthFileNameInFolder("/", 1)
        getNetText("{name}")
    """)
    assert movie.messages(folder, run_mode=run_mode) == ["-43 0", " ", "4165 "]


def test_files_are_written_only_in_memory(folder):
    assert TestMovie().start("""
        f = new(xtra "FileIO")
        f.openFile(the moviePath & "OWN.TXT", 0)
        put f.readWord()
        f.writeString("!")
        f.setPosition(0)
        put f.readFile()
        f.delete()
        f.createFile("new.txt")
        f.openFile("own.txt", 1)
        put f.error(f.status())
        saveMovie "copy.dir"
        downloadNetThing "own.txt", "download.txt"
    """).messages(folder) == ["own", "own!more", "File not found"]
    assert sorted(path.name for path in folder.iterdir()) == ["link.txt", "own.txt", "test.dir"]
    assert (folder / "own.txt").read_bytes() == b"own\rmore"


@pytest.mark.parametrize("value", ['"{0}"', "#a", "[1]", 'xtra("FileIO")'])
def test_python_methods_are_out_of_reach(value):
    statements = f"sprite(1).scriptInstanceList = [{value}]\n"
    statements += 'put sendSprite(1, #format), sendSprite(1, "__eq__"), sendSprite(1, #like)'
    assert run(statements) == ["0 0 0"]


@pytest.mark.parametrize(
    ("statements", "problem"),
    [
        ("startMovie", "calls nest deeper than 2,000"),
        ('x = "do x"\ndo x', "calls nest deeper than 2,000"),
        ("sendSprite 1, #startMovie", "nest too deeply"),
        ("repeat while 1\nend repeat", "while the movie stood still"),
        ('getNetText "a"\nrepeat while not netDone()\nend repeat', "while the movie stood still"),
        ('x = "a"\nrepeat while 1\nx = x & x\nend repeat', "16,000,000 characters"),
        ('x = ""\nput 1 into item 2000000000 of x', "16,000,000 characters"),
        ("setAt([], 2000000000, 1)", "1,000,000 items"),
        ("x = []\nx.add(x)\nput x", "nest too deeply"),
        ("!add", "corrupt bytecode"),
        ("!push_constant 99\n!get_numbered 6", "corrupt bytecode"),
    ],
)
def test_limits(monkeypatch, statements, problem):
    monkeypatch.setattr(limits, "INSTRUCTIONS_WITHOUT_PROGRESS", 100_000)
    with pytest.raises(ScriptError, match=problem):
        run(statements)


@pytest.mark.parametrize("use", ["string(x)", "x.duplicate()", "x + 1", "x = y", "x <= y"])
def test_a_list_that_holds_itself_many_times_over_is_refused(monkeypatch, use):
    monkeypatch.setattr(limits, "LIST_LENGTH", 1000)
    monkeypatch.setattr(limits, "STRING_LENGTH", 1000)
    doubling = "repeat with i = 1 to 60\nx = [x, x]\ny = [y, y]\nend repeat"
    with pytest.raises(ScriptError, match="limit"):
        run(f"{doubling}\nz = ({use})")


def test_a_long_wait_is_progress(monkeypatch):
    monkeypatch.setattr(limits, "INSTRUCTIONS_WITHOUT_PROGRESS", 20_000)
    assert run("repeat while the ticks < 60\nend repeat\nput #done") == ["#done"]


def test_any_arguments_to_any_builtin(tmp_path):
    hostile.call_builtins(tmp_path, random.Random(0), rounds=4)


WORDS = """put into after the of char word item last line to set = go frame movie play done if then
    else end repeat while with delete field sprite castLib x f count 1 2.5 "a" #a ( ) [ ] , : . ..
    - & not return global \r""".replace("\n", " ").split(" ")


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_any_text_compiles_or_is_refused(text):
    for compile_text in (compile_statements, compile_expression):
        with contextlib.suppress(ScriptError):
            routine = compile_text(text)
            assert routine is None or all(step[1] is not operations.fail for step in routine.steps)


def test_any_bytecode(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INSTRUCTIONS_WITHOUT_PROGRESS", 2_000)
    for seed in range(8):
        hostile.run_random_bytecode(tmp_path, random.Random(seed))
