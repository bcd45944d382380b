import gzip
import shutil
import socket
import ssl

import pytest
import trio

from director_async import InputError, NetError, Player, Reply, ScenarioError
from director_async.hosts import RealNetwork
from tests.engine.scripting import silent

from .servers import HERE, Site, online, reply
from .ways import holding


@pytest.fixture
async def site(nursery):
    return await Site().start(nursery)


@pytest.fixture
async def bystander(nursery):
    """A server that nothing may reach. Tests name it `localhost`, which is not allowed."""
    server = await Site().start(nursery)
    server.pages["/"] = reply(b"reached")
    server.url = f"http://localhost:{server.port}/"
    return server


async def fetch(*urls, begin=lambda win, url: win.net.get_text(url), net=None, **limits):
    def start(win):
        operations.extend(begin(win, url) for url in urls)

    def finish(win):
        return None if win.net.pending else win.halt()

    operations = []
    main = silent(start_movie=start, enter_frame=finish)
    assert (await online(holding(main, tempo=200, net=net, seconds=20), **limits).run()).ended == (
        "halt"
    )
    return operations


async def outcomes(site, pages, **limits):
    site.pages.update({f"/{number}": page for number, page in enumerate(pages)})
    operations = await fetch(*(f"{site.url}/{number}" for number in range(len(pages))), **limits)
    return [op.error or op.text for op in operations]


async def test_replies_and_their_director_codes(site):
    packed = gzip.compress(b"unpacked")
    expected = {
        reply("café".encode()): "café",
        reply(b"caf\xe9", Content_Type="text/plain; charset=ISO-8859-1"): "café",
        reply(b"odd", Content_Type="text/plain; charset=nonesuch"): "odd",
        reply(b"odd", Content_Type="text/plain; charset=hex"): NetError.BAD_FORMAT,
        reply(b"odd", Content_Type="text/plain; charset*=utf-8''%00"): NetError.BAD_FORMAT,
        reply(b"+2AA-", Content_Type="text/plain; charset=utf-7"): NetError.BAD_FORMAT,
        reply(b"to the end", Content_Length=None): "to the end",
        reply(packed, Content_Encoding="GZIP"): "unpacked",
        reply(status=302, Location="/0"): "café",
        reply(b"no", 404): NetError.NOT_FOUND,
        reply(b"no", 401): NetError.AUTHENTICATION,
        reply(b"no", 500): NetError.ERROR_REPLY,
        reply(status=302): NetError.ERROR_REPLY,
        reply(b"cut", Content_Length=100): NetError.CLOSED_EARLY,
        reply(packed[:-5], Content_Encoding="gzip"): NetError.CLOSED_EARLY,
        reply(b"not packed", Content_Encoding="gzip"): NetError.BAD_FORMAT,
        reply(b"?", Content_Encoding="br"): NetError.BAD_FORMAT,
        b"": NetError.CLOSED_EARLY,
        b"not HTTP\r\n\r\n": NetError.CLOSED_EARLY,
    }
    assert await outcomes(site, expected) == list(expected.values())


