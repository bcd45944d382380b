"""`run --realtime`, `--allow-net` and `--record`, as a user types them."""

import signal
import subprocess
import sys

import trio

from tests.cli.test_run import LOADER, cli

from .servers import HERE, Site, reply

FETCHING = """
from director_async import *

class Main:
    def start_movie(self, win):
        win.net.get_text({url!r}, self.loaded)

    def loaded(self, win, op):
        win.put(op.error or op.text)
        win.post(lambda win: win.put("ready"), after=10)

scenario = Scenario(Movie("m", frames=1, loop=True, scripts=[Main]), seconds=20)
"""
HOOKED = """
from director_async import Movie, Scenario

class Careless:
    def enter_frame(self, win):
        win.alert_hook = lambda win, error: True
        1 / 0

scenario = Scenario(Movie("hooked", frames=2, scripts=[Careless]))
"""


async def test_an_interrupted_online_run_replays_offline(nursery, tmp_path):
    site = await Site().start(nursery)
    site.pages["/"] = reply(b"from the server")
    (target := tmp_path / "fetching.py").write_text(FETCHING.format(url=site.url))
    saved, form = tmp_path / "run.json", ["--format", "messages"]
    words = ["run", target, "--allow-net", HERE, "--record", saved, *form]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = await trio.lowlevel.open_process(
        [sys.executable, "-m", "director_async", *words], **pipes
    )
    async with process.stdout:
        printed = b""
        async for data in process.stdout:
            if b"ready" in (printed := printed + data):
                break
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 130

    replayed = await trio.to_thread.run_sync(cli, "replay", target, saved, *form)
    assert (replayed.exit_code, replayed.stdout.splitlines()[0]) == (0, "from the server")
    offline = await trio.to_thread.run_sync(cli, "run", target, "--frames", 2, *form)
    assert (offline.stdout, site.connections) == ("4165\nready\n", 1)


def test_real_time_prints_what_virtual_time_does():
    words = ["run", LOADER, "--frames", 3]
    assert cli(*words, "--realtime").stdout == cli(*words).stdout


def test_an_error_that_the_alert_hook_suppressed_is_a_finding(tmp_path):
    (target := tmp_path / "hooked.py").write_text(HOOKED)
    done = cli("run", target)
    assert done.exit_code == 1
    assert "ZeroDivisionError" in done.stderr and "alertHook suppressed: 2" in done.stderr


def test_bad_options_are_refused_before_the_run(tmp_path):
    (precious := tmp_path / "notes.txt").write_text("mine")
    for words, complaint in [
        (["--allow-net", "http://game.test/"], "is not a host"),
        (["--record", precious], "is not a recording"),
        (["--record", tmp_path / "missing" / "run.json"], "run.json"),
    ]:
        done = cli("run", LOADER, *words)
        assert (done.exit_code, done.stdout) == (2, "")
        assert complaint in done.stderr
    assert precious.read_text() == "mine"
