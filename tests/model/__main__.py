"""Ask a small real model, through the real `webseam serve`, what only a search can answer.

Fails if any markup reaches the client or any request fails. The other counts are for reading.
"""

import argparse
import asyncio
import re
from collections import Counter
from contextlib import nullcontext

import openai

from tests.gateway.running import as_command
from tests.model.llama import MODEL, llama_server
from tests.model.questions import MEASURED, PRACTICE, SearchEngine

SETUPS = {"defaults": {}, "read": {"WEBSEAM_GATEWAY_READ": "1"}}
COUNTS = ("searched", "right", "leaked", "failed")
MARKUP = re.compile(
    r"<<|RCC|_JSON|tool_call|tool_result|</?system>|<\||\"(?:name|input)\":", re.IGNORECASE
)
REPLY_TOKENS = 100


async def ask(client, model, question):
    stream = await client.chat.completions.create(
        model=model,
        messages=[{"role": "user", "content": question.text}],
        max_tokens=REPLY_TOKENS,
        temperature=0,
        stream=True,
    )
    return "".join([c.delta.content or "" async for chunk in stream for c in chunk.choices])


async def judge(client, engine, question, options):
    """Return which of the counts this question adds to."""
    engine.queries.clear()
    try:
        reply, failed = await ask(client, options.model, question), False
    except openai.APIError as error:
        reply, failed = str(error), True
    leaked = not failed and bool(MARKUP.search(reply))
    if options.verbose or failed or leaked:
        print(f"  {question.text} {engine.queries} {reply!r}", flush=True)
    right = not failed and question.answer.lower() in reply.lower()
    return Counter(searched=bool(engine.queries), right=right, leaked=leaked, failed=failed)


async def measure(upstream, setup, questions, options):
    settings = SETUPS[setup] | {"WEBSEAM_LOCAL_ALLOW_PRIVATE": "true"}
    counts = Counter()
    async with (
        SearchEngine(questions) as engine,
        as_command(engine.url, "--upstream", upstream, **settings) as served,
        openai.AsyncOpenAI(
            base_url=f"{served.url}/v1",
            api_key="made-up",
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(trust_env=False),
        ) as client,
    ):
        for question in questions:
            counts += await judge(client, engine, question, options)
    return counts


async def main(options):
    questions = PRACTICE if options.practice else MEASURED
    print(f"{f'Of {len(questions)} questions':18}", *(f"{name:>9}" for name in COUNTS))
    faults = 0
    server = nullcontext(options.upstream) if options.upstream else llama_server(options.threads)
    async with server as upstream:
        for setup in options.setup or SETUPS:
            counts = await measure(upstream, setup, questions, options)
            print(f"{setup:18}", *(f"{counts[name]:9}" for name in COUNTS), flush=True)
            faults += counts["leaked"] + counts["failed"]
    return 1 if faults else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", action="append", choices=SETUPS, help="run only this one")
    parser.add_argument("--practice", action="store_true", help="ask the questions for tuning")
    parser.add_argument("--verbose", action="store_true", help="show each query and reply")
    parser.add_argument("--threads", type=int, default=1, help="for llama.cpp")
    parser.add_argument("--upstream", help="the base URL of a server to use in place of llama.cpp")
    parser.add_argument("--model", default=MODEL, help="the model's name at that server")
    raise SystemExit(asyncio.run(main(parser.parse_args())))
