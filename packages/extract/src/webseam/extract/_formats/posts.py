"""One document from the posts that a site's API gave.

Each body becomes a page of its own, and is walked and written as any page is. So it loses its
hidden text, what it leaves open ends with it, and its headings stay below those of the posts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference

from webseam.extract._document import Anchor, Document
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._markdown.blocks import render
from webseam.extract._urls import Resolver
from webseam.text.escaping import code_block, heading, plain_line
from webseam.text.invisible import one_line, visible

_GAP = "\n\n"
_OPENING_TAG = re.compile(r"<([a-zA-Z][\w-]*+)")
_CLOSING_TAG = re.compile(r"</([a-zA-Z][\w-]*+)")
# The tags that count even if they are never closed.
_STYLING = re.compile(
    "a|b|blockquote|br|center|code|d[dlt]|details|div|em|h[1-6r]|i|img|input|li|ol|p|pre|source"
    "|span|strong|su[bp]|summary|table|tbody|t[dhr]|thead|ul|wbr"
)
_TASK = re.compile(r"(<li>\s*+(?:<p>)?)\[(?: |([xX]))\] ")


class _Post(NamedTuple):
    """The fields of `webseam.web.routes.Post`, with each item of the byline as words and a URL."""

    body: str
    markup: str
    heading: str | None
    byline: Sequence[tuple[str, str | None]]
    anchor: str | None
    base: str | None
    root: str | None


class _RootedResolver(Resolver):
    """Takes a leading slash to mean `root`, as in the README of a repository."""

    def __init__(self, base: str | None, page: str, root: str | None) -> None:
        super().__init__(base or page, page)
        self._root = (root or "").rstrip("/")

    def link(self, reference: str | None) -> str | None:
        if reference and re.match("/(?!/)", reference):
            reference = self._root + reference
        return super().link(reference)


def convert_posts(title: str, posts: Sequence[dict[str, object]], url: str) -> Document:
    """The posts in order under the title, with an anchor for each that names one."""
    sections = [heading(1, plain_line(title))]
    offset, anchors = len(sections[0]), []
    for fields in posts:
        post = _Post(**fields)  # type: ignore[arg-type]
        if section := _GAP.join(filter(None, _blocks(post, url))):
            start = offset + len(_GAP)
            offset = start + len(section)
            sections.append(section)
            if post.anchor:
                anchors.append(Anchor(post.anchor, start, offset))
            elif anchors and not post.heading and anchors[-1].end == start - len(_GAP):
                anchors[-1] = attrs.evolve(anchors[-1], end=offset)
    document = markdown_document(_GAP.join(sections), text="", url=url)
    # A post's own anchor wins over a heading that someone has named like it.
    taken = {anchor.name for anchor in anchors}
    anchors += (anchor for anchor in document.anchors if anchor.name not in taken)
    anchors.sort(key=lambda anchor: anchor.start)
    return attrs.evolve(document, title=one_line(title), anchors=tuple(anchors))


def _blocks(post: _Post, url: str) -> Iterator[str]:
    resolver = _RootedResolver(post.base, url, post.root)
    if post.heading:
        yield heading(2, plain_line(post.heading))
    yield " · ".join(_link(text, resolver.link(to)) for text, to in post.byline if text.strip())
    body = post.body.replace("\r\n", "\n")
    if post.markup == "code":
        yield body and code_block(visible(body).strip("\n"), "")
    elif body.strip():
        html = body if post.markup == "html" else _as_html(body, breaks=post.markup == "comment")
        layout = walk(parse(f"<body>{html}"))
        yield render(layout, range(len(layout.blocks)), resolver, demote=2)


def _link(text: str, address: str | None) -> str:
    return f"[{plain_line(text)}]({address})" if address else plain_line(text)


def _link_definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark's rule, but for a footnote of one word, which would pass for an address."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, end, silent)


def _as_html(markdown: str, *, breaks: bool) -> str:
    """Markdown as GitHub renders it. A tag that is only named, as in `List<String>`, is text."""
    parser = MarkdownIt("commonmark", {"breaks": breaks}).enable(["table", "strikethrough"])
    parser.block.ruler.at("reference", _link_definition)
    tokens = parser.parse(markdown)
    closed = {name.lower() for name in _CLOSING_TAG.findall(markdown)}

    def unless_named(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        return tag[0] if name in closed or _STYLING.fullmatch(name) else f"&lt;{tag[1]}"

    for block in tokens:
        for token in block.children or [block]:
            if token.type in ("html_block", "html_inline"):
                token.content = _OPENING_TAG.sub(unless_named, token.content)
    html = parser.renderer.render(tokens, parser.options, {})
    return _TASK.sub(lambda m: f"{m[1]}<input type=checkbox {'checked' if m[2] else ''}> ", html)
