"""Each kind of harm in racy movies of many shapes, and in none of their correct twins."""

import json

import pytest
from typer.testing import CliRunner

from benchmarks.races.common import movie
from director_async import (
    Between,
    Click,
    Departure,
    InputError,
    Movie,
    Piece,
    Reply,
    Scenario,
    Schedule,
    Stream,
    explore,
)
from director_async.cli import app
from director_async.fuzz.campaign import Campaign
from director_async.fuzz.runs.harm import Case
from director_async.fuzz.runs.playing import Subject, play_schedule
from director_async.fuzz.settings import Settings
from director_async.lingo import load_scenario

URL = "http://game.test/a.txt"
ASK = f'id = getNetText("{URL}")'
GLOBALS = "global id, g, n, obj\n"


@pytest.fixture
def write(tmp_path):
    """Frame 1 has `frame` and any `sprite`. Frames 2 and 3, "game" and "error", simply hold."""

    def write(main="", frame="on exitFrame\ngo the frame\nend", sprite=None, parent="", more=""):
        scripts = {"main": main, "frame": frame, "sprite": sprite or "", "Loader": parent}
        for name, text in scripts.items():
            (tmp_path / f"{name}.ls").write_text(GLOBALS + text.replace(";", "\n"))
        (tmp_path / "hold.ls").write_text("on exitFrame\ngo the frame\nend")
        (tmp_path / "a.txt").write_text("ready")
        (tmp_path / "a.toml").write_text(
            'frames = 3\ntempo = 10\nlabels = { game = 2, error = 3 }\nscripts = ["main.ls"]\n'
            'parents = ["Loader.ls"]\nfields = { status = "waiting" }\n'
            '[[frame_scripts]]\nlast = 1\nscript = "frame.ls"\n'
            '[[frame_scripts]]\nfirst = 2\nscript = "hold.ls"\n'
            + '[[sprites]]\nchannel = 1\nlast = 1\nrect = [0, 0, 9, 9]\nbehaviors = ["sprite.ls"]\n'
            * (sprite is not None)
            + more
        )
        return tmp_path / "a.toml"

    return write


def slow_run(path, latency, seconds=8, **options):
    """One in which every request for the URL takes that long."""
    scenario = load_scenario(path, latency=Between(0, 600_000), seconds=seconds, **options)
    slow = [Departure(kind="latency", subject=URL, nth=nth, ms=latency) for nth in range(99)]
    schedule = Schedule(choices=tuple(slow))
    return play_schedule(Subject.of(scenario, schedule), schedule)[0]


def harm(path, latency, **options):
    run = slow_run(path, latency, **options)
    assert not run.judgement.gaps
    return [getattr(it, "kind", it) for it in (run.error, *run.other_faults) if it]


def until(condition, first=""):
    return f'on exitFrame me;{first};if {condition} then;go "game";else;go the frame;end if;end'


def once(then):
    """It looks for the reply a second after asking, and never again."""
    return (
        f'on startMovie;{ASK};timeout("look").new(1000, #look);end;'
        f"on look t;t.forget();if netDone(id) then {then};end;"
    )


START = f"on startMovie;{ASK};n = 0;end;"
POLL = "if netDone(id) then g = 1"
LOADER = (
    'property pDone;on new me;pDone = 0;timeout("t").new(1000, #look, me);return me;end;'
    "on look me, t;{};if netDone(id) then pDone = 1;end;on isDone me;return pDone;end"
)
WITH_LOADER = f'on startMovie;{ASK};obj = new(script "Loader");end'
WAIT = "[[tempos]]\nframe = 1\nwait = 1\n"

STRANDED = {
    "a global": {"main": once("g = 1"), "frame": until("g")},
    "a field": {
        "main": once('put "ok" into field "status"'),
        "frame": until('field "status" = "ok"'),
    },
    "a property": {
        "main": WITH_LOADER,
        "parent": LOADER.format("t.forget()"),
        "frame": until("obj.isDone()"),
    },
    "a behavior": {
        "main": once("sendSprite(1, #loaded)"),
        "sprite": 'property p;on loaded me;p = 1;end;on exitFrame me;if p then go "game";end',
    },
    "a list": {"main": once("g = [1]"), "frame": until("listP(g)")},
    "a tempo wait": {"main": once("g = 1"), "frame": until("g"), "more": WAIT},
    "a timeout that polls": {
        "main": once("g = 1") + 'on prepareMovie;timeout("p").new(300, #p);end;'
        'on p;if g then go "game";end'
    },
    "a count of frames": {"main": START, "frame": until("n = 10 and netDone(id)", "n = n + 1")},
    "a deadline": {"main": START, "frame": until("netDone(id) and the timer < 60")},
    "a least time too": {"main": once("g = 1"), "frame": until("g and the timer > 90")},
    "a button that only beeps": {
        "main": once("g = 1"),
        "frame": until("g"),
        "sprite": "on mouseUp;beep;n = 3;end",
    },
    "an animation": {
        "main": once("g = 1") + 'on prepareMovie;timeout("spin").new(70, #spin);end;'
        'on spin;n = n + 1;put n into field "status";end',
        "frame": until("g"),
    },
    "no else": {"main": once("g = 1"), "frame": "on exitFrame;if not g then go the frame;end"},
}

