"""A pydantic-ai agent with the web: python pydantic_ai_agent.py MODEL QUESTION"""

import asyncio
import sys

from pydantic_ai import Agent, Tool

from webseam.tools import WebTools


def as_tool(web: WebTools, schema: dict) -> Tool:
    async def run(**arguments: object) -> str:
        return (await web.call(schema["name"], arguments)).text

    return Tool.from_schema(run, schema["name"], schema["description"], schema["input_schema"])


async def ask(model: str, question: str) -> str:
    async with WebTools.load() as web:
        tools = [as_tool(web, schema) for schema in web.schemas("anthropic")]
        agent = Agent(model, instructions=web.guidance, tools=tools)
        return (await agent.run(question)).output


print(asyncio.run(ask(*sys.argv[1:])))
