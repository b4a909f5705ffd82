"""Search and scrape of Firecrawl's API, version 2. No reply holds a null, which fails some apps."""

import asyncio
import time

import attrs

from webseam.read import WebPage
from webseam.tools._page_notices import age_notice, age_to_tell, page_notice, sentences
from webseam.web import WebSearchSource

from .._errors import GatewayError
from .._json import Json, Malformed, child, get, need, present, string, strings
from .web import AppWeb

MAX_RESULTS = 100
MAX_PAGES_READ = 20
HIT_SECONDS = 15
"""How long a search waits for the pages of its hits, unless the request says."""

_MAX_MILLISECONDS = 10**13
_RECENCY = {"": None, "qdr:d": "day", "qdr:w": "week", "qdr:m": "month", "qdr:y": "year"}
# To go on without one of these would break a promise that the caller relies on.
_REFUSED = ("actions", "lockdown", "redactPII")
# Without one of these the result is still of use, so the reply only warns.
_IGNORED = ("headers", "includeTags", "excludeTags", "categories", "location")
_SUPPORTED = {"formats": "markdown", "sources": "web"}  # The one entry that we have of each list.


async def scrape(web: AppWeb, body: Json) -> Json:
    options = _reading_options(body)
    url = need(body, "url", str).strip()
    page = await web.read(url if "://" in url else f"https://{url}", **options)
    return {"success": True, "data": _document(page, options["max_age"], _ignored(body))}


async def search(web: AppWeb, body: Json) -> Json:
    started, seconds = time.monotonic(), _seconds(body, "timeout")
    limit, period = get(body, "limit", int), string(body, "tbs").strip()
    if limit is not None and not 1 <= limit <= MAX_RESULTS:
        raise Malformed(f"`limit` must be from 1 to {MAX_RESULTS}")
    if period not in _RECENCY:
        raise Malformed(f"`tbs` must be one of {', '.join(filter(None, _RECENCY))}")
    _require(body, "sources")
    scraping = child(body, "scrapeOptions")
    options = _reading_options(scraping) if scraping.get("formats") else None
    web = attrs.evolve(
        web,
        allowed_domains=strings(body, "includeDomains"),
        blocked_domains=strings(body, "excludeDomains"),
    )
    found, warning = await web.search(
        need(body, "query", str),
        recency=_RECENCY[period],
        country=get(body, "country", str),
        limit=limit,
        seconds=seconds,
    )
    hits = [_hit(source) for source in found.sources]
    if options:
        options["seconds"] = options["seconds"] or HIT_SECONDS
        if seconds:
            options["seconds"] = min(options["seconds"], started + seconds - time.monotonic())
        first = hits[:MAX_PAGES_READ]
        hits[:MAX_PAGES_READ] = await asyncio.gather(*(_read(web, hit, options) for hit in first))
        if len(hits) > MAX_PAGES_READ:
            warning = sentences(warning, f"Only the first {MAX_PAGES_READ} pages were read.")
    warning = sentences(warning, _ignored(body), _ignored(scraping)) or None
    return present(success=True, data={"web": hits}, warning=warning)


def _reading_options(body: Json) -> Json:
    """Return the keywords of `AppWeb.read`."""
    for name in _REFUSED:
        if body.get(name):
            raise Malformed(f"`{name}` is not supported; leave it out")
    _require(body, "formats")
    return {
        "full": get(body, "onlyMainContent", bool) is False,
        "max_age": _seconds(body, "maxAge"),
        "seconds": _seconds(body, "timeout"),
    }


def _require(body: Json, name: str) -> None:
    """Refuse a list that asks only for what we lack."""
    if (asked := _entries(body, name)) and _SUPPORTED[name] not in asked:
        raise Malformed(f"`{name}` must include {_SUPPORTED[name]}, the only one that is supported")


def _entries(body: Json, name: str) -> list[object]:
    """Return the names in a list, where an entry is a name or has one as `type`."""
    entries = get(body, name, list) or []
    return [entry.get("type") if isinstance(entry, dict) else entry for entry in entries]


def _seconds(body: Json, name: str) -> float | None:
    value = body.get(name)
    if value is None:
        return None
    if type(value) not in (int, float) or value < 0:
        raise Malformed(f"`{name}` must be a number of milliseconds, 0 or more")
    return float(min(value, _MAX_MILLISECONDS) / 1000)


def _ignored(body: Json) -> str | None:
    names = [name for name in _IGNORED if body.get(name)]
    for name, supported in _SUPPORTED.items():
        if any(entry != supported for entry in _entries(body, name)):
            names.append(f"{name} other than {supported}")
    return f"Not supported, and ignored: {', '.join(names)}." if names else None


def _hit(source: WebSearchSource) -> Json:
    title = source.title or source.url
    return {"url": source.url, "title": title, "description": source.snippet or ""}


async def _read(web: AppWeb, hit: Json, options: Json) -> Json:
    """Return the hit with its page, or else with the reason why it has none."""
    try:
        page = await web.read(hit["url"], **options)
    except GatewayError as error:
        return hit | {"warning": f"The page was not read. {error.message}"}
    if page.status_code >= 400 or page.problem:
        return hit | {"warning": f"The page was not read. {_notice(page)}"}
    document = _document(page, options["max_age"])
    # Of a hit that has Markdown, firecrawl-py keeps only the metadata.
    known = {"title": hit["title"], "description": hit["description"]}
    return hit | document | {"metadata": known | document["metadata"]}


def _document(page: WebPage, max_age: float | None, ignored: str | None = None) -> Json:
    """Apps show a model only `markdown`, so what it must know of the page opens that too."""
    age = age_to_tell(page.age) if max_age is None else None  # Or else the caller has accepted it.
    notice = sentences(age_notice(age, was_fresh=True), _notice(page))
    metadata = present(
        title=page.title,
        author=page.author,
        language=page.language,
        publishedTime=page.published_at,
        modifiedTime=page.modified_at,
        numPages=page.page_count,
        sourceURL=page.requested_url or page.url,
        url=page.url,
        statusCode=page.status_code,
    )
    return present(
        markdown=f"Note: {notice}\n\n{page.markdown}" if notice else page.markdown,
        metadata=metadata,
        warning=sentences(notice, ignored) or None,
    )


def _notice(page: WebPage) -> str:
    if page.problem == "scanned-pdf":  # The tools would advise an argument that an app lacks.
        page = attrs.evolve(page, problem=None)
    status = f"The site answered with HTTP {page.status_code}." if page.status_code >= 400 else None
    return sentences(status, page_notice(page))
