"""Finding the tables and variables that nothing will read, since a misspelt guard is off."""

import re
from collections.abc import Iterator, Mapping

from .._settings.layers import TOP_LEVEL, Settings, keys_written, variable
from .._settings.tables import nearest
from .catalogue import ALL_IDS
from .plugins import Plugins

_PREFIX = "WEBSEAM_"
_NOT_SETTINGS = ("WEBSEAM_CONFIG", "WEBSEAM_KEY")  # The manual gives the second to clients.

KEYS = {
    TOP_LEVEL: "search_provider fetch_provider allowed_domains blocked_domains store_url",
    "read": "render routes ocr_languages",
    "github": "token",
    "tools": """search fetch max_results search_timeout sites search_cache_seconds page_chars links
        fetch_timeout cache_bytes cache_seconds workers convert_timeout convert_memory""",
    "semantic": "enabled embedder reranker path timeout",
    "mcp": "host port token allowed_hosts allowed_origins",
    "gateway": """host port client_key keys allowed_hosts allowed_origins upstream routes
        tool_mode inject fetch read max_rounds max_calls timeout keep_alive""",
}
"""The tables that are no provider's. Their classes lie above this package, and may be absent or
slow to import, so a test holds these keys to them."""


def unused_tables(plugins: Plugins) -> Iterator[str]:
    """A warning for each table that is neither ours nor that of an installed provider."""
    layers = (plugins.settings._file, plugins.settings._arguments)
    names = {name.lower() for layer in layers for name in layer if isinstance(layer[name], Mapping)}
    for name in sorted(names - {*KEYS, "site", "browser", *plugins.ids()}):
        yield f"The settings table [{name}] belongs to no installed plugin and is ignored."


def unknown_variables(plugins: Plugins) -> Iterator[str]:
    """A warning for each `WEBSEAM_` variable that is no setting, and that no setting names."""
    settings, installed = plugins.settings, plugins.ids()
    in_use = {name for name in installed if name not in ALL_IDS or keys_written(settings, name)}
    ours = (variable(table, key) for table, keys in KEYS.items() for key in keys.split())
    known = {*ours, *_NOT_SETTINGS, *plugins.variables(in_use)}
    absent = (*(ALL_IDS - installed), *plugins.broken)
    unknowable = tuple(f"{variable(name, '')}_" for name in absent)
    for name in sorted(settings._environ.keys() - known):
        is_suspect = name.upper().startswith(_PREFIX) and not name.startswith(unknowable)
        if is_suspect and not _is_named_in(settings, name):
            advice = _advice(name, {*known, *plugins.variables(installed)})
            yield f"The variable {name} is no setting of webseam and is ignored. {advice}"


def _advice(slip: str, known: set[str]) -> str:
    # Without the prefix, which would make any two names look alike.
    endings = [name.removeprefix(_PREFIX) for name in known if name.startswith(_PREFIX)]
    close = nearest(slip.upper().removeprefix(_PREFIX), endings)
    return f"Did you mean {_PREFIX}{close}?" if close else "Correct or unset it."


def _is_named_in(settings: Settings, name: str) -> bool:
    """Tell whether a setting reads the variable, as `api_key_env` and `${NAME}` in a header do."""
    values = [value for key, value in settings._environ.items() if key.startswith(_PREFIX)]
    return name in re.findall(r"\w+", repr([settings._file, settings._arguments, values]))
