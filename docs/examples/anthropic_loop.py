"""A tool loop on the anthropic SDK: python anthropic_loop.py MODEL QUESTION"""

import asyncio
import sys

from anthropic import AsyncAnthropic

from webseam.tools import WebTools


async def ask(model: str, question: str) -> str:
    async with WebTools.load() as tools, AsyncAnthropic() as client:
        chat = [{"role": "user", "content": question}]
        offer = {"model": model, "system": tools.guidance, "tools": tools.schemas("anthropic")}
        for _ in range(10):
            turn = await client.messages.create(messages=chat, max_tokens=4096, **offer)
            if turn.stop_reason != "tool_use":
                return "".join(block.text for block in turn.content if block.type == "text")
            results = []
            for call in (block for block in turn.content if block.type == "tool_use"):
                result = await tools.call(call.name, call.input)
                outcome = {"content": result.text, "is_error": result.is_error}
                results.append({"type": "tool_result", "tool_use_id": call.id, **outcome})
            chat += [{"role": "assistant", "content": turn.content}]
            chat += [{"role": "user", "content": results}]
    return "No answer after ten rounds."


print(asyncio.run(ask(*sys.argv[1:])))
