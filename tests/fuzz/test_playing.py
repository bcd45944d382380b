"""A movie that is fuzzed with no options: its timing, its player, checkpoints and the corpus."""

import json
import signal
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from director_async import Between, Click, ClickAnySprite, InputError, Schedule, explore, simulate
from director_async.fuzz.campaign import Campaign
from director_async.fuzz.findings.moves import moves_in, plainer
from director_async.fuzz.runs import checkpoints
from director_async.fuzz.runs.checkpoints import Prefix
from director_async.fuzz.runs.playing import Subject, answers_of
from director_async.fuzz.settings import Settings
from director_async.fuzz.strategies.conflicts import swaps
from director_async.fuzz.workers import flying
from director_async.lingo import ScriptError, deliveries, load_scenario
from director_async.model.moves import PlayerMove
from tests.cli.test_run import cli

needs_fork = pytest.mark.skipif(not checkpoints.CAN_FORK, reason="checkpoints need a fork")

HOLD = "on exitFrame\n go the frame\nend\n"
BREAK = "put 1 / 0"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def game(main="", *behaviors, more=""):
    """A held frame, with a row of sprites named b0, b1 and so on."""
    Path("main.ls").write_text(f"global g\n{main}\n" + HOLD * ("on exitFrame" not in main))
    text = f'frames = 1\ntempo = 5\nscripts = ["main.ls"]\n{more}\n'
    for n, behavior in enumerate(behaviors):
        Path(f"b{n}.ls").write_text(f"global g\n{behavior}\n")
        text += f'[[sprites]]\nchannel = {n + 1}\nfirst = 1\nlast = 1\nname = "b{n}"\n'
        text += f'rect = [{n * 40}, 0, {n * 40 + 20}, 20]\nbehaviors = ["b{n}.ls"]\n'
    Path("game.toml").write_text(text)
    return "game.toml"


def lock(length, ending=BREAK):
    """Only the buttons in their order get to the end. Any other starts afresh."""
    steps = [*(f"g = {n + 1}" for n in range(length - 1)), ending]
    press = "on mouseUp\n if g = {} then\n {}\n else\n g = 0\n end if\nend"
    return game("on startMovie\n g = 0\nend", *map(press.format, range(length), steps))


def first_failure(target, runs=300, **options):
    return explore(load_scenario(target, **options), runs=runs, findings=1).failure


def test_it_opens_a_lock_and_tells_only_the_moves_that_matter():
    failure = first_failure(target := lock(4))
    assert [it.move.on for it in failure.schedule] == [f'"b{n}"' for n in range(4)]
    assert failure.race is False and failure.minimal
    assert 'ms after the first frame, the player clicked "b0" at ' in failure.story[0]
    failure.schedule.save("lock.json")
    with pytest.raises(ScriptError, match="divide by zero"):
        simulate(load_scenario(target), schedule="lock.json")
    assert cli("replay", target, "lock.json").exit_code == 1


FIELD = """fields = { word = "" }
[[sprites]]\nchannel = 9\nfirst = 1\nlast = 1\nmember = "word"\nrect = [0, 50, 90, 70]
editable = true"""


@pytest.mark.parametrize(
    ("main", "behavior", "more", "told"),
    [
        (f'on keyDown\n if the key = "%" then {BREAK}\nend', "", "", "key '%'"),
        (f"on exitFrame\n if keyPressed(53) then {BREAK}\n go 1\nend", "", "", "key 'escape'"),
        (f'on idle\n if field "word" = "xyzzy" then {BREAK}\nend', "", FIELD, "typed 'xyzzy"),
        ("", f"on mouseUpOutside\n {BREAK}\nend", "", 'dragged from "b0"'),
        ("", f"on rightMouseUp\n {BREAK}\nend", "", 'right-clicked "b0"'),
        ("", f"on mouseEnter\n {BREAK}\nend", "", '"b0"'),
        (
            f"on startMovie\n repeat while not the mouseDown\n updateStage\n end repeat\n {BREAK}",
            "",
            "",
            "the player",
        ),
    ],
)
def test_it_does_what_the_scripts_listen_for(main, behavior, more, told):
    main += "\nend" * main.endswith(BREAK)
    failure = first_failure(game(main, behavior, more=more), seconds=10)
    assert len(failure.story) == 1 and told in failure.story[0]


