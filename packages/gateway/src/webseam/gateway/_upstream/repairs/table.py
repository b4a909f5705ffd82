"""The table of refusals and their repairs.

A refusal is known by its words, since its status misleads: llama-server answers some bad requests
with 500, and OpenRouter one with 404. The rows are tried in order, and the first rewrite that
changes the request is taken. So rows may share a wording, the mildest first.

A lasting repair serves every client of the model, so its wording must tell of what the model cannot
take, and never of one client's mistake.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import attrs

from ..._conversation.values import Conversation
from .. import overflow
from ..overflow import any_of
from . import content, options, roles, tools

Rewrite = Callable[[Conversation], Conversation]

_LEAST_CAP = 600  # A smaller number in a refusal is a status, an index or a lower bound.
_NUMBER = re.compile(r"(?<![\w.-])\d{1,3}(?:,?\d{3}){1,2}(?![\w-])")
_LIMIT = r"max_?(?:completion_?|output_?|new_)?tokens"
_TOO_HIGH = r"too (?:large|high|big)|range|at most|maximum|exceed|less than|between|not be|<=| > "
_BLAMES_OUTPUT = any_of(_LIMIT, r"output tokens", r"(?:in|for) the (?:completion|output)")
_MOST_IMAGES = any_of(r"at most (\d{1,4}) image\(s\)")
_KEYWORD = any_of(
    r'Unknown name \\?"([\w$-]{1,64})\\?" at [^\s]{1,500} Cannot find field',  # Gemini
    r"'([\w$-]{1,64})' is not permitted",  # OpenAI
)


@attrs.frozen
class Refusal:
    """An upstream's refusal of one request."""

    said: str
    """The upstream's status, and then all the words of its error."""
    conversation: Conversation
    """The request that was refused."""


@attrs.frozen(eq=False)
class Repair:
    """A row of the table: the wording of a refusal, and the rewrites that answer it."""

    name: str
    wording: str
    rewrites: Callable[[Refusal], Iterable[Rewrite]]
    """The rewrites that may help, the best first."""
    lasting: bool = attrs.field(default=True, kw_only=True)
    """Whether the refusal tells of the model, and so is remembered, or only of this request."""
    final: bool = attrs.field(default=False, kw_only=True)
    """Whether its wording rules out all later rows."""


@attrs.frozen
class Lesson:
    """A repair, with the one of its rewrites that was taken."""

    repair: Repair
    rewrite: Rewrite


def _always(rewrite: Rewrite) -> Callable[[Refusal], Iterable[Rewrite]]:
    return lambda _: (rewrite,)


def _room_that_is_left(refusal: Refusal) -> Iterator[Rewrite]:
    """Lower the limit where the prompt fits the window, but not with all its output."""
    prompt, window = overflow.sizes(refusal.said)
    if prompt and window and prompt < window and re.search(_BLAMES_OUTPUT, refusal.said):
        if "at least" not in refusal.said:  # Or the server stopped counting the prompt.
            yield partial(options.capped, window - prompt)
        yield partial(options.without_limit_from, 0)


def _stated_cap(refusal: Refusal) -> Iterator[Rewrite]:
    """Try the numbers in a refusal as caps. The cap is the largest that is below the limit."""
    numbers = {int(number.replace(",", "")) for number in _NUMBER.findall(refusal.said)}
    for number in sorted(numbers, reverse=True):
        if number >= _LEAST_CAP:
            yield partial(options.capped, number)
    if (limit := options.limit_of(refusal.conversation) or 0) >= _LEAST_CAP:
        yield partial(options.without_limit_from, limit)


def _named_keywords(refusal: Refusal) -> Iterator[Rewrite]:
    keywords = {found[1] or found[2] for found in re.finditer(_KEYWORD, refusal.said)}
    yield partial(tools.without_keywords, keywords)


def _that_effort(refusal: Refusal) -> Iterator[Rewrite]:
    yield partial(options.without_effort_of, options.effort_of(refusal.conversation))


def _newest_images(refusal: Refusal) -> Iterator[Rewrite]:
    for most in re.findall(_MOST_IMAGES, refusal.said):
        yield partial(content.newest_images, int(most)) if int(most) else content.without_images


