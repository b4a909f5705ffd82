"""Recognise, in each server's words, a request that does not fit the model's context window."""

import re

from .._errors import ContextOverflow, GatewayError


def any_wording(*patterns: str) -> str:
    """Join patterns, whatever their case. None is compiled until an upstream refuses something."""
    return f"(?i:{'|'.join(patterns)})"


WORDING = any_wording(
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
    r"larger than the max context size",  # llama-server
    r"max_tokens must be at least 1, got",  # vLLM, of the room that the prompt leaves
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


def sizes(said: str) -> tuple[int | None, int | None]:
    """Return the tokens in the prompt and in the window, where a refusal states them."""
    return _stated(_PROMPT, said), _stated(_WINDOW, said)


def recognised(error: GatewayError, said: str, client_limit: int | None) -> GatewayError:
    """Return the error as an overflow if it is one, and otherwise as it is."""
    blames_the_limit = re.search(rf"at least 1, got {client_limit}\b", said)
    if blames_the_limit or not re.search(WORDING, said):
        return error
    return ContextOverflow(error.message, *sizes(said))


def _stated(patterns: tuple[str, ...], said: str) -> int | None:
    """Return the number that stands for `N` in the first pattern that matches."""
    for pattern in patterns:
        if found := re.search(pattern.replace("N", r"\b(\d[\d,]{0,11})"), said):
            return int(found[1].replace(",", ""))
    return None
