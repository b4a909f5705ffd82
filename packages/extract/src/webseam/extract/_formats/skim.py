"""Where a page leads, for a small part of what converting it costs."""

from webseam.extract._document import Document
from webseam.extract._dom.links import find_links, link_references
from webseam.extract._dom.parser import first_elements, parse
from webseam.extract._formats.source import Source
from webseam.extract._metadata.problems import MAX_CHALLENGE_LENGTH
from webseam.extract._metadata.signs import read_signs
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._urls import Resolver
from webseam.text.sniffing import HTML


def skim(content: bytes | str, content_type: str | None, url: str) -> Document | None:
    """The links and signs of an HTML page, with its bare text in place of Markdown.

    It gives None for a page that may be a script's shell or a challenge, as only converting tells.
    """
    html, _ = Source(content=content, content_type=content_type, url=url).text(HTML)
    read, cut_notice = first_elements(html)
    page = parse(read)
    metadata = read_metadata(page, url)
    resolver = Resolver(metadata.base, page=url)
    references = link_references(page)
    links = find_links(references, resolver)
    signs = read_signs(page, references, resolver, metadata)
    tree = page.tree
    tree.strip_tags(["script", "style"])
    text = " ".join(tree.body.text().split()) if tree.body else ""
    if metadata.has_scripts and len(text) <= MAX_CHALLENGE_LENGTH:
        return None
    return Document(
        title=None,
        markdown=text,
        text="",
        is_markdown=False,
        canonical_url=metadata.canonical_url,
        links=links,
        signs=signs,
        truncated=bool(cut_notice),
    )
