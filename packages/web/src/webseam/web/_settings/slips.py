"""Finding the tables and variables that nothing will read, since a misspelt guard is off."""

import re
from collections.abc import Collection, Iterator, Mapping

from .layers import TOP_LEVEL, Settings, nearest, variable

_PREFIX = "WEBSEAM_"
_NOT_SETTINGS = ("WEBSEAM_CONFIG", "WEBSEAM_KEY")  # The manual gives the second to clients.
_VENDOR = "api_key base_url"
_LOCAL = """timeout max_url_length max_redirects max_bytes max_pdf_bytes max_document_bytes
    max_chars redirects allow_private allow_networks allowed_domains blocked_domains respect_robots
    user_agent headers"""

KEYS = {
    TOP_LEVEL: "search_provider fetch_provider allowed_domains blocked_domains store_url",
    "local": _LOCAL,
    "browser": f"{_LOCAL} executable max_pages max_wait max_requests max_total_bytes idle_seconds",
    "read": "render",
    "tools": """search fetch max_results search_timeout search_cache_seconds page_chars links
        fetch_timeout cache_bytes cache_seconds workers convert_timeout convert_memory""",
    "site": "path max_pages max_depth max_seconds concurrency",
    "mcp": "host port token allowed_hosts allowed_origins",
    "gateway": """host port client_key keys allowed_hosts allowed_origins upstream routes
        tool_mode inject fetch read max_rounds max_calls timeout keep_alive""",
    **dict.fromkeys(("brave", "deepseek", "exa", "firecrawl", "jina", "ollama"), _VENDOR),
    **dict.fromkeys(("serper", "tavily"), _VENDOR),
    **dict.fromkeys(("searxng", "tavily-keyless"), "base_url"),
    "glm": f"{_VENDOR} engine",
    "perplexity": f"{_VENDOR} answer",
    "qwen": f"{_VENDOR} surface model",
}
"""The keys of all our tables, whose packages may be absent. A test holds them to their classes."""

_TABLES_THAT_NEVER_WARN = {"tools", "read", "site", "browser", "mcp", "gateway"}


def unused_tables(settings: Settings, providers: Collection[str]) -> Iterator[str]:
    """A warning for each table that is neither ours nor that of one of the `providers`."""
    layers = (settings._file, settings._arguments)
    names = {name.lower() for layer in layers for name in layer if isinstance(layer[name], Mapping)}
    for name in sorted(names - _TABLES_THAT_NEVER_WARN - set(providers)):
        yield f"The settings table [{name}] belongs to no installed plugin and is ignored."


def unknown_variables(
    settings: Settings, of_plugins: Collection[str], broken_plugins: Collection[str]
) -> Iterator[str]:
    """A warning for each `WEBSEAM_` variable that is no setting, and that no setting names."""
    ours = (variable(table, key) for table, keys in KEYS.items() for key in keys.split())
    known = {*ours, *of_plugins, *_NOT_SETTINGS}
    unknowable = tuple(f"{variable(name, '')}_" for name in broken_plugins)
    for name in sorted(settings._environ.keys() - known):
        is_suspect = name.upper().startswith(_PREFIX) and not name.startswith(unknowable)
        if is_suspect and not _is_named_in(settings, name):
            # Without the prefix, which would make any two names look alike.
            endings = [each.removeprefix(_PREFIX) for each in known]
            close = nearest(name.upper().removeprefix(_PREFIX), endings)
            advice = f"Did you mean {_PREFIX}{close}?" if close else "Correct or unset it."
            yield f"The variable {name} is no setting of webseam and is ignored. {advice}"


def _is_named_in(settings: Settings, name: str) -> bool:
    """Tell whether a setting reads the variable, as `api_key_env` and `${NAME}` in a header do."""
    values = [value for key, value in settings._environ.items() if key.startswith(_PREFIX)]
    return name in re.findall(r"\w+", repr([settings._file, settings._arguments, values]))