LOADS = 'on startMovie\n g = getNetText("http://a.test/level.txt")\nend'


def test_a_click_before_a_download_is_a_race():
    press = f"on mouseUp\n if the milliseconds > 500 and not netDone(g) then {BREAK}\nend"
    failure = first_failure(game(LOADS, press))
    assert failure.race and {it.kind for it in failure.schedule} > {"move"}
    moves = failure.schedule.replace(choices=tuple(it for it in failure.schedule if it.move))
    usual = simulate(load_scenario("game.toml"), schedule=moves)
    assert [it.channel for it in usual.trace if it.event == "mouseUp"] == [1]


def test_an_option_changes_its_own_range_only():
    late = f"on idle\n if the milliseconds > 2500 and not netDone(g) then {BREAK}\nend"
    target = game(f"{LOADS}\n{late}")
    failure = first_failure(target, latency=Between(1, 5), bandwidth=1000, seconds=4)
    assert "stall" in {it.kind for it in failure.schedule}
    assert first_failure(target, runs=20, latency=5, stall=0, bandwidth=1000, seconds=4) is None


def test_it_does_not_play_beside_given_inputs_unless_asked():
    target = game("", f"on mouseUp\n {BREAK}\nend")
    given = load_scenario(target, inputs=[Click(300, 300)], seconds=5)
    assert explore(given, runs=20).verdict == "pass"
    assert explore(given, runs=20, play=True).verdict == "finding"
    words = "fuzz", target, "--runs", 20, "--seconds", 5
    assert [cli(*words).exit_code, cli(*words, "--random-clicks", 0).exit_code] == [1, 0]


def test_a_check_sees_only_whole_runs():
    def check(result):
        assert result.now >= 8000

    assert (
        explore(load_scenario(lock(2, "nothing"), check=check, seconds=8), runs=20).verdict
        == "pass"
    )


def summary(**settings):
    report = explore(load_scenario("game.toml"), runs=20, seed=3, **settings)
    return str(report), report.played.handlers_run, [it.schedule for it in report.failures]


@needs_fork
def test_checkpoints_and_workers_change_no_result(monkeypatch):
    lock(3)
    monkeypatch.setattr(flying, "WORTH_A_FORK", 1e9)
    expected, others = summary(), psutil.Process().children(recursive=True)
    forked, run = [], checkpoints.Checkpoints.run
    monkeypatch.setattr(flying, "WORTH_A_FORK", 0)
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 2)
    monkeypatch.setattr(
        checkpoints.Checkpoints, "run", lambda *args: forked.append(run(*args)) or forked[-1]
    )
    assert summary() == expected and len(forked) > 5
    assert summary(jobs=2) == expected
    assert psutil.Process().children(recursive=True) == others


def test_a_checkpoint_serves_only_runs_that_pass_through_it():
    click = (3, ("move", "at 600 ms", 0), 7)
    assert Prefix(3).begins(Prefix(9, (click,))) and Prefix(5, (click,)).begins(Prefix(9, (click,)))
    assert not Prefix(4).begins(Prefix(9, (click,)))
    assert not Prefix(5, (click,)).begins(Prefix(9))


@needs_fork
@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_a_campaign(number):
    script = "import sys; from director_async.fuzz.workers import flying; flying.WORTH_A_FORK = 0\n"
    script += "import runpy; runpy.run_module('director_async', run_name='__main__')"
    words = [sys.executable, "-c", script, "fuzz", lock(3, "nothing"), "--budget", "60"]
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as campaign:
        while len(forks := campaign.children(recursive=True)) < 3:
            assert campaign.poll() is None
            time.sleep(0.02)
        campaign.send_signal(getattr(signal, number))
    while any(map(is_alive, forks)):
        time.sleep(0.02)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_campaign_goes_on_from_its_corpus():
    lock(3, "opened")
    Path("main.ls").write_text(Path("main.ls").read_text() + "on opened\n put 1\nend")
    scenario = load_scenario("game.toml")
    first = explore(scenario, runs=30, corpus="kept")
    kept = list(Path("kept").glob("run-*.json"))
    assert first.played.handlers_run == first.played.handlers
    assert any("1" in simulate(scenario, schedule=it).messages for it in kept)
    few = {"runs": len(kept) + 1, "seed": 9}
    assert explore(scenario, **few, corpus="kept").played.handlers_run == first.played.handlers
    assert sorted(Path("kept").glob("run-*.json")) == sorted(kept)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("notes.txt", "mine", "is not a corpus"),
        ("corpus.json", "{", "not the index"),
        ("corpus.json", '{"format": "director-async corpus", "version": 2}', "version 2"),
        (
            "corpus.json",
            '{"format": "director-async corpus", "version": 1, "movie": "x"}',
            "of 'x'",
        ),
    ],
)
def test_a_folder_that_is_not_this_movies_corpus_is_left_alone(name, text, problem):
    Path("kept").mkdir()
    Path("kept", name).write_text(text)
    with pytest.raises(InputError, match=problem):
        explore(load_scenario(game()), runs=2, corpus="kept")
    assert [it.read_text() for it in Path("kept").iterdir()] == [text]


