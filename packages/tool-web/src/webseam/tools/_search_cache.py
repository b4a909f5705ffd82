"""Keeping searches in the service's store, so that a repeated one costs no second query."""

import time
from collections.abc import Mapping
from typing import Any

import attrs
import cattrs

from webseam.web import WebError, WebSearchResult, WebService
from webseam.web._providers.aiming import INDEX
from webseam.web._runtime import metrics
from webseam.web._settings.digest import digest_of

_KEY_PREFIX = "search:2:"  # The number is the version of what is stored: a `_Kept`.
_converter = cattrs.Converter(detailed_validation=False)


@attrs.frozen
class _Kept:
    found: WebSearchResult
    asked_at: float


async def cached_search(
    web: WebService, query: str, options: Mapping[str, Any], seconds: float
) -> tuple[WebSearchResult, float]:
    """A search's result, and its age in seconds. It is kept for `seconds`."""
    if not seconds:
        return await web.search(query, **options), 0
    # The key holds every rule and setting, so a result goes only to a caller who could have had it.
    try:
        key = _KEY_PREFIX + digest_of([web.scope("search", options["provider"]), query, options])
    except WebError:  # No provider is usable, but a search of an index needs none.
        return await web.search(query, **options), 0
    try:
        kept = _converter.structure(await web.store.get(key), _Kept)
    except (KeyError, TypeError, ValueError):  # Nothing is kept, or something of another shape.
        kept = None
    metrics.CACHE_LOOKUPS.add("search", "hit" if kept else "miss")
    if kept:
        return kept.found, time.time() - kept.asked_at
    found = await web.search(query, **options)
    # An empty result is often a passing fault, and the key does not tell one index from another.
    if (found.sources or found.content) and found.provider != INDEX:
        await web.store.put(key, _converter.unstructure(_Kept(found, time.time())), seconds)
    return found, 0