NOT_STRANDED = {
    "it polls": {"main": START, "frame": until("g", POLL)},
    "its timeout polls": {
        "main": WITH_LOADER,
        "parent": LOADER.format(""),
        "frame": until("obj.pDone"),
    },
    "it polls once a minute": {
        "main": once("g = 1") + f'on prepareMovie;timeout("p").new(60000, #p);end;on p;{POLL};end',
        "frame": until("g"),
    },
    "an error screen": {"main": once('go "game";if not netDone(id) then go "error"')},
    "it simply holds": {"main": once('go "game"')},
    "a watchdog by the clock": {"main": once("g = 1"), "frame": until("g or the timer > 60 * 600")},
    "a watchdog by frames": {
        "main": once("g = 1"),
        "frame": until("g or n > 90 * 99", "n = n + 1"),
    },
    "frames as seconds": {"main": once("g = 1"), "frame": until("g or n / 10 > 60", "n = n + 1")},
    "a limit by the tempo": {
        "main": once("g = 1"),
        "frame": until("g or n > 60 * the frameTempo", "n = n + 1"),
    },
    "a limit in a local": {
        "main": once("g = 1"),
        "frame": until("g or seconds > 60", "n = n + 1;seconds = n / 10"),
    },
    "a countdown in a property": {
        "main": once("g = 1"),
        "sprite": "property p;on beginSprite me;p = 5000;end;"
        'on exitFrame me;p = p - 1;if g or p = 0 then go "game";end',
    },
    "a countdown in a frame script": {
        "main": once("g = 1"),
        "frame": "property p;on beginSprite me;p = 5000;end;" + until("g or p = 0", "p = p - 1"),
    },
    "a countdown in a field": {
        "main": once("g = 1") + 'on prepareMovie;put 5000 into field "status";end',
        "frame": until(
            'g or field "status" = "0"', 'put integer(field "status") - 1 into field "status"'
        ),
    },
    "a sprite on its way": {
        "main": once("g = 1"),
        "sprite": "",
        "frame": until("g or sprite(1).locH > 3000", "sprite(1).locH = sprite(1).locH + 1"),
    },
    "the classic timeOut": {
        "main": once("g = 1") + 'on prepareMovie;the timeoutScript = "g = 1";end',
        "frame": until("g"),
    },
    "a button that looks again": {
        "main": once("g = 1"),
        "frame": until("g"),
        "sprite": f"on mouseUp;{POLL};end",
    },
    "a button that skips": {
        "main": once("g = 1"),
        "frame": until("g"),
        "sprite": "on mouseUp;go 2;end",
    },
    "a button that sets a field": {
        "main": once('put "ok" into field "status"'),
        "frame": until('field "status" = "ok"'),
        "sprite": 'on mouseUp;member("status").text = "ok";end',
    },
    "a key": {"main": once("g = 1") + "on keyDown;skip;end;on skip;g = 1;end", "frame": until("g")},
    "a primary handler": {
        "main": once("g = 1") + 'on prepareMovie;the mouseUpScript = "g = 1";end',
        "frame": until("g"),
    },
    "it polls the mouse": {"main": once("g = 1"), "frame": until("g or the mouseDown")},
    "chance": {"main": once("g = 1"), "frame": until("g or random(1000000) = 1")},
    "it never goes on": {"main": START, "frame": until("g")},
}


@pytest.mark.parametrize("shape", STRANDED)
def test_a_frame_is_stranded_by_a_late_reply(write, shape):
    path = write(**STRANDED[shape])
    assert harm(path, 3000) == ["stranded"]
    assert harm(path, 200) == []


@pytest.mark.parametrize("shape", NOT_STRANDED)
@pytest.mark.parametrize("latency", [3000, 7990, 500_000])
def test_a_frame_that_could_go_on_or_has_ended_is_not_stranded(write, shape, latency):
    assert harm(write(**NOT_STRANDED[shape]), latency) == []


