"""Keeping searches in the service's store, so that a repeated one costs no second query."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import cattrs

from webseam.web import WebSearchResult, WebService
from webseam.web._runtime import metrics

_KEY_PREFIX = "search:1:"  # The number is the version of what is stored.
_converter = cattrs.Converter(detailed_validation=False)


async def cached_search(
    web: WebService, query: str, options: Mapping[str, Any], seconds: float
) -> WebSearchResult:
    if not seconds:
        return await web.search(query, **options)
    # The key holds every rule and setting, so a result goes only to a caller who could have had it.
    ask = [web.scope("search", options["provider"]), query, options]
    digest = hashlib.sha256(json.dumps(ask, sort_keys=True, default=str).encode()).hexdigest()
    key = _KEY_PREFIX + digest

    found = _restored(await web.store.get(key))
    metrics.count_cache("search", hit=found is not None)
    if found is None:
        found = await web.search(query, **options)
        if found.sources or found.content:  # An empty result is often a passing fault.
            await web.store.put(key, _converter.unstructure(found), seconds)
    return found


def _restored(stored: object) -> WebSearchResult | None:
    if isinstance(stored, dict) and "sources" in stored:
        with suppress(KeyError, TypeError, ValueError):
            return _converter.structure(stored, WebSearchResult)
    return None
