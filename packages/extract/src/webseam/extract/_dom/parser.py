"""Parse HTML as a browser would, but with the content of `noscript` as elements."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, SelectolaxError

from webseam.extract._document import ExtractError


def parse(html: str) -> LexborHTMLParser:
    try:
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        if _ends_in_fallback_frame(tree):
            # An unclosed frame swallowed the page, which a browser running scripts never sees.
            tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
            tree.strip_tags(["noscript"])
        return tree
    except SelectolaxError as error:
        raise ExtractError(
            "The HTML parser gave up on this page, most likely for lack of memory. "
            "Try another source."
        ) from error


def _ends_in_fallback_frame(tree: LexborHTMLParser) -> bool:
    node = tree.body
    while node is not None and node.tag != "iframe":
        node = node.last_child
    return node is not None and "</noscript>" in node.text()
