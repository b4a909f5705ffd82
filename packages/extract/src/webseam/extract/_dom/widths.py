"""Spot text that a page holds twice, once for wide screens and once for narrow ones."""

from selectolax.lexbor import LexborNode

from webseam.extract._dom.layout import CELLS, Classes

MAX_COMPARED_LENGTH = 2_000_000  # In all, since each of many nested elements has the same text.
LEAST_UNIQUE_LENGTH = 40  # A shorter text, such as "Yes", may recur without being a copy.

_WIDTHS = (
    "xs", "sm", "md", "lg", "xl", "xxl", "small", "medium", "large", "phone", "mobile", "tablet",
    "touch", "desktop", "pc", "sp",
)  # fmt: skip
_FORMS = (
    "d-{}-none", "{}:hidden", "max-{}:hidden", "hidden-{}", "hidden-{}-up", "hidden-{}-down",
    "visible-{}", "is-hidden-{}", "elementor-hidden-{}", "{}-hidden", "{}-hide", "{}-only",
    "only-{}", "hide-{}", "show-{}", "hide-on-{}", "show-on-{}", "hide-for-{}", "show-for-{}",
    "hide-for-{}-only", "show-for-{}-only", "{}-view", "{}-version",
)  # fmt: skip
# Conventions of the common frameworks, whose sheets are linked. The first few are here because an
# element that has one, and is not hidden, shows at some width.
WIDTH_CLASSES = frozenset(
    ["d-none", "hidden", "is-hidden", "mobile", "desktop"]
    + [form.format(width) for form in _FORMS for width in _WIDTHS]
)


class WidthCopies:
    """Remembers the elements that show only at some widths, by their classes."""

    def __init__(self, from_sheets: frozenset[str]) -> None:
        self._widths = WIDTH_CLASSES | from_sheets
        self._first: dict[tuple[int, str], frozenset[str]] = {}  # By parent and text.
        self._room = MAX_COMPARED_LENGTH

    def is_second(self, node: LexborNode, classes: Classes) -> bool:
        """Whether a sibling for other widths has had the same text.

        A copy elsewhere stays, since the first may be in a part that is not kept.
        """
        widths = classes & self._widths
        if not widths or self._room <= 0 or node.tag in CELLS or node.parent is None:
            return False
        text = "".join(node.text().split())
        self._room -= len(text)
        if not text or self._first.setdefault((node.parent.mem_id, text), widths) == widths:
            return False
        return len(text) >= LEAST_UNIQUE_LENGTH or text == _text_before(node)


def _text_before(node: LexborNode) -> str:
    """The text of the sibling before it, without white space."""
    before = node.prev
    while before is not None and (before.is_comment_node or before.is_empty_text_node):
        before = before.prev
    return "".join(before.text().split()) if before else ""
