"""A LangChain agent with the web, and no async: python langchain_agent.py MODEL QUESTION"""

import sys

from langchain.agents import create_agent
from langchain_core.tools import StructuredTool

from webseam.tools import BlockingWebTools


def as_tool(web: BlockingWebTools, schema: dict) -> StructuredTool:
    return StructuredTool(
        name=schema["name"],
        description=schema["description"],
        args_schema=schema["input_schema"],
        func=lambda **arguments: web.call(schema["name"], arguments).text,
    )


def ask(model: str, question: str) -> str:
    with BlockingWebTools.load() as web:
        tools = [as_tool(web, schema) for schema in web.schemas("anthropic")]
        agent = create_agent(model, tools, system_prompt=web.guidance)
        return agent.invoke({"messages": [question]})["messages"][-1].text


print(ask(*sys.argv[1:]))
