"""A client and an upstream that cost as little as possible, so that the proxy is what is timed."""

import asyncio
import json
import secrets
import sys
from contextlib import asynccontextmanager

from tests.gateway.loopback import Loopback
from tests.gateway.upstream import chunk

KEY = f"sk-{secrets.token_hex(32)}"
LAST_WORD = b"finished"
SHORT, LONG = "When is high tide?", "Tell me all about tides."
TOKENS = {SHORT: 20, LONG: 1_000}


def post(path, body):
    data = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\n"
    return (
        f"{head}authorization: Bearer {KEY}\r\ncontent-length: {len(data)}\r\n\r\n".encode() + data
    )


def request(streamed, text=SHORT):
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

    async def expect_answer(self, data):
        status, body = await self.start(data), await self.rest()
        assert status == 200 and LAST_WORD in body, body


def _replies(tokens):
    """Return a reply of that many words as the frames of a stream, and as one body."""
    # They differ, since LiteLLM ends a stream that repeats itself.
    words = [*(f"w{number} " for number in range(tokens - 1)), LAST_WORD.decode()]
    usage = {"prompt_tokens": 10, "completion_tokens": tokens, "total_tokens": 10 + tokens}
    ending = [chunk("stop"), chunk() | {"choices": [], "usage": usage}]
    events = [*map(json.dumps, [*(chunk(content=word) for word in words), *ending]), "[DONE]"]
    message = {"role": "assistant", "content": "".join(words)}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    whole = chunk() | {"object": "chat.completion", "choices": choices, "usage": usage}
    return [f"data: {event}\n\n".encode() for event in events], json.dumps(whole)


class Instant(Loopback):
    """Answers at once. A stream for `hold` waits halfway for a `release`."""

    def __init__(self):
        self.released = asyncio.Event()
        self.replies = {question: _replies(tokens) for question, tokens in TOKENS.items()}

    async def handle(self, exchange):
        if exchange.method == "GET":
            return exchange.reply({"data": []})
        said = exchange.body["messages"][-1]["content"]
        frames, whole = self.replies.get(said, self.replies[SHORT])
        if said == "release":
            self.released.set()
        if not exchange.body.get("stream"):
            return exchange.reply(whole)
        exchange.start()
        for number, frame in enumerate(frames):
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