def retrying(before):
    return (
        f'on startMovie;{ASK};timeout("retry").new(500, #retry);end;'
        f"on retry t;if netDone(id) then;t.forget();else;{before};{ASK};end if;end"
    )


def spawning(period, condition="1", fired=""):
    return (
        f'on startMovie;{ASK};n = 0;timeout("spawn").new({period}, #spawn);end;'
        f'on spawn;if {condition} then;n = n + 1;timeout("t" & n).new(900, #fired);end if;end;'
        f"on fired t;{fired};end"
    )


def posting(slot):
    post = f'postNetText("{URL}", ["slot": {slot}])'
    return f"on startMovie;repeat with i = 1 to 4;{post};end repeat;end"


BREEDING = 'on startMovie;breed;end;on breed;n = n + 1;timeout("t" & n).new(100, #breed);{};end'
STORMS = {
    "a retry": retrying(""),
    "a request in every frame": START + f"on enterFrame;if not netDone(id) then {ASK};end",
    "ten timers a second": spawning(100),
    "a timer every second": spawning(1000),
    "a late timer that makes more": "on prepareMovie;repeat with i = 1 to 30;"
    'timeout("other" & i).new(7000, #fired);end repeat;end;' + spawning(20),
    "one post, again and again": posting("1"),
    "timers that breed": BREEDING.format(""),
}
CALM = {
    "a retry that aborts": retrying("netAbort(id)"),
    "two retries": retrying("n = n + 1;if n = 2 then t.forget()"),
    "many URLs": f'on startMovie;repeat with i = 1 to 9;getNetText("{URL}?" & i);end repeat;end',
    "different posts": posting("i"),
    "one after another": START + f"on enterFrame;if netDone(id) then {ASK};end",
    "a movie that is asked for again": 'on enterFrame;gotoNetMovie("hold.ls");end',
    "timers until the reply": spawning(100, "not netDone(id)"),
    "timers up to a limit": spawning(100, "n < 300"),
    "timers up to a high limit": spawning(50, "n < 700"),
    "timers that another stops": spawning(100).replace('"spawn"', '"timer3"')
    + ';on prepareMovie;timeout("timer1").new(999, #fired);timeout("timer2").new(999, #check);end;'
    'on check;if n > 300 then timeout("timer3").forget();end',
    "timers that fire many times": spawning(
        500, fired="t.period = t.period + 1;if t.period = 950 then t.forget()"
    ),
    "timers that fire once": spawning(20, fired="t.forget()"),
    "a burst of timers": 'on startMovie;repeat with i = 1 to 600;timeout("t" & i).new(4000, #f);'
    "end repeat;end;on f;end",
    "a timer that is replaced": 'on enterFrame;timeout("t").new(900, #f);end;on f;end',
}


@pytest.mark.parametrize("shape", STORMS)
def test_a_storm(write, shape):
    assert harm(write(STORMS[shape]), 5000) == ["storm"]


@pytest.mark.parametrize("shape", CALM)
def test_no_storm(write, shape):
    assert harm(write(CALM[shape]), 5000) == []


def test_a_run_that_is_stopped_for_its_timers_names_the_line_that_sets_them(write):
    error = slow_run(write(spawning(10)), 5000).error
    assert error.kind == "storm" and error.places[0].statement.startswith('timeout("t" & n)')


@pytest.mark.parametrize(
    "script",
    [spawning(10, "n < 700"), spawning(5, fired="t.forget()").replace("900", "9000")],
    ids=["up to a limit", "each fires once"],
)
def test_a_run_that_is_stopped_for_timers_that_level_off_is_not_judged(write, script):
    judgement = slow_run(write(script), 5000).judgement
    assert judgement.verdict == "inconclusive" and "level off" in str(judgement.gaps[0])


READ = "g = netTextResult(id)"


def later(statement):
    return (
        f'on startMovie;{ASK};timeout("use").new(1000, #use);end;'
        f"on use t;t.forget();{statement};end;"
    )


