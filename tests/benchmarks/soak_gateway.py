"""Send 5,000 requests through the gateway while upstreams, searches and clients misbehave.

Every request must end in its own answer or a coded error, and the gateway's memory, sockets, tasks
and processes must level off. All on loopback. Exits 1 otherwise.
"""

import asyncio
import json
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.benchmarks.gateway.load import Connection, post
from tests.gateway.clients import SHELL, SHELL_SCHEMA
from tests.gateway.running import as_command
from tests.gateway.upstream import (
    MARKER,
    Say,
    Upstream,
    Web,
    fetch,
    overloaded,
    refuse,
    search,
    tool_names,
)

REQUESTS, BATCHES, CLIENTS = 5_000, 10, 32
TIMEOUT = 2
KEY = "sk-soak-secret"

# The real command, made to print its number of tasks when it gets SIGUSR1.
PROGRAM = """
import asyncio, signal, sys
from importlib.metadata import entry_points
signal.signal(signal.SIGUSR1, lambda *_: print("tasks", len(asyncio.all_tasks()), file=sys.stderr))
sys.exit(entry_points(group="console_scripts")["webseam"].load()())
"""


async def reset(exchange):
    exchange.reset()
    return True


async def stall(exchange):
    await exchange.peer_leaves()
    return True


async def bad_framing(exchange):
    exchange.writer.write(b"not a chunk size\r\n")


async def garbage(exchange):
    exchange.write(b"data: \xff" + random.randbytes(200) + b"\n\n")


async def end_early(_):
    return True


async def dawdle(_):
    await asyncio.sleep(0.2)


STREAM_FAULTS = {
    fault.__name__: fault for fault in (reset, stall, bad_framing, garbage, end_early, overloaded)
}
ANSWERED = (
    "plain",
    "search",
    "fetch",
    "mixed",
    "broken_block",
    "endless",
    "search_reset",
    "search_garbage",
)
KINDS = (*ANSWERED, *STREAM_FAULTS, "refused", "bad_request", "client_leaves")


class Model(Upstream):
    """Reads its part from the prompt, and repeats the tag that its search brought back."""

    async def handle(self, exchange):
        tool_names(exchange)
        prompt = json.dumps(exchange.body)
        kind, tag, page = re.search(r"kind=(\w+) (tag\d+) (\S+) ", prompt).groups()
        await self.step(kind, tag, page, prompt, first=prompt.count('"role": "assistant"') == 0)(
            exchange
        )

    def step(self, kind, tag, page, prompt, first):
        if kind == "refused":
            return refuse(429, f"No, {KEY}.")
        if kind == "plain" or (kind == "broken_block" and not first):
            return Say(f"Answer {tag}.")
        if kind == "broken_block":
            return Say(f'For {tag}.\n<<{MARKER}\n{{"tool_calls": [')
        if first or kind == "endless":
            calls = [fetch(page) if kind == "fetch" else search(f"{kind} {tag}")]
            return Say(f"For {tag}.", calls + [("shell", {"cmd": tag})] * (kind == "mixed"), "Hm.")
        found = " ".join(re.findall(r"Fact about \w+ (tag\d+)", prompt))
        fault = dawdle if kind == "client_leaves" else STREAM_FAULTS.get(kind)
        return Say(f"Found\n{found}.", then=fault)


class FaultyWeb(Web):
    async def handle(self, exchange):
        query = (exchange.body or {}).get("query", "")
        if query.startswith("search_reset"):
            exchange.reset()
        elif query.startswith("search_garbage"):
            exchange.reply(random.randbytes(200))
        elif exchange.method == "GET":
            exchange.reply("<title>Tides</title><p>High water is at noon.</p>", kind="text/html")
        else:
            await super().handle(exchange)


def build(choices, kind, tag, page):
    messages = [{"role": "user", "content": f"kind={kind} {tag} {page}/{tag} please"}]
    function = SHELL | {"parameters": SHELL_SCHEMA}
    bodies = {
        "/v1/chat/completions": {
            "messages": messages,
            "tools": [{"type": "function", "function": function}],
        },
        "/v1/responses": {"input": messages, "tools": [function | {"type": "function"}]},
        "/v1/messages": {"messages": messages, "tools": [SHELL | {"input_schema": SHELL_SCHEMA}]},
    }
    path = choices.choice(list(bodies))
    model = f"{choices.choice(['chat', 'messages'])}-{choices.choice(['native', 'text'])}"
    body = bodies[path] | {"model": model, "stream": choices.random() < 0.5}
    return post(path, body | {"tools": 7} if kind == "bad_request" else body)


