import json

import pytest
import trio
import trio.testing

from director_async import NetError, Network, Player
from director_async.hosts import carry_messages
from tests.engine.scripting import silent

from .servers import HERE, listen, online
from .ways import holding


def chatting(address, *to_send):
    """Says what it hears, and halts when the connection fails."""

    async def hear(win, message):
        win.put(message.error or message.content or message.subject)
        if message.error:
            await win.halt()

    def start(win):
        connection = win.net.connect(address, hear)
        for content in to_send:
            connection.send(content, subject="chat")

    return holding(silent(start_movie=start), seconds=20)


async def test_messages_go_both_ways_over_tcp(nursery):
    async def serve(stream):
        line = json.loads(await stream.receive_some())
        await stream.send_all(b'{"content": "%s!"}\r\n\n{"cont' % line["content"].encode())
        await trio.sleep(0.01)
        await stream.send_all(b'ent": [1, 2]}\n')

    result = await online(chatting(f"{HERE}:{await listen(nursery, serve)}", "hi")).run()
    assert result.messages == ["ConnectToNetServer", "hi!", "[1, 2]", str(NetError.CLOSED_EARLY)]


@pytest.mark.parametrize(
    "sent",
    [
        b"nonsense\n",
        b'{"subject": 1}\n',
        b"x" * 2_000_000,
        b'{"content": ' + b"[" * 100_000 + b"\n",
        b'{"content": ' + b"[" * 300 + b"]" * 300 + b"}\n",
        b'{"sender": "System", "subject": "ConnectionProblem"}\n',
    ],
    ids=["no JSON", "wrong type", "too long", "too deep", "too deep to record", "reserved"],
)
async def test_a_bad_line_ends_the_connection(nursery, sent):
    port = await listen(nursery, lambda stream: stream.send_all(sent))
    result = await online(chatting(f"{HERE}:{port}"), record=True).run()
    assert result.messages == ["ConnectToNetServer", str(NetError.BAD_FORMAT)]


@pytest.mark.parametrize(("sent", "heard"), [(b'{"content": 12}', ["12"]), (b'{"content": 1', [])])
async def test_the_last_line_needs_no_newline_but_must_be_whole(nursery, sent, heard):
    port = await listen(nursery, lambda stream: stream.send_all(sent))
    result = await online(chatting(f"{HERE}:{port}")).run()
    assert result.messages == ["ConnectToNetServer", *heard, str(NetError.CLOSED_EARLY)]


async def test_other_hosts_and_bad_addresses(nursery):
    reached = []
    port = await listen(nursery, reached.append)
    for address, error in [(f"localhost:{port}", 4146), (HERE, 4159), (f"{HERE}:99999", 4159)]:
        assert (await online(chatting(address)).run()).messages == [str(error)]
    assert reached == []


class InMemory(Network):
    def __init__(self):
        self.far_ends = []

    def connect(self, link):
        ours, theirs = trio.testing.memory_stream_pair()
        self.far_ends.append(theirs)

        async def open_stream():
            return ours

        carry_messages(link, open_stream)


async def test_a_replaced_connection_sends_its_last_words_and_is_heard_no_more(autojump_clock):
    network = InMemory()

    def hear(win, message):
        win.put(message.content or message.subject)

    async def start(win):
        old = win.net.connect("lobby", hear)
        await network.far_ends[0].send_all(b'{"content": "old"}\n')
        await trio.sleep(0.01)
        old.send("bye")
        old.close()
        win.net.connect("lobby", hear)
        await network.far_ends[1].send_all(b'{"content": "new"}\n')

    scenario = holding(silent(start_movie=start), seconds=1)
    result = await Player(scenario, realtime=True, network=network).run()
    assert result.messages == ["ConnectToNetServer", "new"]
    assert [json.loads(data)["content"] async for data in network.far_ends[0]] == ["bye"]


async def test_a_flood_is_read_at_a_bounded_rate(autojump_clock):
    network = InMemory()

    async def start(win):
        win.net.connect("lobby", lambda win, message: win.put(message.content))
        await network.far_ends[0].send_all(b'{"content": 1}\n' * 5000)

    scenario = holding(silent(start_movie=start), seconds=0.11)
    result = await Player(scenario, realtime=True, network=network).run()
    assert result.messages.count("1") == 600
