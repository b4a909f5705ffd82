"""Our own providers, by the package that holds them."""

from .._runtime.install import install_hint
from .plugins import Kind

_SEARCH_VENDORS = "brave deepseek exa glm ollama perplexity qwen searxng serper tavily"

FOLDERS: dict[Kind, dict[str, str]] = {
    "search": {
        **{name: f"search-{name}" for name in _SEARCH_VENDORS.split()},
        "tavily-keyless": "search-tavily",
        "site": "site",
    },
    "fetch": {
        **{name: f"fetch-{name}" for name in ("local", "browser", "jina", "firecrawl")},
        **{name: f"search-{name}" for name in ("exa", "ollama", "tavily")},
    },
}


def how_to_install(kind: Kind, name: str) -> str:
    return install_hint(name.removesuffix("-keyless"))
