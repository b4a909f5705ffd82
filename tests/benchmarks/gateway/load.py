"""A client and an upstream that cost as little as possible, so that the proxy is what is timed."""

import asyncio
import json
import secrets
import sys
from contextlib import asynccontextmanager

from tests.gateway.loopback import Loopback
from tests.gateway.upstream import chunk

KEY = f"sk-{secrets.token_hex(32)}"
WORDS = ["word "] * 20
USAGE = {"prompt_tokens": 10, "completion_tokens": 20, "total_tokens": 30}


def post(path, body):
    data = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\n"
    return (
        f"{head}authorization: Bearer {KEY}\r\ncontent-length: {len(data)}\r\n\r\n".encode() + data
    )


def request(streamed, text="When is high tide?"):
    body = {"model": "bench", "messages": [{"role": "user", "content": text}], "stream": streamed}
    return post("/v1/chat/completions", body)


class Connection:
    def __init__(self, port):
        self.port = port

    async def __aenter__(self):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        return self

    async def __aexit__(self, *_):
        self.writer.transport.abort()

    async def start(self, data):
        self.writer.write(data)
        self.head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        return int(self.head.split()[1])

    async def rest(self):
        if b"content-length:" in self.head:
            return await self.reader.readexactly(
                int(self.head.split(b"content-length:")[1].split()[0])
            )
        body = b""
        while size := int(await self.reader.readline(), 16):
            body += (await self.reader.readexactly(size + 2))[:-2]
        await self.reader.readline()
        return body

    async def expect(self, data, text):
        status, body = await self.start(data), await self.rest()
        assert status == 200 and text in body, body


class Instant(Loopback):
    """Answers with 20 words at once. A stream for `hold` waits halfway for a `release`."""

    def __init__(self):
        self.released = asyncio.Event()
        ending = [chunk("stop"), chunk() | {"choices": [], "usage": USAGE}]
        events = [*(json.dumps(e) for e in [*(chunk(content=w) for w in WORDS), *ending]), "[DONE]"]
        self.frames = [f"data: {event}\n\n".encode() for event in events]
        message = {"role": "assistant", "content": "".join(WORDS)}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        self.whole = json.dumps(
            chunk() | {"object": "chat.completion", "choices": choices, "usage": USAGE}
        )

    async def handle(self, exchange):
        if exchange.method == "GET":
            return exchange.reply({"data": []})
        said = exchange.body["messages"][-1]["content"]
        if said == "release":
            self.released.set()
        if not exchange.body.get("stream"):
            return exchange.reply(self.whole)
        exchange.start()
        for number, frame in enumerate(self.frames):
            exchange.write(frame)
            if number == 10 and said == "hold":
                await self.released.wait()
        return exchange.end()


@asynccontextmanager
async def instant_upstream():
    """Run the upstream in a process of its own, and yield its port."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", __name__, stdout=asyncio.subprocess.PIPE
    )
    try:
        yield int(await process.stdout.readline())
    finally:
        process.kill()
        await process.wait()


async def _serve():
    async with Instant() as server:
        print(server.url.rpartition(":")[2], flush=True)
        await asyncio.sleep(3_600)


if __name__ == "__main__":
    asyncio.run(_serve())
