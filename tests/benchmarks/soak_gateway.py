"""Send requests through the gateway while upstreams, searches, clients and the store misbehave.

Every request must end in its own answer or a coded error, and the gateway's memory, sockets, tasks
and processes must level off. All on loopback. Exits 1 otherwise.
"""

import argparse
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

from tests.benchmarks.gateway.load import KEY as CLIENT_KEY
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
from tests.support.valkey import PROGRAM as VALKEY
from tests.support.valkey import ValkeyServer

BATCHES, CLIENTS = 10, 32
STORE_DIES_IN, STORE_RETURNS_IN = 3, 6  # Numbers of batches.
TIMEOUT = 2
CHAT = "/v1/chat/completions"
KEY = "sk-soak-secret"
STORE_WARNING = "The store at"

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
    "waiting_turn",
    "broken_block",
    "endless",
    "search_reset",
    "search_garbage",
    "busy_once",
    "falls_back",
    "repaired",
)
GOOD_ENDINGS = {"answer", "error", "left", "turn put back"}
KINDS = (*ANSWERED, *STREAM_FAULTS, "refused", "bad_request", "client_leaves")


class Model(Upstream):
    """Reads its part from the prompt, and repeats the tag that its search brought back."""

    def __init__(self):
        self.refused = set()

    async def handle(self, exchange):
        tool_names(exchange)
        prompt = json.dumps(exchange.body)
        kind, tag, page = re.search(r"kind=(\w+) (tag\d+) (\S+) ", prompt).groups()
        first = '"role": "assistant"' not in prompt
        step = self.refusal(kind, tag, exchange.body) or self.step(kind, tag, page, prompt, first)
        await step(exchange)

    def refusal(self, kind, tag, body):
        """One that the gateway must get past."""
        if kind == "falls_back" and "spare" not in body["model"]:
            return refuse(500, "Down.")
        if kind == "repaired" and body.get("max_tokens", 0) > 4_096:
            return refuse(400, "The valid range of max_tokens is [1, 4096]")
        if kind == "busy_once" and tag not in self.refused:
            self.refused.add(tag)
            return refuse(503, "Loading model")
        return None

    def step(self, kind, tag, page, prompt, first):
        if kind == "refused":
            return refuse(429, f"No, {KEY}.", retry_after="60")
        if kind == "plain" or (kind == "broken_block" and not first):
            return Say(f"Answer {tag}.")
        if kind == "broken_block":
            return Say(f'For {tag}.\n<<{MARKER}\n{{"tool_calls": [')
        if first or kind == "endless":
            calls = [fetch(page) if kind == "fetch" else search(f"{kind} {tag}")]
            return Say(
                f"For {tag}.",
                calls + [("shell", {"cmd": tag})] * (kind in ("mixed", "waiting_turn")),
                "Hm.",
            )
        found = " ".join(re.findall(r"Fact about \w+ (tag\d+)", prompt))
        fault = dawdle if kind == "client_leaves" else STREAM_FAULTS.get(kind)
        return Say(f"Found\n{found}." if found else f"Nothing for\n{tag}.", then=fault)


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
    """Return a path and the body for it."""
    messages = [{"role": "user", "content": f"kind={kind} {tag} {page}/{tag} please"}]
    function = SHELL | {"parameters": SHELL_SCHEMA}
    bodies = {
        CHAT: {"messages": messages, "tools": [{"type": "function", "function": function}]},
        "/v1/responses": {"input": messages, "tools": [function | {"type": "function"}]},
        "/v1/messages": {"messages": messages, "tools": [SHELL | {"input_schema": SHELL_SCHEMA}]},
    }
    path = CHAT if kind == "waiting_turn" else choices.choice(list(bodies))
    model = f"{choices.choice(['chat', 'messages'])}-{choices.choice(['native', 'text'])}"
    if kind == "repaired":
        model += f"-{tag}"  # A new name each time, which must not make the memory grow.
    streamed = choices.random() < 0.5 and kind != "waiting_turn"
    body = bodies[path] | {"model": model, "stream": streamed, "max_tokens": 32_000}
    return path, body | {"tools": 7} if kind == "bad_request" else body


def with_results(body, reply):
    """The request with which a Chat client reports on its own calls."""
    message = json.loads(reply)["choices"][0]["message"]
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": "ok"}
        for call in message["tool_calls"]
    ]
    return body | {"messages": [*body["messages"], message, *results]}


def verdict(kind, tag, status, text):
    """Name the ending. Anything but `answer` and `error` is a fault of ours."""
    payloads = [line[6:] for line in text.splitlines() if line.startswith("data: {")] or [text]
    events = [json.loads(payload) for payload in payloads]
    error = events[-1].get("error") or events[-1].get("response", {}).get("error")
    said = "".join(re.findall(r'"(?:content|text)":"([^"]*)"', text))
    if set(re.findall(r"tag\d{7}", text + said)) - {tag} or KEY in text or status == 500:
        return "leak or crash"
    if kind in ANSWERED:
        return "answer" if status == 200 and not error and tag in said else "lost answer"
    return "error" if error and (error.get("code") or error.get("type")) else "silent failure"


