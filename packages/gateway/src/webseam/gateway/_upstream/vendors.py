"""What is known of a vendor by its host: its own search, its regions, and how its keys begin."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

import attrs

from webseam.web import Settings
from webseam.web._providers.catalogue import KEY_VARIABLES
from webseam.web._settings.layers import keys_written, variable

from .._settings import Route

_SEARCH_PROVIDERS = {
    "deepseek": ("deepseek.com",),
    "qwen": ("aliyuncs.com",),
    "glm": ("z.ai", "bigmodel.cn"),
}
# The search of each host whose keys the provider's usual `base_url` does not take.
_REGIONAL_SEARCH = {
    "open.bigmodel.cn": "https://open.bigmodel.cn/api/paas/v4",
    "dashscope-intl.aliyuncs.com": "https://dashscope-intl.aliyuncs.com",
    "dashscope-us.aliyuncs.com": "https://dashscope-us.aliyuncs.com",
    "cn-hongkong.dashscope.aliyuncs.com": "https://cn-hongkong.dashscope.aliyuncs.com",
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


def with_search_regions(settings: Settings, routes: Sequence[Route]) -> Settings:
    """Have a vendor search where its routes use the same key, unless its table says otherwise."""
    environ = dict(settings._environ)
    for vendor in _SEARCH_PROVIDERS:
        key = next(filter(None, map(environ.get, KEY_VARIABLES[vendor])), None)
        if key is None or {"api_key", "base_url"} & set(keys_written(settings, vendor)):
            continue
        regions = {
            _REGIONAL_SEARCH.get(urlsplit(route.base_url).hostname or "")
            for route in routes
            if own_search(route.base_url) == vendor
            and (route.api_key_env is None or environ.get(route.api_key_env) == key)
        }
        if len(regions) == 1 and (region := regions.pop()):
            environ[variable(vendor, "base_url")] = region
    return attrs.evolve(settings, environ=environ)


def other_issuer(key: str, base_url: str) -> str | None:
    """Return the domain of the vendor whose key this plainly is, unless the URL is theirs."""
    for prefixes, domains in _KEY_PREFIXES.items():
        if key.startswith(prefixes) and not _is_at(base_url, domains):
            return domains[0]
    return None


def _is_at(url: str, domains: Iterable[str]) -> bool:
    host = f".{urlsplit(url).hostname}"
    return any(host.endswith(f".{domain}") for domain in domains)