def _usual_images(_: Refusal) -> Iterator[Rewrite]:
    yield partial(content.only_images_in, "png|jpe?g|webp")
    yield partial(content.only_images_in, "png|jpe?g")


def _user_speaks_last(refusal: Refusal) -> Iterator[Rewrite]:
    """Add the user's word. A server that refuses two last messages still continues one."""
    yield partial(roles.user_speaks_last, 2 if "2 or more" in refusal.said else 1)


_BAD_REQUEST = any_of(r"^4(?:00|22) ")
_IMAGES = r"(?:images?|image_url|vision|multi-?modal)"
_NOT_TAKEN = r"(?:not supported|unsupported|not enabled)"
_ALTERNATE = r"roles must alternate"
_ONLY_TWO_ROLES = r"only user and assistant roles are supported"
_UNKNOWN_FIELD = (
    r"unsupported|unrecognized|unknown|not supported|not permitted|extra.(?:input|forb)"
)

TEXT_MODE = Repair(
    "text_mode",
    any_of(
        r"(?:does not|doesn't) support (?:tools|tool (?:use|call)|function call)",  # Ollama
        r"requires --enable-auto-tool-choice|requires --tool-call-parser",  # vLLM
        r"requires --jinja",  # llama-server
        r"no endpoints found that support tool",  # OpenRouter
        r"(?:tools|tool (?:use|calling)|function calling)`? (?:is|are) not (?:supported|enabled)",
        _ALTERNATE,  # A template with no role for results can say only this.
        _ONLY_TWO_ROLES,
        r"unknown (?:message )?role:? .?tool",
    ),
    _always(tools.without_tool_calling),
)
PLAIN_NAMES = Repair(
    "tool_names",
    any_of(
        r"\bname\W{0,4}(?:string too long|string does not match|string should|empty string)",
        r"(?:tool|function) name.{0,200}(?:too long|\b64\b)",
        r"invalid function name|tool_calls\[\d+\]\W{0,4}string too long",
    ),
    _always(tools.plain_names),
)

