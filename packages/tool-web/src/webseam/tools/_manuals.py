"""The tools as they are described to a model that can reach indexed sites."""

import re

import attrs

from webseam.web._providers.aiming import Reach

from ._definitions import Tool

_MAX_NAMED = 30
_MAX_ADDRESS_CHARS = 100
_WEB_ADDRESS = re.compile(r"https?://(?:[^/]*@)?(?P<shown>[^?#]*)")


def with_manuals(search: Tool, reach: Reach) -> Tool:
    """The tool, with the manuals that it reaches, and no promise of the web if it has no vendor."""
    manuals = _listing(reach)
    if reach.has_no_vendor:
        description = (
            f"Search a local index of these manuals, and not the web: {manuals or 'none so far'}. "
            "Returns their best sections, with URLs and excerpts."
        )
        guidance = (
            "Use web_search to look things up in the indexed manuals, by question or by name."
        )
    elif manuals:
        description = f"{search.description} To search an indexed manual, give its name as site: "
        description += f"{manuals}."
        guidance = f"{search.guidance} Prefer an indexed manual for what it covers."
    else:
        return search
    site = {"type": "string", "description": "Only this manual's name, domain or address prefix."}
    properties = {**search.properties, "site": site}
    return attrs.evolve(search, description=description, guidance=guidance, properties=properties)


def with_files(fetch: Tool, reach: Reach) -> Tool:
    """The tool, with a word on `file:` if a folder is offered."""
    if all(map(_WEB_ADDRESS.match, reach.urls.values())):
        return fetch
    url = fetch.properties["url"]
    description = f"{url['description']} The file: address of a search result works too."
    properties = {**fetch.properties, "url": {**url, "description": description}}
    return attrs.evolve(fetch, properties=properties)


def _listing(reach: Reach) -> str:
    entries = [_entry(name, url) for name, url in reach.urls.items()]
    more = f" and {len(entries) - _MAX_NAMED} more" if len(entries) > _MAX_NAMED else ""
    return ", ".join(entries[:_MAX_NAMED]) + more


def _entry(name: str, url: str) -> str:
    """A name, with its address if that says more. A folder's path is not the model's to know."""
    address = _WEB_ADDRESS.match(url)
    shown = address["shown"].rstrip("/")[:_MAX_ADDRESS_CHARS] if address else name
    return name if shown == name else f"{name} ({shown})"