@pytest.mark.parametrize(
    "move", [{"does": "click"}, {"does": "drag", "at": [1, 1]}, {"does": "key", "text": "nope"}]
)
def test_a_move_that_cannot_be_made_is_refused(move):
    choice = {"kind": "move", "subject": "at 0 ms", "move": move}
    saved = {"format": "director-async schedule", "version": 1, "choices": [choice]}
    Path("bad.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="not a usable schedule"):
        Schedule.load("bad.json")


def test_it_lists_what_never_ran():
    target = game("on unused\n put 1\nend", 'on mouseUp\n if g = 5 then\n put "five"\n end if\nend')
    assert cli("fuzz", target, "--runs", 10, "--unrun", "unrun.txt").exit_code == 0
    heading, *lines = filter(None, map(str.strip, Path("unrun.txt").read_text().splitlines()))
    assert heading.startswith("Lingo that never ran: 1 of 3 handlers")
    assert sorted(it.rpartition(": ")[2] for it in lines) == [
        "3  put 1",
        '4  put "five"',
        "never called",
        "ran in part",
    ]
    assert cli("fuzz", target, "--unrun", "main.ls").exit_code == 2


def test_timing_is_aimed_at_the_delivery_that_conflicts():
    main = """global gId, gOther
        on startMovie
            gId = getNetText("http://a.test/level.txt")
            timeout("a").new(700, #unrelated)
            timeout("b").new(1300, #needs)
        on idle
            if voidP(g) and netDone(gId) then g = 1
        on unrelated
            gOther = 1
        on needs
            put g
    """
    options = {"latency": Between(400, 2000), "accesses": True, "seconds": 1.35}
    run = Subject(load_scenario(game(main), **options)).play({})
    aims = [time for it in swaps(deliveries(run.player.window), run.asked) for time in it.values()]
    assert 1_301_000 in aims and 701_000 not in aims


def test_random_clicks_after_the_failure_are_shrunk_away():
    target = game("", f"on mouseUp\n if the milliseconds > 500 then {BREAK}\nend")
    clicks = [ClickAnySprite(at=Between(0, 5000))] * 6
    scenario = load_scenario(target, inputs=clicks, seconds=5)
    failure = explore(scenario, runs=100, findings=1, start=Schedule()).failure
    assert sorted(it.kind for it in failure.schedule) == ["input", "target"]


def test_an_error_that_some_play_shows_at_the_usual_timing_is_no_race():
    """One click shows it while the download is late, and three at any timing."""
    press = f"global n\non mouseUp\n n = n + 1\n if n > 2 or not netDone(g) then {BREAK}\nend"
    report = explore(load_scenario(game(LOADS, press), seconds=5), runs=60)
    assert [it.race for it in report.failures] == [False]


def screens(*sprites, main=""):
    """Two held frames, with markers. A sprite is its frame, its rect and its behavior."""
    Path("main.ls").write_text(f"global g\n{main}\n{HOLD}")
    text = 'frames = 2\ntempo = 5\nscripts = ["main.ls"]\nlabels = { game = 1, other = 2 }\n'
    for n, (frame, rect, behavior) in enumerate(sprites, 1):
        Path(f"b{n}.ls").write_text(f"global g\n{behavior}\n")
        text += f"[[sprites]]\nchannel = {n}\nfirst = {frame}\nlast = {frame}\nrect = {rect}\n"
        text += f'behaviors = ["b{n}.ls"]\n'
    Path("game.toml").write_text(text)
    return load_scenario("game.toml")


def finds(scenario, runs):
    """Whether each of a few seeds fails within so many runs. Nothing is shrunk."""
    campaigns = (Campaign(scenario, Settings(runs=runs, seed=seed)) for seed in range(3))
    return [bool(it.search(lambda trial: trial.signature)) for it in campaigns]


def test_it_stays_in_a_game_whose_other_buttons_lead_nowhere():
    counter = f'on mouseDown\n g = g & "x"\n if length(g) = 20 then {BREAK}\nend'
    doors = [(1, [n, 50, n + 20, 70], 'on mouseDown\n go "other"\nend') for n in range(0, 150, 30)]
    assert finds(screens((1, [0, 0, 20, 20], counter), *doors), 150) == [True] * 3


def test_it_tries_every_row_of_a_list():
    rows = f'on mouseDown\n go "other"\n if the mouseV / 20 = 13 then {BREAK}\nend'
    assert finds(screens((1, [0, 0, 200, 300], rows)), 60) == [True] * 3


def test_it_drops_on_the_sprite_that_a_script_tests():
    follow = f"on mouseUpOutside\n if rollOver(2) then {BREAK}\nend"
    target = (1, [600, 400, 604, 404], "on foo\nend")
    others = [(1, [n, 100, n + 9, 109], "on foo\nend") for n in range(0, 600, 10)]
    assert finds(screens((1, [0, 0, 20, 20], follow), target, *others), 12) == [True] * 3


def test_doing_one_thing_many_times_is_progress():
    counter = f'on mouseDown\n g = g & "x"\n if length(g) = 45 then {BREAK}\nend'
    assert finds(screens((1, [0, 0, 20, 20], counter)), 25) == [True] * 3


def test_a_script_that_polls_the_button_sees_it_go_down_and_up():
    scenario = load_scenario(game("on prepareFrame\n if the mouseDown then g = 1\nend"), seconds=20)
    trials = []
    Campaign(scenario, Settings(runs=2, strategy="uniform")).search(trials.append)
    moves = moves_in(answers_of(trials[1].asked)).items()
    presses = [(turn * 200, it) for turn, n in moves if (it := PlayerMove.of(n)).does != "hover"]
    pauses = [later - time - it.delay - it.lasts for (time, it), (later, _) in pairwise(presses)]
    assert len(pauses) > 10 and min(pauses) >= 200 and min(it.lasts for _, it in presses) >= 90


WINNING = (
    "".join(f"on step{n}\n step{n + 1}\nend\n" for n in range(12)) + f"on step12\n {BREAK}\nend"
)


def test_it_besieges_each_level_that_a_list_leads_to():
    """All levels run the same code, and show nothing new until one of them is won."""
    rows = 'on mouseDown\n g = the mouseV / 60 * 100\n go "other"\nend'
    level = """property began
        on beginSprite
            began = the milliseconds
        on enterFrame
            if g = 300 and the milliseconds > began + 14000 then step0
    """
    doors = [(2, [n, 50, n + 20, 70], 'on mouseDown\n go "game"\nend') for n in range(0, 150, 30)]
    scenario = screens((1, [0, 0, 200, 300], rows), (2, [0, 0, 9, 9], level), *doors, main=WINNING)
    assert finds(scenario, 150) == [True] * 3


def test_prospects_lie_behind_untaken_branches_of_the_scripts_that_run_there():
    main = f"""on enterFrame
            ticked
            if g = 5 then step11
            if g = 6 then go 1
        on ticked
        on unused
            step0
    {WINNING}"""
    trials = []
    Campaign(load_scenario(game(main), seconds=2), Settings(runs=1)).search(trials.append)
    assert [len(it) for it in trials[0].progress.prospects.values()] == [3]


def test_a_drag_is_shrunk_to_a_click_at_either_end():
    key = "move", "at 0 ms", 0
    drag = PlayerMove("drag", (1, 2), (3, 4), lasts=180, on='"piece"', onto='"slot"')
    assert str(drag) == 'dragged from "piece" at 1,2 to "slot" at 3,4 for 180 ms'
    assert [str(PlayerMove.of(it[key])) for it in plainer({key: drag.number}, 0)] == [
        'clicked "piece" at 1,2',
        'clicked "slot" at 3,4',
    ]
