"""Servers on loopback, which live in the test's own trio run."""

import contextlib
from functools import partial

import trio

from director_async import Player
from director_async.hosts import RealNetwork

HERE = "127.0.0.1"


async def listen(nursery, serve):
    async def tolerant(stream):
        with contextlib.suppress(trio.BrokenResourceError):  # Clients abort on purpose.
            await serve(stream)

    listeners = await nursery.start(partial(trio.serve_tcp, tolerant, 0, host=HERE))
    return listeners[0].socket.getsockname()[1]


def reply(body=b"", status=200, **headers):
    headers = {"Content_Length": len(body), "Connection": "close", **headers}
    lines = [f"{name.replace('_', '-')}: {it}" for name, it in headers.items() if it is not None]
    return "\r\n".join([f"HTTP/1.1 {status} X", *lines, "", ""]).encode() + body


class Site:
    """Each page is the bytes of a reply, or a function that writes to the stream."""

    def __init__(self):
        self.pages = {}
        self.connections = 0
        self.requests = []

    async def start(self, nursery, tls=None):
        async def serve_tls(stream):
            await self._serve(trio.SSLStream(stream, tls, server_side=True, https_compatible=True))

        self.port = await listen(nursery, serve_tls if tls else self._serve)
        self.url = f"{'https' if tls else 'http'}://{HERE}:{self.port}"
        return self

    async def _serve(self, stream):
        self.connections += 1
        request = b""
        async for data in stream:
            request += data
            head, ended, body = request.partition(b"\r\n\r\n")
            if ended and (body or not head.startswith(b"POST")):
                self.requests.append(request)
                page = self.pages[head.split()[1].decode()]
                await (stream.send_all(page) if isinstance(page, bytes) else page(stream))
                return


def online(scenario, *, record=False, allow=(HERE,), **limits):
    return Player(scenario, realtime=True, network=RealNetwork(allow, **limits), record=record)
