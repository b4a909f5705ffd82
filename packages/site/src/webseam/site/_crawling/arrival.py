"""The first steps of a crawl: its start page and the site's listings, which settle its scope."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import attrs

from .._addresses import stem
from .._scope import Scope
from .listings import Listings
from .past import Past
from .polite import PoliteClient
from .reply import Reply
from .report import CrawlReport
from .sitemaps import Listing

_WIDENED = "widened"


@attrs.frozen(kw_only=True)
class Arrival:
    scope: Scope
    """Its `start` is where the start led."""
    reply: Reply | None
    """That of the start, unless robots.txt forbids it."""
    listed: list[str]
    in_sitemaps: set[str]
    """The stems of those that a sitemap proper lists, as a feed or `llms.txt` has only some."""
    may_lack_listed: bool

    @property
    def has_whole_sitemap(self) -> bool:
        """Whether the sitemap seems to list every page, to judge by those that the start links."""
        links = filter(None, map(self.scope.address, self.reply.links if self.reply else ()))
        unlisted = set(map(stem, links)) - self.in_sitemaps - {stem(self.scope.start)}
        return not unlisted and not self.may_lack_listed


async def arrive(
    scope: Scope, client: PoliteClient, past: Past, report: CrawlReport, max_listed: int
) -> Arrival:
    await client.arrive(scope.start)
    reply = None
    if client.robots.allows(scope.start):
        reply = await client.read_start(scope)
        origin, scope = scope.origin, scope.after_redirect(reply.url)
        if scope.origin != origin:
            await client.arrive(reply.url)
    past.look_in(scope)

    links = list(filter(None, map(scope.spelling, reply.links if reply else ())))
    parent = scope.parent if scope.starts_at_its_folder else None
    # A site does not shrink because its start is in trouble, or has gained a page beneath it.
    was_wider = past.memory.note(scope.url) == _WIDENED
    may_widen = was_wider or not any(map(scope.is_beneath, [*links, *past.urls]))
    widest = parent if parent and may_widen else scope

    listings = Listings(scope, client, past, report)
    listed = await _listed(
        listings.read(reply.sitemaps if reply else ()), scope, widest, max_listed
    )
    is_lone = not any(map(scope.is_beneath, listed)) and any(
        map(scope.is_beside, [*links, *listed])
    )
    if widest is not scope and (was_wider or is_lone):
        report.notes.append(f"{scope.start} is one page among others, so the site is {widest.url}.")
        past.memory.set_note(scope.url, _WIDENED)
        scope = widest
        past.look_in(scope)
    return Arrival(
        scope=scope,
        reply=reply,
        listed=list(filter(scope.reaches, listed)),
        in_sitemaps={stem(url) for url, kind in listed.items() if kind == "urlset"},
        may_lack_listed=listings.may_hide_pages,
    )


async def _listed(
    listings: AsyncGenerator[Listing, None], scope: Scope, widest: Scope, limit: int
) -> dict[str, str]:
    """The kind of listing that has each address. Those beside `scope` never crowd out its own."""
    inside: dict[str, str] = {}
    beside: dict[str, str] = {}
    async with aclosing(listings):
        async for listing in listings:
            for url in filter(None, map(widest.address, listing.addresses)):
                found = inside if scope.reaches(url) else beside
                if len(found) <= limit and found.get(url) != "urlset":
                    found[url] = listing.kind
            if len(inside) > limit:
                break
    return inside | beside