EARLY = {
    "a timeout": {"main": later(READ)},
    "a condition": {"main": later('if netTextResult(id) = "ready" then go "game"')},
    "a local": {"main": later("t = netTextResult(id);put t;if netDone(id) then put t")},
    "and it halts": {"main": later(f"{READ};halt")},
    "after a tempo wait": {"main": START, "frame": f"on exitFrame;{READ};end", "more": WAIT},
    "shown for a while": {
        "main": START,
        "frame": until("the timer > 60", 'put netTextResult(id) into field "status"'),
    },
}
IN_TIME = {
    "it waits": {"main": START, "frame": until("g <> VOID", f"if netDone(id) then {READ}")},
    "it polls the text": {"main": START, "frame": until('g <> ""', READ)},
    "it polls and gives up": {"main": START, "frame": until('g <> "" or the timer > 60', READ)},
    "it polls every 300 frames": {
        "main": START,
        "frame": until('g = "ready"', f"if n mod 300 = 10 then {READ};n = n + 1"),
    },
    "it shows what there is": {"main": START + f"on enterFrame;{READ};end"},
    "it comes back in a minute": {
        "main": later(f'{READ};timeout("again").new(60000, #again)') + f"on again;{READ};end"
    },
    "it gives the request up": {"main": later(f"{READ};netAbort(id)")},
    "it tests before it uses": {"main": later("s = netTextResult(id);if netDone(id) then put s")},
    "it asks past the cache": {
        "main": later(f'{READ};id = getNetText("{URL}?1");n = 1')
        + f"on enterFrame;if n and netDone(id) then {READ};end"
    },
    "it asks again": {
        "main": later(f"{READ};{ASK};n = 1") + f"on enterFrame;if n and netDone(id) then {READ};end"
    },
}


@pytest.mark.parametrize("shape", EARLY)
def test_a_result_is_used_early(write, shape):
    path = write(**EARLY[shape])
    assert harm(path, 3000) == ["early"]
    assert harm(path, 200) == []


@pytest.mark.parametrize("shape", IN_TIME)
@pytest.mark.parametrize("latency", [3000, 7990, 500_000])
def test_a_script_that_comes_back_is_not_early(write, shape, latency):
    assert harm(write(**IN_TIME[shape]), latency) == []


@pytest.mark.parametrize(("otherwise", "kinds"), [("beep", []), ('go "error"', ["early"])])
def test_a_button_that_tests_a_result_is_not_early_while_it_can_be_clicked(write, otherwise, kinds):
    button = f'on mouseUp;if netTextResult(id) = "" then;{otherwise};else;go "game";end if;end'
    assert harm(write(START, sprite=button), 3000, inputs=[Click(5, 5, at=1000)]) == kinds


LATE_GAP = 'on prepareMovie;timeout("z").new(600000, #z);end;on z;put the systemTrayIcon;end;'


@pytest.mark.parametrize(
    ("kind", "scripts"),
    [
        ("early", {"main": later(READ) + LATE_GAP}),
        ("stranded", {"main": once("g = 1") + LATE_GAP, "frame": until("g")}),
        ("storm", {"main": spawning(1000) + ";" + LATE_GAP.replace("600000", "60000")}),
    ],
)
def test_a_suspicion_that_a_later_gap_leaves_open_is_no_pass(write, kind, scripts):
    judgement = slow_run(write(**scripts), 3000).judgement
    assert judgement.verdict == "inconclusive"
    assert f"suspected of `{kind}`" in str(judgement.gaps[0])


def search(path, **settings):
    scenario = load_scenario(path, latency=Between(0, 2000), seconds=3, inputs=[Click(50, 50)])
    return explore(scenario, **{"runs": 10, **settings})


THREE = {
    "main": once("g = 1")
    + 'on prepareMovie;n = getNetText("b.txt");put netTextResult(n);end;'
    + f'on enterFrame;if not netDone(id) then getNetText("{URL}");end',
    "frame": until("g"),
}


def test_each_distinct_finding_is_shrunk_and_placed(write):
    path = write(**THREE)
    path.with_name("b.txt").write_text("b")
    report = search(path)
    found = {it.kind: it for it in report.failures}
    assert report.failure is found["early"] and report.runs == 10
    assert {kind: it.race for kind, it in found.items()} == {
        "early": False,
        "storm": True,
        "stranded": True,
    }
    assert len(report.failures) == 3 and found["stranded"].minimal
    assert {it.subject for it in found["stranded"].schedule} == {URL}
    statements = {kind: it.error.places[0].statement for kind, it in found.items()}
    assert statements["stranded"] == "if g then" and "getNetText" in statements["storm"]
    assert "global g = <Void>" in str(found["stranded"])
    assert [it.kind for it in search(path, findings=1).failures] == ["early"]
    assert {it.kind for it in search(path, detect="no-early,no-storm").failures} == {"stranded"}


