"""Fill an index with no crawl, and search it."""

from contextlib import aclosing

from webseam.extract import extract
from webseam.read import WebPage
from webseam.site import SiteSearch
from webseam.site._index.places import index_at
from webseam.site._index.writing import writing
from webseam.web import WebSearchRequest

FIELDS = ("markdown", "title", "language", "outline", "anchors", "definitions", "modified_at")


async def fill(file, **sites):
    """Each site is at `https://NAME.example/`, and has its pages' HTML by their paths."""
    for name, pages in sites.items():
        with writing(index_at(file, None), f"https://{name}.example/") as site:
            for path, html in pages.items():
                url = f"https://{name}.example/{path}"
                document = extract(html, url=url)
                fields = {field: getattr(document, field) for field in FIELDS}
                await site.store(WebPage(url=url, status_code=200, **fields))
    return file


async def ask(file, query, **options):
    async with aclosing(SiteSearch(path=str(file))) as provider:
        return await provider.search(WebSearchRequest(query, **options))


def paths(found):
    return [each.url.removeprefix("https://").replace(".example", "") for each in found.sources]
