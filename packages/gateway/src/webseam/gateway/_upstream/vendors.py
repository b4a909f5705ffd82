"""What is known of a vendor by its host: which search is its own, and how its keys begin."""

from collections.abc import Iterable
from urllib.parse import urlsplit

_SEARCH_PROVIDERS = {
    "deepseek": ("deepseek.com",),
    "qwen": ("aliyuncs.com",),
    "glm": ("z.ai", "bigmodel.cn"),
}
_KEY_PREFIXES = {
    ("sk-ant-",): ("anthropic.com",),
    ("sk-proj-", "sk-svcacct-", "sk-admin-"): ("openai.com",),
    ("sk-or-",): ("openrouter.ai",),
    ("sk-sp-",): ("aliyuncs.com",),
    ("AIza",): ("googleapis.com",),
    ("gsk_",): ("groq.com",),
    ("xai-",): ("x.ai",),
    ("pplx-",): ("perplexity.ai",),
    ("csk-",): ("cerebras.ai",),
    ("fw_",): ("fireworks.ai",),
    ("nvapi-",): ("nvidia.com",),
    ("hf_",): ("huggingface.co", "huggingface.cloud"),
}


def own_search(base_url: str) -> str | None:
    """Name the vendor's search provider. By model name, a local Qwen would query Alibaba."""
    return next((name for name, at in _SEARCH_PROVIDERS.items() if _is_at(base_url, at)), None)


def other_issuer(key: str, base_url: str) -> str | None:
    """Return the domain of the vendor whose key this plainly is, unless the URL is theirs."""
    for prefixes, domains in _KEY_PREFIXES.items():
        if key.startswith(prefixes) and not _is_at(base_url, domains):
            return domains[0]
    return None


def _is_at(url: str, domains: Iterable[str]) -> bool:
    host = f".{urlsplit(url).hostname}"
    return any(host.endswith(f".{domain}") for domain in domains)
