"""Spot the menus, dialogs and footers that are never content, before any time is spent on them.

They make up nearly half of a typical page's elements. Anything doubtful is left to the scorer.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_REMOVED = 100
LEAST_LINKS = 8
MAX_LINK_LENGTH = 40

_NAME = re.compile(r"menu|nav(?![a-hj-z])|navbar|footer|drawer|modal|facet|filters|site-header")
_ROLES = frozenset({"navigation", "dialog", "alertdialog", "contentinfo", "menu", "menubar"})


def remove_furniture(tree: LexborHTMLParser) -> None:
    # A nameless `nav` directly in `main` may be all that a page of contents has to offer.
    found = [n for n in tree.tags("nav") if len(n.attrs) or not n.parent or n.parent.tag != "main"]
    found += [n for n in tree.css("[role]") if n.attrs.get("role") in _ROLES]
    found += [header for header in tree.tags("header")[:1] if header.css_first("nav")]
    found += filter(_is_outside_content, tree.tags("footer")[-1:])
    for node in found[:MAX_REMOVED]:
        # A menu whose end tag was forgotten holds the rest of the page, and must stay.
        if node.tag not in ("html", "body") and not node.css_first("h1, main"):
            node.decompose(recursive=False)


def is_named_as_furniture(classes: str) -> bool:
    return _NAME.search(classes) is not None


def is_menu(node: LexborNode) -> bool:
    """Whether an element with such a name is indeed little but short links."""
    found = node.css("a, h1, main, td")
    if len(found) < LEAST_LINKS or any(inner.tag != "a" for inner in found):
        return False
    return len(node.text(strip=True)) < MAX_LINK_LENGTH * len(found)


def _is_outside_content(node: LexborNode) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag not in ("article", "blockquote", "figure"):
        ancestor = ancestor.parent
    return ancestor is None