def test_what_a_failed_download_causes_is_no_race(write):
    path = write(START, until('netError(id) = "OK"'))
    scenario = load_scenario(path, latency=Between(0, 900), fail=4155, seconds=3)
    (failure,) = explore(scenario, runs=30).failures
    assert (failure.kind, failure.race) == ("stranded", False)
    assert "it takes a download that fails" in str(failure)


def test_the_command_saves_and_draws_every_finding(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(**THREE).with_name("b.txt").write_text("b")
    (tmp_path / "race-2.json").write_text("mine")
    options = "--latency 0..2000 --seconds 3 --runs 6 --random-clicks 0"
    files = "--save race.json --view race.html --report all.json"
    assert CliRunner().invoke(app, f"fuzz a.toml {options} {files}").exit_code == 1
    findings = json.loads((tmp_path / "all.json").read_text())["findings"]
    assert [it["schedule"] for it in findings] == ["race.json", "race-2-2.json", "race-3.json"]
    assert (tmp_path / "race-2.json").read_text() == "mine"
    for finding in findings:
        assert finding["places"][0]["statement"][:8] in (tmp_path / finding["view"]).read_text()
        assert (
            CliRunner()
            .invoke(app, f"replay a.toml {finding['schedule']} --report one.json")
            .exit_code
            == 1
        )
        again = json.loads((tmp_path / "one.json").read_text())["findings"]
        assert finding["message"] in [it["message"] for it in again]


@pytest.mark.parametrize(("again_after", "kinds"), [(None, ["early"]), (90_000, [])])
def test_a_member_is_used_early_unless_a_script_comes_back(again_after, kinds):
    class Main:
        def start_movie(self, win):
            win.timeout("use", 500, self.use)

        def use(self, win, timeout):
            win.streams.use("music")
            timeout.period = again_after or 0

    file = Stream(URL, 90_000, preamble=100, pieces=[Piece("music", 100, 90_000)])
    game = Movie("game", frames=1, tempo=5, loop=True, scripts=[Main], streams=[file])
    scenario = Scenario(game, bandwidth=Between(3, 500), seconds=1)
    assert [it.kind for it in explore(scenario, runs=8, detect="early").failures] == kinds


class Hasty:
    def start_movie(self, win):
        self.op = win.net.get_text("a")
        win.timeout("use", 100, self.use)

    def use(self, win, timeout):
        timeout.forget()
        win.put(self.op.text)

    def enter_frame(self, win):
        if not self.op.done:
            win.net.get_text("a")


@pytest.mark.parametrize("kind", ["early", "storm"])
def test_a_python_scenario_opts_in(kind):
    scenario = Scenario(movie(Hasty), net={"a": Reply(after=Between(0, 300))}, seconds=0.5)
    assert explore(scenario, runs=30, detect=["stale", "stuck"]).verdict == "pass"
    with pytest.raises(InputError, match="stranded reads Lingo"):
        explore(scenario, detect="stranded")
    (failure,) = explore(scenario, detect=kind).failures
    assert (failure.kind, failure.race) == (kind, True)


def test_harm_that_is_known_is_not_played_on_for_again(write, monkeypatch):
    show = 'timeout("show").new(100, #show);end;on show t;t.forget();put netTextResult(id);end'
    target = write(f"on startMovie;{ASK};{show}")
    played_on, times = Case.played_on, []
    monkeypatch.setattr(Case, "played_on", lambda *it: times.append(1) or played_on(*it))
    campaign = Campaign(load_scenario(target, seconds=4), Settings(runs=60, play=False))
    campaign.search(lambda trial: False)
    assert 0 < len(times) == campaign.tally.failed < 5


def test_known_harm_is_still_seen_at_the_usual_timing_where_it_is_no_race(write):
    show = "on show;put netTextResult(id);end;"
    start = f'on startMovie;{ASK};timeout("t").new(100, #late);end;on late t;t.forget();show;end;'
    clicks = f'on mouseDown;n = n + 1;if n = 4 then;id = getNetText("{URL}x");show;end if;end'
    report = explore(load_scenario(write(show + start, sprite=clicks), seconds=4), runs=40)
    assert [(it.kind, it.race) for it in report.failures] == [("early", False)]


def test_the_second_run_stalls_every_download(write):
    retry = f'on startMovie;{ASK};timeout("t").new(15000, #retry);end;'
    target = write(f"{retry}on retry;if not netDone(id) then {ASK};end")
    campaign = Campaign(load_scenario(target), Settings(runs=2))
    assert campaign.search(lambda trial: trial.signature).signature[0] == "storm"
