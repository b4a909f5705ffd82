"""A tool loop on the openai SDK: python openai_loop.py MODEL QUESTION"""

import asyncio
import sys

from openai import AsyncOpenAI

from webseam.tools import WebTools


async def ask(model: str, question: str) -> str:
    async with WebTools.load() as tools, AsyncOpenAI() as client:
        chat = [
            {"role": "system", "content": tools.guidance},
            {"role": "user", "content": question},
        ]
        offer = {"model": model, "tools": tools.schemas("openai")}
        for _ in range(10):
            turn = (await client.chat.completions.create(messages=chat, **offer)).choices[0].message
            if not turn.tool_calls:
                return turn.content
            chat.append(turn)
            for call in turn.tool_calls:
                result = await tools.call(call.function.name, call.function.arguments)
                chat.append({"role": "tool", "tool_call_id": call.id, "content": result.text})
    return "No answer after ten rounds."


print(asyncio.run(ask(*sys.argv[1:])))