async def test_the_size_limit_holds_however_the_body_comes(site):
    async def endless(stream):
        await stream.send_all(reply(Content_Length=None))
        while True:
            await stream.send_all(b"x" * 500)

    async def endless_redirect(stream):
        await stream.send_all(reply(status=302, Location="/0", Content_Length=None))
        await trio.sleep_forever()

    pages = [
        reply(b"x" * 1000),
        endless_redirect,
        reply(b"x" * 1001),
        reply(Content_Length=10**15),
        endless,
        reply(gzip.compress(b"x" * 500_000), Content_Encoding="gzip"),
    ]
    expected = ["x" * 1000] * 2 + [NetError.OUT_OF_MEMORY] * 4
    assert await outcomes(site, pages, most_bytes=1000) == expected


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
async def test_https_needs_a_trusted_certificate_for_that_host(nursery, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    words = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", f"subjectAltName=IP:{HERE}", "-keyout", key, "-out", certificate]
    await trio.run_process([*words.split(), *names], capture_stderr=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    site = await Site().start(nursery, tls)

    pages = [reply(b"private"), reply(b"cut", Content_Length=9)]
    assert await outcomes(site, pages) == [NetError.NO_CONNECTION] * 2
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert await outcomes(site, pages) == ["private", NetError.CLOSED_EARLY]
    site.url = site.url.replace(HERE, "localhost")
    assert await outcomes(site, pages, allow=["localhost"]) == [NetError.NO_CONNECTION] * 2


async def test_silence_times_out(site):
    async def stall(stream):
        await stream.send_all(reply(b"half", Content_Length=8))
        await trio.sleep_forever()

    pages = [stall, lambda stream: trio.sleep_forever()]
    assert await outcomes(site, pages, timeout=50) == [NetError.TIMED_OUT] * 2


async def test_a_slow_reply_shows_progress_and_an_abort_hangs_up(site):
    hung_up = trio.Event()

    async def slow(stream):
        await stream.send_all(reply(b"half", Content_Length=8))
        await stream.receive_some()
        hung_up.set()

    def begin(win, url):
        op = win.net.get_text(url)
        win.timeout("watch", 1, lambda win, _: op.bytes_so_far and not op.done and op.abort())
        return op

    site.pages["/"] = slow
    [op] = await fetch(site.url, begin=begin)
    assert (op.bytes_so_far, op.bytes_total, op.error) == (4, 8, NetError.ABORTED)
    await hung_up.wait()


@pytest.mark.parametrize(
    ("data", "sent"), [({"name": "a b", "n": 1}, b"name=a+b&n=1"), ("plain", b"plain")]
)
async def test_posting(site, data, sent):
    site.pages["/"] = reply(b"thanks")
    [op] = await fetch(site.url, begin=lambda win, url: win.net.post_text(url, data))
    assert op.text == "thanks"
    assert site.requests[0].startswith(b"POST / ") and site.requests[0].endswith(sent)


async def test_no_other_host_is_reached(site, bystander):
    address = f"localhost:{bystander.port}"
    site.pages["/away"] = reply(status=302, Location=bystander.url)
    site.pages["/relative"] = reply(status=307, Location=f"//{address}/")
    urls = [bystander.url, f"{site.url}/away", f"{site.url}/relative", f"http://{HERE}@{address}/"]
    assert [op.error for op in await fetch(*urls)] == [NetError.NO_CONNECTION] * 4
    assert bystander.connections == 0


async def test_a_proxy_in_the_environment_is_not_used(site, bystander, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, bystander.url)
    monkeypatch.setenv("no_proxy", "")
    assert await outcomes(site, [reply(b"direct")]) == ["direct"]
    assert bystander.connections == 0


async def test_other_schemes_and_broken_urls(site, tmp_path):
    (file := tmp_path / "private").write_text("private")
    site.pages["/file"] = reply(status=302, Location=file.as_uri())
    urls = [file.as_uri(), f"{site.url}/file", f"ftp://{HERE}:{site.port}/", "page.txt", ""]
    urls += [f"http://{HERE}:99999/", f"http://{HERE}:port/", f"{site.url}/\n", "http://xn--/"]
    assert [op.error for op in await fetch(*urls)] == [NetError.INVALID_URL] * len(urls)


async def test_a_redirect_loop_ends(site):
    assert await outcomes(site, [reply(status=302, Location="/0")]) == [NetError.ERROR_REPLY]
    assert site.connections == 11


async def test_a_refused_connection():
    with socket.socket() as unlistening:
        unlistening.bind((HERE, 0))
        [op] = await fetch(f"http://{HERE}:{unlistening.getsockname()[1]}/")
    assert op.error == NetError.NO_CONNECTION


async def test_the_scenarios_own_answers_win(site):
    [op] = await fetch(site.url, net={site.url: Reply("scripted")})
    assert (op.text, site.connections) == ("scripted", 0)


async def test_the_network_is_off_by_default(site):
    main = silent(start_movie=lambda win: win.net.get_text(site.url, lambda win, _: win.halt()))
    result = await Player(holding(main), realtime=True).run()
    assert (result.ended, site.connections) == ("halt", 0)


def test_hosts_are_whole_names():
    network = RealNetwork(["Game.Test", "[::1]"])
    assert all(map(network.allows, ["game.test", "GAME.test.", "::1", "0:0::1"]))
    assert not any(map(network.allows, ["www.game.test", "game.test.x", "test", ""]))


@pytest.mark.parametrize("host", ["", "*", "*.game.test", "game.test:80", "http://game.test/"])
def test_anything_but_a_host_is_refused(host):
    with pytest.raises(InputError, match="is not a host"):
        RealNetwork([host])


def test_the_real_network_needs_real_time():
    with pytest.raises(ScenarioError, match="add realtime=True"):
        Player(holding(), network=RealNetwork([HERE]))
