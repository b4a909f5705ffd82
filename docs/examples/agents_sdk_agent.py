"""An OpenAI Agents SDK agent with the web: python agents_sdk_agent.py MODEL QUESTION"""

import asyncio
import sys

from agents import Agent, FunctionTool, Runner

from webseam.tools import WebTools


def as_tool(web: WebTools, schema: dict) -> FunctionTool:
    async def run(_context: object, arguments: str) -> str:
        return (await web.call(schema["name"], arguments)).text

    # A strict schema would make every optional argument required.
    return FunctionTool(
        schema["name"], schema["description"], schema["input_schema"], run, strict_json_schema=False
    )


async def ask(model: str, question: str) -> str:
    async with WebTools.load() as web:
        tools = [as_tool(web, schema) for schema in web.schemas("anthropic")]
        agent = Agent(name="Researcher", model=model, instructions=web.guidance, tools=tools)
        return (await Runner.run(agent, question)).final_output


print(asyncio.run(ask(*sys.argv[1:])))
