"""Read a Messages client's use of Anthropic's own search and fetch, for which ours stand in."""

from collections.abc import Callable

import attrs

from ..._conversation.question import question
from ..._conversation.values import FETCH, SEARCH, Conversation, ToolChoice, ToolLimits, UrlSources
from ..._json import Json, Malformed, child, children, get, need, string, without
from ..tools import tool_limits

_TYPES = {"web_search_": SEARCH, "web_fetch_": FETCH}
_ALL = {"type": "all"}
_SEARCH_ORDER = "Perform a web search for the query: "


def our_name(tool: Json) -> str | None:
    """Return the name of our tool that stands in for a declared one, if any does."""
    kind = string(tool, "type")
    return next((name for start, name in _TYPES.items() if kind.startswith(start)), None)


def hosted_limits(tool: Json, all_tools: list[Json]) -> ToolLimits:
    return attrs.evolve(
        tool_limits(tool),
        url_sources=_url_sources(child(tool, "url_sources"), all_tools),
        use_cache=get(tool, "use_cache", bool) is not False,
    )


def _url_sources(sources: Json, tools: list[Json]) -> UrlSources | None:
    """Read a fetch tool's `url_sources`, where a source that is left out counts in full."""
    if not sources:
        return None
    if without(sources, "user_input", "client_tool_results", "server_tool_results"):
        raise Malformed("`url_sources` takes user_input, client_tool_results, server_tool_results")
    user_input = child(sources, "user_input") or _ALL
    if user_input.get("type") not in ("all", "none"):
        raise Malformed("in `url_sources`, the type of `user_input` must be all or none")
    declared = {string(tool, "name") for tool in tools}
    return UrlSources(
        user_input=user_input["type"] == "all",
        client_tool=_tool_filter(child(sources, "client_tool_results") or _ALL, declared),
        our_tool=_tool_filter(child(sources, "server_tool_results") or _ALL, declared),
    )


def _tool_filter(rule: Json, declared: set[str]) -> Callable[[str], bool]:
    named = {need(tool, "name", str) for tool in children(rule, "tools")}
    if not named <= declared:
        raise Malformed("`url_sources` names a tool that is not among the tools")
    match kind := rule.get("type"):
        case "all" | "none":
            return lambda _: kind == "all"
        case "only" | "except":
            return lambda name: (name in named) == (kind == "only")
    raise Malformed("in `url_sources`, a type must be all, none, only or except")


def with_ordered_search(conversation: Conversation) -> Conversation:
    """Force the search in a request of Claude Code's WebSearch, which does not always do so."""
    limits = conversation.hosted.get(SEARCH)
    is_first_turn = all(message.role in ("system", "user") for message in conversation.messages)
    if not limits or not is_first_turn or conversation.tools or conversation.forbids_calls:
        return conversation
    _, order, query = question(conversation.messages).partition(_SEARCH_ORDER)
    if not order:
        return conversation
    hosted = {**conversation.hosted, SEARCH: attrs.evolve(limits, query=query)}
    return attrs.evolve(conversation, hosted=hosted, choice=ToolChoice("required", SEARCH))
