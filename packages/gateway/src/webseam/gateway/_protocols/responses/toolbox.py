"""The tools of a Responses request, flattened into the plain functions that an upstream takes."""

import re

import attrs

from ..._conversation.values import FETCH, MAX_TOOL_NAME, SEARCH, Tool, ToolLimits, with_digest
from ..._json import Json, child, children, get, need, present, string
from ..tools import NO_PARAMETERS, freeform_tool, location_in, tool_limits

TOOL_SEARCH = "tool_search"


class Toolbox:
    """Gathers tools, each with its declared type, name and namespace in `native["responses"]`."""

    def __init__(self) -> None:
        self.tools: dict[str, Tool] = {}
        self.hosted: dict[str, ToolLimits | None] = {}
        self._flat: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def declare(self, tools: list[Json]) -> None:
        # Namespaces go last, so that a plain tool never has to give up its name.
        for tool in sorted(tools, key=lambda tool: tool.get("type") == "namespace"):
            self._declare(tool, {})

    def flat_name(self, item: Json) -> str:
        """Return the name under which the model knows a declared or called tool."""
        if _is_search(item):
            return SEARCH
        searches_tools = string(item, "type").startswith(TOOL_SEARCH)
        key = string(item, "namespace"), TOOL_SEARCH if searches_tools else need(item, "name", str)
        if key not in self._flat:
            self._flat[key] = self._new_name(*key)
            self._taken.add(self._flat[key])
        return self._flat[key]

    def _new_name(self, namespace: str, name: str) -> str:
        if not namespace:
            flat, fits = name, True
        else:
            flat = re.sub(r"[^A-Za-z0-9_-]", "_", f"{namespace.rstrip('_')}__{name}")
            fits = len(flat) <= MAX_TOOL_NAME
        if fits and flat not in self._taken:
            return flat
        return with_digest(flat, ascii((namespace, name)))

    def _declare(self, tool: Json, group: Json) -> None:
        kind = string(tool, "type")
        client_searches_tools = kind == TOOL_SEARCH and tool.get("execution") == "client"
        if _is_search(tool):
            self._declare_search(tool)
        elif kind == "namespace":
            for member in children(tool, "tools"):
                self._declare(member, tool)
        elif kind in ("function", "custom") or client_searches_tools:
            identity = present(type=kind, name=tool.get("name"), namespace=get(group, "name", str))
            plain = _plain(self.flat_name(identity), tool, string(group, "description"))
            native = {**plain.native, "responses": identity}
            self.tools[plain.name] = attrs.evolve(plain, native=native)

    def _declare_search(self, tool: Json) -> None:
        limits = tool_limits(child(tool, "filters"))
        self.hosted[SEARCH] = attrs.evolve(limits, location=location_in(tool))
        if tool.get("external_web_access") is False:  # Codex's default: search, but open no page.
            self.hosted[FETCH] = None


def _is_search(tool: Json) -> bool:
    return string(tool, "type").startswith("web_search")


def _plain(name: str, tool: Json, group_description: str) -> Tool:
    description = "\n\n".join(filter(None, (group_description, string(tool, "description"))))
    if tool["type"] == "custom":
        return freeform_tool(name, tool | {"description": description})
    parameters = child(tool, "parameters") or NO_PARAMETERS
    function = present(name=name, description=description or None, parameters=parameters)
    strict = {"chat": {"type": "function", "function": function | {"strict": True}}}
    return Tool(name, description or None, parameters, strict if tool.get("strict") else {})
