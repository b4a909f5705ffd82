"""What the client protocols share in declaring tools."""

from collections.abc import Collection, Sequence

import attrs

from webseam.web import DomainRules

from .._conversation.values import (
    FETCH,
    SEARCH,
    Conversation,
    Tool,
    ToolChoice,
    ToolLimits,
    UserLocation,
)
from .._json import Json, Malformed, child, get, readable, string, strings, try_object

NO_PARAMETERS = {"type": "object", "properties": {}}

_CHARACTERS_PER_TOKEN = 4
_MAX_LOCATION_CHARACTERS = 100
_TEXT_INPUT = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The whole input, as plain text."}},
    "required": ["input"],
}


def freeform_tool(name: str, declared: Json) -> Tool:
    """Present a tool that takes plain text as a function of one string."""
    description = string(declared, "description")
    form = child(declared, "format")
    if grammar := string(child(form, "grammar") or form, "definition"):
        description += f"\n\nThe argument `input` must follow this grammar:\n{grammar}"
    return Tool(name, description.strip() or None, _TEXT_INPUT, freeform=True)


def freeform_arguments(text: str) -> str:
    return readable({"input": text})


def freeform_input(arguments: str) -> str:
    """Return the plain text, even if the model renamed the argument or wrote the text bare."""
    values = try_object(arguments) or {}
    text = values.get("input", next(iter(values.values())) if len(values) == 1 else None)
    return text if isinstance(text, str) else arguments


def arguments_text(call: Json) -> str:
    """Some clients replay a call's arguments parsed, and not as the text that they got."""
    arguments = call.get("arguments") or {}
    return arguments if isinstance(arguments, str) else readable(arguments)


def simple_choice(mode: object) -> ToolChoice:
    match mode:
        case "auto" | "none" | "required":
            return ToolChoice(mode)
    raise Malformed("`tool_choice` must be auto, none, required, or name a tool")


def restricted(conversation: Conversation, allowed: Collection[str]) -> Conversation:
    """Apply a `tool_choice` of type `allowed_tools`."""
    tools: Sequence[Tool] = [tool for tool in conversation.tools if tool.name in allowed]
    refused = {name: None for name in (SEARCH, FETCH) if name not in allowed}
    return attrs.evolve(conversation, tools=tuple(tools), hosted={**conversation.hosted, **refused})


def tool_limits(options: Json) -> ToolLimits:
    try:
        rules = DomainRules(
            strings(options, "allowed_domains"), strings(options, "blocked_domains")
        )
    except ValueError as error:
        raise Malformed(f"in a domain list, {error}") from None
    tokens = get(options, "max_content_tokens", int)
    return ToolLimits(
        max_uses=get(options, "max_uses", int),
        allowed_domains=rules.allowed,
        blocked_domains=rules.blocked,
        max_characters=None if tokens is None else max(tokens, 1) * _CHARACTERS_PER_TOKEN,
        location=location_in(options),
    )


def location_in(options: Json) -> UserLocation | None:
    """Read a search tool's `user_location`, which Chat Completions nests once more."""
    location = child(options, "user_location")
    location = child(location, "approximate") or location
    fields = {
        name: text
        for name in ("city", "region", "country", "timezone")
        if (text := string(location, name).strip()[:_MAX_LOCATION_CHARACTERS])
    }
    if not fields:
        return None
    country = fields.get("country", "").upper()
    is_code = len(country) == 2 and country.isascii() and country.isalpha()
    return UserLocation(description=readable(fields), country=country if is_code else None)