def verdict(kind, tag, status, text):
    """Name the ending. Anything but `answer` and `error` is a fault of ours."""
    payloads = [line[6:] for line in text.splitlines() if line.startswith("data: {")] or [text]
    events = [json.loads(payload) for payload in payloads]
    error = events[-1].get("error") or events[-1].get("response", {}).get("error")
    said = "".join(re.findall(r'"(?:content|text)":"([^"]*)"', text))
    if set(re.findall(r"tag\d{4}", text + said)) - {tag} or KEY in text or status == 500:
        return "leak or crash"
    if kind in ANSWERED:
        return "answer" if status == 200 and not error and tag in said else "lost answer"
    return "error" if error and (error.get("code") or error.get("type")) else "silent failure"


async def one_request(port, number, page):
    choices = random.Random(number)
    kind, tag = choices.choice(KINDS), f"tag{number:04}"
    data = build(choices, kind, tag, page)
    async with asyncio.timeout(60), Connection(port) as connection:
        if kind == "client_leaves":
            connection.writer.write(data[: choices.choice([40, -10, None, None, None])])
            await asyncio.sleep(choices.random() * 0.2)
            return "left"
        status = await connection.start(data)
        ending = verdict(kind, tag, status, (await connection.rest()).decode())
    return ending if ending in ("answer", "error") else f"{ending}: {kind}"


async def batch(port, numbers, page, endings):
    async def client():
        for number in numbers:
            endings[await one_request(port, number, page)] += 1

    await asyncio.gather(*(client() for _ in range(CLIENTS)))


async def kill_workers(process):
    while True:
        await asyncio.sleep(3)
        for worker in process.children()[:1]:
            worker.kill()


async def resources(served, process):
    await asyncio.sleep(1)
    served.process.send_signal(signal.SIGUSR1)
    await asyncio.sleep(0.3)
    tasks = next(line for line in reversed(served.lines) if line.startswith("tasks"))
    return {
        "MB": process.memory_info().rss // 10**6,
        "files": process.num_fds(),
        "tasks": int(tasks.split()[1]),
        "processes": len(process.children()),
    }


def settings(upstream):
    routes = "".join(
        f'[[gateway.routes]]\nmodels = ["{protocol}-{mode}"]\nbase_url = "{upstream}"\n'
        f'protocol = "{protocol}"\ntool_mode = "{mode}"\napi_key_env = "SOAK_KEY"\n'
        for protocol in ("chat", "messages")
        for mode in ("native", "text")
    )
    return f"[local]\nallow_private = true\n[gateway]\nfetch = true\ntimeout = {TIMEOUT}\n{routes}"


async def soak(served, page):
    process, port = psutil.Process(served.process.pid), int(served.url.rpartition(":")[2])
    endings, samples, size = Counter(), [], REQUESTS // BATCHES
    killer = asyncio.create_task(kill_workers(process))
    for start in range(0, REQUESTS, size):
        await batch(port, iter(range(start, start + size)), page, endings)
        samples.append(await resources(served, process))
        print(
            f"{start + size:5}",
            *(f"{value:4} {name}" for name, value in samples[-1].items()),
            flush=True,
        )
    killer.cancel()
    return endings, samples


async def main():
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        async with Model() as model, FaultyWeb() as web:
            config = Path(folder, "config.toml")
            config.write_text(settings(model.url))
            program = sys.executable, "-c", PROGRAM
            async with as_command(
                web.url, "--config", config, program=program, SOAK_KEY=KEY
            ) as served:
                endings, samples = await soak(served, web.url)
    print(dict(endings), f"in {time.monotonic() - started:.0f} s")
    odd = [
        line for line in served.lines if KEY in line or not re.match(r"tasks|\S+ \S+ INFO", line)
    ]
    print(*odd[:20], f"{len(odd)} unexpected log lines", sep="\n")
    slack = {"MB": 10, "files": 2 * CLIENTS, "tasks": 2, "processes": 2}
    early = samples[: BATCHES // 2]
    grown = [
        name for name in slack if samples[-1][name] > max(s[name] for s in early) + slack[name]
    ]
    print("Still growing:", ", ".join(grown) or "nothing")
    return set(endings) <= {"answer", "error", "left"} and not odd and not grown


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main()) else 1)
