"""Read the declarations of tools, and the choice among them, where protocols agree."""

from collections.abc import Callable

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
from .._json import Json, Malformed, child, children, get, readable, string, strings, try_object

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


def freeform_input(arguments: str) -> str:
    """Return the plain text, even if the model renamed the argument or wrote the text bare."""
    values = try_object(arguments) or {}
    text = values.get("input", next(iter(values.values())) if len(values) == 1 else None)
    return text if isinstance(text, str) else arguments


def arguments_text(call: Json) -> str:
    """Return a replayed call's arguments as JSON text. Some clients send them parsed."""
    if "input" in call and "arguments" not in call:  # That of a freeform tool.
        return readable({"input": string(call, "input")})
    arguments = call.get("arguments") or {}
    return arguments if isinstance(arguments, str) else readable(arguments)


def simple_choice(mode: object) -> ToolChoice:
    match mode:
        case "auto" | "none" | "required":
            return ToolChoice(mode)
    raise Malformed("`tool_choice` must be auto, none, required, or name a tool")


def with_openai_choice(
    conversation: Conversation, choice: object, name_of: Callable[[Json], str]
) -> Conversation:
    """Apply a `tool_choice`. The two OpenAI protocols differ in how they name a tool."""
    if choice is None:
        return conversation
    if not isinstance(choice, dict):
        return attrs.evolve(conversation, choice=simple_choice(choice))
    if choice.get("type") != "allowed_tools":
        return attrs.evolve(conversation, choice=ToolChoice("required", name_of(choice)))
    allowed = child(choice, "allowed_tools") or choice  # Chat Completions nests it once more.
    names = {name_of(tool) for tool in children(allowed, "tools")}
    refused = {name: None for name in (SEARCH, FETCH) if name not in names}
    return attrs.evolve(
        conversation,
        tools=tuple(tool for tool in conversation.tools if tool.name in names),
        hosted={**conversation.hosted, **refused},
        choice=simple_choice(allowed.get("mode")),
    )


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
