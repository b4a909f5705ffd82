"""Recognise, in each server's words, a request that does not fit the model's context window."""

import re

from .._errors import ContextOverflow, GatewayError

WORDINGS = (
    r"maximum (?:context|prompt) length",  # OpenAI, vLLM, OpenRouter, Mistral, xAI
    r"exceed\w* .{0,30}context(?! cancel| deadline)",  # llama-server, OpenAI; not Go's timeouts
    r"context.(?:length|window|size)(?:.has.been)?.exceeded",
    r"(?:greater|longer) than the (?:model's )?(?:context|maximum model) length",  # LM Studio
    r"(?:prompt|input) (?:is )?too long",  # Anthropic, Bedrock
    r"prompt exceeds max length",  # GLM
    r"range of input length",  # Alibaba
    r"input token count.{0,20} exceeds",  # Gemini
    r"exceeded model token limit",  # Kimi
    r"`inputs` tokens \+ `max_new_tokens` must be",  # TGI, Together
    r"prompt token count of \d+ exceeds",  # GitHub Copilot
)

_WINDOW = (
    r"maximum (?:context|prompt) length (?:is|of) N",
    r"context (?:size|length) \(N",
    r"> N maximum",
    r"context limit: \d+ \+ \d+ > N",
    r"input length should be \[1, ?N",
    r"tokens allowed \(N",
    r"(?:token limit:|must be <=|exceeds the limit of) N",
)
_PROMPT = (
    r"N input tokens",
    r"N (?:tokens )?(?:in|from) (?:the|your) (?:input )?(?:messages|prompt)",
    r"N of text input",
    r"(?:request|input|token count) \(N",
    r"(?:too long:|context limit:|resulted in|contains|requested:|Given:|count of) N",
)


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_OVERFLOW = any_of(*WORDINGS)


def sizes(said: str) -> tuple[int | None, int | None]:
    """Return the tokens in the prompt and in the window, where a refusal states them."""
    return _stated(_PROMPT, said), _stated(_WINDOW, said)


def recognised(error: GatewayError, said: str) -> GatewayError:
    """Return the error as an overflow if it is one, and otherwise as it is."""
    return ContextOverflow(error.message, *sizes(said)) if _OVERFLOW.search(said) else error


def _stated(patterns: tuple[str, ...], said: str) -> int | None:
    """`N` in a pattern stands for the number."""
    for pattern in patterns:
        if found := re.search(pattern.replace("N", r"\b(\d[\d,]{0,11})"), said):
            return int(found[1].replace(",", ""))
    return None
