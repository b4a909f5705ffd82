"""Spot the menus, dialogs and footers that are never content, before any time is spent on them.

They make up nearly half of a typical page's elements. Anything doubtful is left to the scorer.
"""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.layout import HEADINGS, Attributes, Classes, names
from webseam.extract._dom.page import Page

MAX_MENUS = 100
LEAST_LINKS = 5
MAX_TEXT_PER_LINK = 50
OPENING_ELEMENTS = 3

_MENU_TAGS = frozenset({"div", "ul", "section", "header", "aside"})
_NAME = re.compile(r"header|menu|nav|footer|drawer|sidebar|aside")
_ROLES = frozenset({"navigation", "dialog", "alertdialog", "contentinfo", "menu", "menubar"})
FURNITURE_CLASSES = frozenset({
    "sub-menu", "submenu", "dropdown-menu", "mega-menu", "megamenu", "navbar-nav", "navbar",
    "mobile-menu", "menu-item-has-children", "site-footer", "modal", "modal-dialog",
    "related-posts", "related-products", "jp-relatedposts", "sharedaddy", "mw-editsection",
})  # fmt: skip


def remove_furniture(page: Page) -> None:
    """Remove what its tag or place gives away. The walk skips the rest as it meets it."""
    header = page.tree.css_first("header")
    if header is not None and header.css_first("nav") and _is_dispensable(header):
        header.decompose(recursive=False)
    menus = [nav for nav in page.by_tag["nav"] if not _may_be_contents(nav)]
    footers = filter(_is_outside_content, page.by_tag["footer"][-1:])
    for node in filter(_is_dispensable, (*footers, *menus[:MAX_MENUS])):
        node.decompose(recursive=False)
    for node in list(islice(_menus_around_content(page.tree), MAX_MENUS)):
        node.decompose(recursive=False)


def _may_be_contents(nav: LexborNode) -> bool:
    """A nameless `nav` directly in `main` may be all that a page of contents has to offer."""
    return not nav.attrs and nav.parent is not None and nav.parent.tag == "main"


def _menus_around_content(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    """Of the elements beside the headline's ancestors, those named as furniture that are links."""
    inner = tree.css_first("main, [role=main], h1")
    while inner is not None and inner.tag != "body" and (outer := inner.parent) is not None:
        for node in islice(outer.iter(), MAX_MENUS):
            if node.tag in _MENU_TAGS and node.mem_id != inner.mem_id and _is_menu(node):
                yield node
        inner = outer


def _is_menu(node: LexborNode) -> bool:
    if not _NAME.search(f"{node.tag} {names(node.attributes)}".lower()):
        return False
    if _is_section(node):
        return False
    found = node.css("a, h1, main, article")
    if len(found) < LEAST_LINKS or any(inner.tag != "a" for inner in found):
        return False
    return len(node.text(strip=True)) < MAX_TEXT_PER_LINK * len(found)


def _is_section(node: LexborNode) -> bool:
    """Whether only its id names it as a menu, and that may come from the heading it opens with."""
    if _NAME.search(f"{node.tag} {node.attrs.get('class') or ''}".lower()):
        return False
    return any(child.tag in HEADINGS for child in islice(node.iter(), OPENING_ELEMENTS))


def is_furniture(node: LexborNode, attributes: Attributes, classes: Classes) -> bool:
    is_named = attributes.get("role") in _ROLES or not FURNITURE_CLASSES.isdisjoint(classes)
    return is_named and _is_dispensable(node)


def _is_dispensable(node: LexborNode) -> bool:
    """A menu whose end tag was forgotten holds the rest of the page, and must stay."""
    return node.css_first("h1, main") is None


def _is_outside_content(node: LexborNode) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag not in ("article", "blockquote", "figure"):
        ancestor = ancestor.parent
    has_footnotes = node.css_first("ol > li[id]") is not None
    return ancestor is None and not has_footnotes