async def one_request(port, number, page):
    choices = random.Random(number)
    kind, tag = choices.choice(KINDS), f"tag{number:07}"
    path, body = build(choices, kind, tag, page)
    data = post(path, body)
    async with asyncio.timeout(60), Connection(port) as connection:
        if kind == "client_leaves":
            connection.writer.write(data[: choices.choice([40, -10, None, None, None])])
            await asyncio.sleep(choices.random() * 0.2)
            return "left"
        status, reply = await connection.start(data), await connection.rest()
        if kind == "waiting_turn" and status == 200:
            status = await connection.start(post(path, with_results(body, reply)))
            reply = await connection.rest()
    ending = verdict(kind, tag, status, reply.decode())
    if (kind, ending) == ("waiting_turn", "answer"):
        return "turn put back" if b"Found" in reply else "turn lost"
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


def settings(upstream, store_url):
    routes = "".join(
        f"""
        [[gateway.routes]]
        models = ["{protocol}-{mode}*"]
        fallback_models = ["{protocol}-{mode}-spare"]
        base_url = "{upstream}"
        protocol = "{protocol}"
        tool_mode = "{mode}"
        api_key_env = "SOAK_KEY"
        """
        for protocol in ("chat", "messages")
        for mode in ("native", "text")
    )
    return f"""
        store_url = "{store_url}"
        local.allow_private = true
        [gateway]
        fetch = true
        timeout = {TIMEOUT}
        [[gateway.keys]]
        name = "soak"
        key_env = "CLIENT_KEY"
        requests_per_minute = 1_000_000
        searches_per_day = 100_000_000
        {routes}
        """


async def soak(served, page, store, requests):
    process, port = psutil.Process(served.process.pid), int(served.url.rpartition(":")[2])
    endings, samples, size = Counter(), [], requests // BATCHES
    killer = asyncio.create_task(kill_workers(process))
    for number in range(BATCHES):
        if number == STORE_DIES_IN:
            asyncio.get_running_loop().call_later(0.5, store.stop)
        if number == STORE_RETURNS_IN:
            store.start()
        await batch(port, iter(range(number * size, (number + 1) * size)), page, endings)
        samples.append(await resources(served, process))
        figures = (f"{value:4} {name}" for name, value in samples[-1].items())
        print(f"{(number + 1) * size:6}", *figures, flush=True)
    killer.cancel()
    return endings, samples


def log_is_clean(lines):
    """It shows no key, and warns of nothing but failed providers and, once, the store's death."""
    routine = r"tasks|\S+ \S+ (?:INFO|WARNING (?:search|fetch) failed)"
    odd = [line for line in lines if KEY in line or not re.match(routine, line)]
    print(*odd[:20], f"{len(odd)} log lines that are not routine", sep="\n")
    return [STORE_WARNING in line for line in odd] == [True]


def has_levelled_off(samples):
    slack = {"MB": 10, "files": 2 * CLIENTS, "tasks": 2, "processes": 2}
    # Memory stands in while the store is down, so the level to keep is the one after that.
    earlier, last = samples[:STORE_RETURNS_IN], samples[-1]
    grown = [name for name in slack if last[name] > max(s[name] for s in earlier) + slack[name]]
    print("Still growing:", ", ".join(grown) or "nothing")
    return not grown


async def main(requests):
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, ValkeyServer() as store:
        async with Model() as model, FaultyWeb() as web:
            config = Path(folder, "config.toml")
            config.write_text(settings(model.url, store.url))
            options = {"program": (sys.executable, "-c", PROGRAM), "CLIENT_KEY": CLIENT_KEY}
            async with as_command(web.url, "--config", config, SOAK_KEY=KEY, **options) as served:
                endings, samples = await soak(served, web.url, store, requests)
        with store.client() as client:
            store_is_used_again = any(client.scan_iter("*turn:*"))
    print(dict(endings), f"in {time.monotonic() - started:.0f} s")
    print("The store was used again after its restart:", store_is_used_again)
    # Only a turn that was waiting when the store died may be lost.
    endings_are_right = endings.pop("turn lost", 0) <= CLIENTS and set(endings) <= GOOD_ENDINGS
    checks = log_is_clean(served.lines), has_levelled_off(samples)
    return endings_are_right and store_is_used_again and all(checks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", type=int, nargs="?", default=5_000)
    if VALKEY is None:
        parser.error("the soak needs valkey-server or redis-server on the PATH")
    sys.exit(0 if asyncio.run(main(parser.parse_args().requests)) else 1)
