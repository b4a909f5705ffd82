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
from ..overflow import any_wording
from . import content, options, roles, tools

Rewrite = Callable[[Conversation], Conversation]
Rewrites = Callable[["Refusal"], Iterable[Rewrite]]

_LEAST_CAP = 600  # A smaller number in a refusal is a status, an index or a lower bound.
_NUMBER = re.compile(r"(?<![\w.-])\d{1,3}(?:,?\d{3}){1,2}(?![\w-])")
_LIMIT = r"max_?(?:completion_?|output_?|new_)?tokens"
_TOO_HIGH = r"too (?:large|high|big)|range|at most|maximum|exceed|less than|between|not be|<=| > "
_BLAMES_OUTPUT = any_wording(_LIMIT, r"output tokens", r"(?:in|for) the (?:completion|output)")
_MOST_IMAGES = any_wording(r"at most (\d{1,4}) image\(s\)")
_KEYWORD = any_wording(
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


class Repair:
    """A row of the table: the rewrites that may help, best first, and the wordings they answer.

    A `lasting` refusal tells of the model, and so is remembered. A `final` one ends the search.
    """

    def __init__(
        self,
        name: str,
        rewrites: Rewrites,
        *wordings: str,
        lasting: bool = True,
        final: bool = False,
    ) -> None:
        self.name = name
        self.rewrites = rewrites
        self.wording = any_wording(*wordings)
        self.lasting = lasting
        self.final = final


@attrs.frozen
class Lesson:
    """A repair, with the one of its rewrites that was taken."""

    repair: Repair
    rewrite: Rewrite


def _always(rewrite: Rewrite) -> Rewrites:
    return lambda _: (rewrite,)


def _room_that_is_left(refusal: Refusal) -> Iterator[Rewrite]:
    """Lower the limit if the prompt fits without all its output, or else drop our pictures."""
    prompt, window = overflow.sizes(refusal.said)
    if prompt and window and prompt < window and re.search(_BLAMES_OUTPUT, refusal.said):
        if "at least" not in refusal.said:  # Or the server stopped counting the prompt.
            yield partial(options.capped, window - prompt)
        yield partial(options.without_limit_from, 0)
    yield content.without_our_images  # The client has not got them, so it cannot compact them.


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


_BAD_REQUEST = r"^4(?:00|22) "
_IMAGES = r"(?:images?|image_url|vision|multi-?modal)"
_NOT_TAKEN = r"(?:not supported|unsupported|not enabled)"
_ALTERNATE = r"roles must alternate"
_ONLY_TWO_ROLES = r"only user and assistant roles are supported"
_UNKNOWN_FIELD = (
    r"unsupported|unrecognized|unknown|not supported|not permitted|extra.(?:input|forb)"
)

TEXT_MODE = Repair(
    "text_mode",
    _always(tools.without_tool_calling),
    r"(?:does not|doesn't) support (?:tools|tool (?:use|call)|function call)",  # Ollama
    r"requires --enable-auto-tool-choice|requires --tool-call-parser",  # vLLM
    r"requires --jinja",  # llama-server
    r"no endpoints found that support tool",  # OpenRouter
    r"(?:tools|tool (?:use|calling)|function calling)`? (?:is|are) not (?:supported|enabled)",
    _ALTERNATE,  # A template with no role for results can say only this.
    _ONLY_TWO_ROLES,
    r"unknown (?:message )?role:? .?tool",
)
PLAIN_NAMES = Repair(
    "tool_names",
    _always(tools.plain_names),
    r"\bname\W{0,4}(?:string too long|string does not match|string should|empty string)",
    r"(?:tool|function) name.{0,200}(?:too long|\b64\b)",
    r"invalid function name|tool_calls\[\d+\]\W{0,4}string too long",
)

REPAIRS = (
    # What is left of the window shrinks with every turn, so it is no cap.
    Repair("room", _room_that_is_left, overflow.WORDING, lasting=False, final=True),
    Repair(
        "limit_name",
        _always(options.limit_under_its_new_name),
        r"use .?max_completion_tokens.? instead",
    ),
    Repair(
        "output_cap",
        _stated_cap,
        rf"{_LIMIT}.{{0,120}}(?:{_TOO_HIGH})",
        rf"(?:{_TOO_HIGH}).{{0,60}}{_LIMIT}",
        r"above maximum value",  # Volcengine
        r"at most \d+ (?:completion|output) tokens",
    ),
    Repair(
        "effort",
        _always(options.without_effort),
        r"does not support (?:thinking|reasoning)",  # Ollama
        rf"(?:{_UNKNOWN_FIELD}) (?:request )?(?:parameter|argument|field).{{0,30}}effort",
        r"\b(?:thinking|output_config): extra inputs",  # Imitators of Anthropic
    ),
    Repair(
        "effort_level",
        _that_effort,
        r"effort",
        r"think(?:ing)? (?:value|level)",
        r"thinking\.type|adaptive",
    ),
    Repair(
        "images",
        _always(content.without_images),
        r"unknown variant .?image|image_url is only supported",  # DeepSeek, OpenAI
        rf"{_IMAGES}(?: inputs?| content| messages?)? (?:is|are) {_NOT_TAKEN}",
        r"not a (?:multi-?modal|vision|vlm)\b",  # vLLM
        rf"(?:not|n't|no endpoints found that) support {_IMAGES}\b(?!/| format| type| url)",
        r"missing data required for image input",  # Ollama
        r"content\.type.{0,40}\['text'\]",  # GLM
        r"only text chunks are supported",
        r"unsupported (?:chat )?content (?:part )?type:? .?image",
    ),
    Repair("image_count", _newest_images, _MOST_IMAGES),  # vLLM
    Repair("image_urls", _always(content.without_image_urls), r"image urls are not"),
    Repair("image_formats", _usual_images, r"invalid image input"),  # Both are Ollama's.
    Repair(
        "files",
        _always(content.without_files),
        r"unknown variant .?(?:file|document)",  # DeepSeek
        r"unsupported (?:chat )?content\S{0,8} ?(?:part )?type|unknown part type",
        r"invalid message format",  # Ollama
    ),
    Repair(
        "half_characters",
        _always(content.whole_characters),
        r"surrogate",
        r"unexpected end of hex escape",
    ),
    Repair(
        "blank_thoughts",
        _always(content.a_thought_with_each_call),
        r"reasoning_content.{0,80}(?:missing|must be|required)|missing .?reasoning_content",
    ),
    Repair(
        "thoughts",
        _always(content.without_thoughts),
        rf"reasoning_content.{{0,80}}(?:{_UNKNOWN_FIELD})",
        rf"(?:{_UNKNOWN_FIELD}).{{0,80}}reasoning_content",
        r"cannot pass both content and thinking",  # gpt-oss
    ),
    Repair(
        "foreign_thoughts",
        _always(content.without_thoughts),
        r"invalid .?signature.? in .?thinking",
        lasting=False,
    ),
    Repair(
        "call_ids",
        _always(content.short_call_ids),
        r"tool call ids? (?:was|should be)",
        r"[._]id\W{0,4}string too long",
    ),
    PLAIN_NAMES,
    Repair("schema_keywords", _named_keywords, _KEYWORD),
    Repair("schema_types", _always(tools.single_types), r"cannot start list"),
    Repair(
        "schema_items",
        _always(tools.arrays_with_items),
        r"items: missing field",
        r"array schema missing items",
    ),
    Repair("single_calls", _always(roles.one_call_a_message), r"single tool.calls?"),
    Repair(
        "late_system",
        _always(roles.one_system_message),
        r"system messages? (?:must|can only|should) (?:be|appear|come)",  # Qwen
        r"unexpected role .?system",
        r"initial optional system message",
    ),
    Repair(
        "last_role",
        _user_speaks_last,
        r"expected last role|not support assistant message prefill",
        r"prefill is incompatible|2 or more assistant messages",  # llama-server
    ),
    Repair(
        "role_order",
        _always(roles.alternating),
        _ALTERNATE,
        r"unexpected role .{1,12} after role",
        r"(?:must start with|first message must \w+ \w+) .{0,4}user|no user query found",
        r"successive user or assistant",
        r"assistant message (?:content )?must (?:have|be non-empty)",
        r"must (?:not be |have non-)empty",
    ),
    TEXT_MODE,
    Repair(
        "system_role",
        _always(roles.no_system_message),
        r"system (?:role|messages?) (?:is |are )?not supported",  # Gemma 1 and 2
        r"developer instruction is not enabled",  # Gemma, through Google
        _ONLY_TWO_ROLES,
        _ALTERNATE,
    ),
    Repair(
        "our_tools",
        _always(tools.without_unasked_tools),
        r"grammar constraints with tools",
        r"logprobs is not supported with tools",
        lasting=False,
        final=True,
    ),
    Repair(
        "stream",
        _always(options.streamed),
        r"\bstream|\bsse\b|流式",  # Whatever it says of streams, it gives no whole reply.
        r"^5[02]4 |upstream_malformed",  # Or it fails to give one in time, or as JSON.
    ),
    # What we added to the request is refused in too many wordings to list. These guesses add up, so
    # the one that loses most comes last.
    Repair("our_choice", _always(tools.without_our_choice), _BAD_REQUEST, lasting=False),
    Repair("our_effort", _always(options.without_our_effort), _BAD_REQUEST, lasting=False),
    Repair("our_images", _always(content.without_our_images), r"^(?:4..|50[012]) ", lasting=False),
)