REPAIRS = (
    # What is left of the window shrinks with every turn, so it is no cap.
    Repair("room", overflow.WORDING, _room_that_is_left, lasting=False, final=True),
    Repair(
        "limit_name",
        any_of(r"use .?max_completion_tokens.? instead"),
        _always(options.limit_under_its_new_name),
    ),
    Repair(
        "output_cap",
        any_of(
            rf"{_LIMIT}.{{0,120}}(?:{_TOO_HIGH})",
            rf"(?:{_TOO_HIGH}).{{0,60}}{_LIMIT}",
            r"above maximum value",  # Volcengine
            r"at most \d+ (?:completion|output) tokens",
        ),
        _stated_cap,
    ),
    Repair(
        "effort",
        any_of(
            r"does not support (?:thinking|reasoning)",  # Ollama
            rf"(?:{_UNKNOWN_FIELD}) (?:request )?(?:parameter|argument|field).{{0,30}}effort",
            r"\b(?:thinking|output_config): extra inputs",  # Imitators of Anthropic
        ),
        _always(options.without_effort),
    ),
    Repair(
        "effort_level",
        any_of(r"effort", r"think(?:ing)? (?:value|level)", r"thinking\.type|adaptive"),
        _that_effort,
    ),
    Repair(
        "images",
        any_of(
            r"unknown variant .?image|image_url is only supported",  # DeepSeek, OpenAI
            rf"{_IMAGES}(?: inputs?| content| messages?)? (?:is|are) {_NOT_TAKEN}",
            r"not a (?:multi-?modal|vision|vlm)\b",  # vLLM
            rf"(?:not|n't|no endpoints found that) support {_IMAGES}\b(?!/| format| type| url)",
            r"missing data required for image input",  # Ollama
            r"content\.type.{0,40}\['text'\]",  # GLM
            r"only text chunks are supported",
            r"unsupported (?:chat )?content (?:part )?type:? .?image",
        ),
        _always(content.without_images),
    ),
    Repair("image_count", _MOST_IMAGES, _newest_images),  # vLLM
    Repair("image_urls", any_of(r"image urls are not"), _always(content.without_image_urls)),
    Repair("image_formats", any_of(r"invalid image input"), _usual_images),  # Both are Ollama's.
    Repair(
        "files",
        any_of(
            r"unknown variant .?(?:file|document)",  # DeepSeek
            r"unsupported (?:chat )?content\S{0,8} ?(?:part )?type|unknown part type",
            r"invalid message format",  # Ollama
        ),
        _always(content.without_files),
    ),
    Repair(
        "half_characters",
        any_of(r"surrogate", r"unexpected end of hex escape"),
        _always(content.whole_characters),
    ),
    Repair(
        "blank_thoughts",
        any_of(r"reasoning_content.{0,80}(?:missing|must be|required)|missing .?reasoning_content"),
        _always(content.a_thought_with_each_call),
    ),
    Repair(
        "thoughts",
        any_of(
            rf"reasoning_content.{{0,80}}(?:{_UNKNOWN_FIELD})",
            rf"(?:{_UNKNOWN_FIELD}).{{0,80}}reasoning_content",
            r"cannot pass both content and thinking",  # gpt-oss
        ),
        _always(content.without_thoughts),
    ),
    Repair(
        "foreign_thoughts",
        any_of(r"invalid .?signature.? in .?thinking"),
        _always(content.without_thoughts),
        lasting=False,
    ),
    Repair(
        "call_ids",
        any_of(r"tool call ids? (?:was|should be)", r"[._]id\W{0,4}string too long"),
        _always(content.short_call_ids),
    ),
    PLAIN_NAMES,
    Repair("schema_keywords", _KEYWORD, _named_keywords),
    Repair("schema_types", any_of(r"cannot start list"), _always(tools.single_types)),
    Repair(
        "schema_items",
        any_of(r"items: missing field", r"array schema missing items"),
        _always(tools.arrays_with_items),
    ),
    Repair("single_calls", any_of(r"single tool.calls?"), _always(roles.one_call_a_message)),
    Repair(
        "late_system",
        any_of(
            r"system messages? (?:must|can only|should) (?:be|appear|come)",  # Qwen
            r"unexpected role .?system",
            r"initial optional system message",
        ),
        _always(roles.one_system_message),
    ),
    Repair(
        "last_role",
        any_of(
            r"expected last role|not support assistant message prefill",
            r"prefill is incompatible|2 or more assistant messages",  # llama-server
        ),
        _user_speaks_last,
    ),
    Repair(
        "role_order",
        any_of(
            _ALTERNATE,
            r"unexpected role .{1,12} after role",
            r"(?:must start with|first message must \w+ \w+) .{0,4}user|no user query found",
            r"successive user or assistant",
            r"assistant message (?:content )?must (?:have|be non-empty)",
            r"must (?:not be |have non-)empty",
        ),
        _always(roles.alternating),
    ),
    TEXT_MODE,
    Repair(
        "system_role",
        any_of(
            r"system (?:role|messages?) (?:is |are )?not supported",  # Gemma 1 and 2
            r"developer instruction is not enabled",  # Gemma, through Google
            _ONLY_TWO_ROLES,
            _ALTERNATE,
        ),
        _always(roles.no_system_message),
    ),
    Repair(
        "our_tools",
        any_of(r"grammar constraints with tools", r"logprobs is not supported with tools"),
        _always(tools.without_unasked_tools),
        lasting=False,
        final=True,
    ),
    Repair(
        "stream",
        any_of(
            r"\bstream|\bsse\b|流式",  # Whatever it says of streams, it gives no whole reply.
            r"^5[02]4 |upstream_malformed",  # Or it fails to give one in time, or as JSON.
        ),
        _always(options.streamed),
    ),
    # What we added to the request is refused in too many wordings to list.
    Repair("our_choice", _BAD_REQUEST, _always(tools.without_our_choice), lasting=False),
    Repair("our_effort", _BAD_REQUEST, _always(options.without_our_effort), lasting=False),
)
