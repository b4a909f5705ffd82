"""Make a document of Markdown that is already written, by its author or by a library."""

from webseam.extract._document import Document
from webseam.extract._markdown.blocks import with_title
from webseam.extract._markdown.outline import index_markdown
from webseam.extract._urls import Resolver
from webseam.text.markdown import marks, outside_blocks

OPENING = 2_000

_DEFINITION = r"(?m)^ {0,3}\[(?!\^)[^\[\]\n]{1,200}\]: +<?([^\s<>]+)"


def markdown_document(
    markdown: str, *, text: str, title: str | None = None, url: str | None = None
) -> Document:
    """A document with the outline, anchors and links that the Markdown has.

    A `title` is put in front unless the opening has it. Without one, a top heading stands in.
    """
    if title and all(each.title != title for each in index_markdown(markdown[:OPENING])[0]):
        markdown = with_title(title, markdown)
    outline, anchors = index_markdown(markdown)
    if title is None and outline and outline[0].level == 1:
        title = outline[0].title
    return Document(
        title=title,
        markdown=markdown,
        text=text,
        outline=outline,
        anchors=anchors,
        links=_links(markdown, url),
    )


def _links(markdown: str, url: str | None) -> tuple[str, ...]:
    # An address that a PDF or Word file prints between angle brackets was escaped as its text.
    written = marks(markdown.replace("\\<http", "<http"))
    references = [mark.address for mark in written if mark.kind in ("link", "autolink")]
    if "]: " in markdown:
        references += (found[1] for found in outside_blocks(_DEFINITION, markdown))
    addresses = map(Resolver(url).link, dict.fromkeys(references))
    on_the_web = (each for each in addresses if each and each.startswith(("http://", "https://")))
    return tuple(dict.fromkeys(on_the_web))
