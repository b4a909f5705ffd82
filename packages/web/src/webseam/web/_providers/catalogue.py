"""What is known of our own providers without importing them, or having them installed.

A plugin of ours has one name, which is that of its entry point, its extra and its main provider.
"""

from typing import Literal

from .._settings.layers import Settings, keys_written, where_written

Kind = Literal["search", "fetch"]

KEY_VARIABLES = {
    "bocha": ("BOCHA_API_KEY",),
    "brave": ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "exa": ("EXA_API_KEY",),
    "glm": ("ZAI_API_KEY", "ZHIPUAI_API_KEY", "ZHIPU_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
    "perplexity": ("PERPLEXITY_API_KEY",),
    "qwen": ("DASHSCOPE_API_KEY",),
    "searxng": (),
    "serper": ("SERPER_API_KEY",),
    "tavily": ("TAVILY_API_KEY",),
}
"""The search vendors, each with its usual variables. They are chosen unasked once set up."""

IDS: dict[Kind, tuple[str, ...]] = {
    "search": (*KEY_VARIABLES, "tavily-keyless", "site"),
    "fetch": ("local", "browser", "jina", "firecrawl", "exa", "ollama", "tavily"),
}
ALL_IDS = {*IDS["search"], *IDS["fetch"]}
ROUTE_HOSTS = {
    "github": ("github.com", "www.github.com"),
    "stackexchange": (
        *("stackoverflow.com", "superuser.com", "serverfault.com", "askubuntu.com"),
        *("*.stackoverflow.com", "*.superuser.com", "*.serverfault.com", "*.askubuntu.com"),
        *("stackapps.com", "mathoverflow.net", "*.stackapps.com", "*.mathoverflow.net"),
        "*.stackexchange.com",
    ),
}
READY_WITH_NOTHING = ("tavily-keyless", "local")
_MODEL_VENDORS = ("deepseek", "glm", "ollama", "qwen")


def plugin_of(name: str) -> str:
    """The plugin that has the provider with this id."""
    return name.removesuffix("-keyless")


def is_our_plugin(name: str, module: str) -> bool:
    """Tell our entry points from those of a stranger, who may share the namespace."""
    if module == f"webseam.routes._{name}":
        return name in ROUTE_HOSTS
    modules = (f"webseam.search.{name}", f"webseam.fetch.{name}", f"webseam.{name}")
    return module in modules and name in ALL_IDS


def has_settings(settings: Settings, name: str) -> bool:
    """Tell whether the user wrote anything in the table of this provider, or of its plugin."""
    return any(keys_written(settings, table) for table in (name, plugin_of(name)))


def where_set_up(settings: Settings, kind: Kind, name: str) -> str | None:
    """The table or variable by which the user began to set a provider up, if there is one."""
    return where_written(settings, name, KEY_VARIABLES.get(name, ()) if kind == "search" else ())


def has_only_a_model_key(settings: Settings, name: str) -> bool:
    """Tell whether a provider's key may be there for the vendor's models, and not for search."""
    return name in _MODEL_VENDORS and "api_key" not in keys_written(settings, name)
