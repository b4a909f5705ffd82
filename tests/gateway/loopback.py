"""A small HTTP server that sends exactly what it is told to, faults included."""

import asyncio
import json
from contextlib import suppress
from http import HTTPStatus


class Exchange:
    def __init__(self, head, body, reader, writer):
        first, *lines = head.decode("latin-1").strip().split("\r\n")
        self.method, self.path, _ = first.split(" ")
        self.headers = {k.lower(): v.strip() for k, _, v in (x.partition(":") for x in lines)}
        self.body = body
        self.reader, self.writer = reader, writer

    def start(self, status=200, kind="text/event-stream", **headers):
        phrase = HTTPStatus(status).phrase if status < 520 else "Other"
        fields = {"content-type": kind, "transfer-encoding": "chunked"}
        fields |= {name.replace("_", "-"): value for name, value in headers.items()}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        self.writer.write(f"HTTP/1.1 {status} {phrase}\r\n{lines}\r\n".encode())

    def write(self, data):
        data = data.encode() if isinstance(data, str) else data
        if data and not self.writer.is_closing():
            self.writer.write(b"%x\r\n%s\r\n" % (len(data), data))

    def event(self, payload):
        name = f"event: {payload['type']}\n" if "type" in payload else ""
        self.write(f"{name}data: {json.dumps(payload)}\n\n")

    def end(self):
        if not self.writer.is_closing():
            self.writer.write(b"0\r\n\r\n")

    def reply(self, body, status=200, kind="application/json", **headers):
        self.start(status, kind, **headers)
        self.write(body if isinstance(body, str | bytes) else json.dumps(body))
        self.end()

    def reset(self):
        self.writer.transport.abort()

    async def peer_leaves(self):
        with suppress(ConnectionError):
            await self.reader.read()


class Loopback:
    """Subclasses define `handle(exchange)`."""

    async def __aenter__(self):
        self._tasks = set()
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=2048)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        try:
            while True:
                exchange = Exchange(await reader.readuntil(b"\r\n\r\n"), None, reader, writer)
                if size := int(exchange.headers.get("content-length", 0)):
                    exchange.body = json.loads(await reader.readexactly(size))
                await self.handle(exchange)
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            self._tasks.discard(asyncio.current_task())
            writer.close()
