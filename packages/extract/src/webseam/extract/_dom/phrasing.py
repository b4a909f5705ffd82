"""Judge markup within a line: what belongs to the sentence, and how it is set.

Only a small element is searched, or each of a thousand nested ones would search all the others.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from webseam.extract._dom.layout import CELLS, HEADINGS, Attributes, Box, Classes

MAX_PHRASE_LENGTH = 100
MAX_PHRASE_ELEMENTS = 50
MAX_WRAPPERS = 3
MAX_INLINE_DEPTH = 8
MAX_NEIGHBOURS = 4

STRUCK_CLASSES = frozenset(
    {"line-through", "strike", "strikethrough", "a-text-strike", "old-price", "was-price"}
)
INLINE_CLASSES = frozenset({"inline", "inline-block", "inline-flex", "d-inline", "d-inline-block"})
TOOLTIP_CLASSES = frozenset({"tooltiptext", "tooltip-text", "tooltip-content", "tooltip__content"})

_PROSE = HEADINGS | {"p", "dt"}
_ITEMS = CELLS | {"li", "dd", "blockquote", "caption", "figcaption", "summary"}
_LINE_BREAKERS = "div, p, ul, ol, table, pre, section, article, h1, h2, h3, h4"
_INLINE_DISPLAY = re.compile(r"display\s*:\s*inline")
_FORMER = re.compile(r"(?<![a-z])(?:old|was|rrp|msrp|compare|original|previous|non-sale)(?![a-z])")
_AMOUNT = re.compile(r"\d[\d.,]*")
# The signs of a link to the heading that holds it, or back from a footnote.
_PERMALINK = re.compile(r"[\s¶#§🔗⚓◆↩↑⤴^\u200b\ufe0e\ufe0f\ue000-\uf8ff]*")
_SIDENOTE = re.compile(
    r"(?:side|margin(?:al)?|inline|foot)[-_]?note(?:[-_]{0,2}(?:content|text|body))?(?![\w-])", re.I
)
_COPY = re.compile(r"copy|clipboard", re.I)
_COPY_LABEL = re.compile(r"\s*copy(?: code| link| to clipboard)?\s*", re.I)
# Word processors and site builders name a span for its look or by number, never for its meaning.
_EDITOR_CLASS = re.compile(
    r"^(?:[a-z]{1,4}[-_]?\d+|\w{1,2})(?: |$)|run\b|char|font|colou?r|style|span|rich|spell|mso"
    r"|highlight|bold|italic|underline|\b(?:ql|css|sc|notion)-",
    re.I,
)
_SEPARATE_TAGS = frozenset({"button", "label", "time"})
_FIELD_TAGS = frozenset({"a", "small"})
_FIRST_IDEOGRAPH = "\u2e80"


def is_small(node: LexborNode) -> bool:
    """Whether it has few enough elements to be a phrase. A large one takes no longer to judge."""
    return next(islice(node.traverse(), MAX_PHRASE_ELEMENTS, None), None) is None


def is_permalink(link: LexborNode, attributes: Attributes) -> bool:
    if "headerlink" in (attributes.get("class") or ""):
        return True
    child = link.first_child
    text = child.text_content if child is not None and child.next is None else None
    return text is not None and _PERMALINK.fullmatch(text) is not None


def is_former_price(node: LexborNode, classes: str) -> bool:
    """A wrapper named for the former price may hold the current one too, so it takes one amount."""
    if not _FORMER.search(classes):
        return False
    return is_small(node) and len(_AMOUNT.findall(node.text())) == 1


def is_sidenote(node: LexborNode, classes: str) -> bool:
    """Whether it is a note written inside its sentence, and not just the number of one."""
    if not _SIDENOTE.search(classes):
        return False
    return not is_small(node) or len(node.text().split()) > 1


def is_copy_button(button: LexborNode, attributes: Attributes) -> bool:
    purpose = f"{attributes.get('class')} {attributes.get('onclick')} {' '.join(attributes)}"
    if _COPY.search(purpose):
        return True
    return is_small(button) and _COPY_LABEL.fullmatch(button.text()) is not None


def continues_sentence(node: LexborNode, box: Box) -> bool:
    """Whether a button or custom element at the start of a line is part of that line."""
    if box.tag in _PROSE:
        return True
    is_word_markup = ":" in (node.tag or "")  # Such as <st1:place>, from a word processor.
    is_in_item = box.tag in _ITEMS and node.tag != "button"
    is_phrase = is_word_markup or is_in_item or _has_text_after(node, box)
    return is_phrase and is_small(node) and node.css_first(_LINE_BREAKERS) is None


def is_set_inline(node: LexborNode, style: str, classes: Classes) -> bool:
    """Whether a `div` is styled to be a few words of the sentence around it."""
    if INLINE_CLASSES.isdisjoint(classes) and not _INLINE_DISPLAY.search(style):
        return False
    is_in_sentence = is_words(node.prev) or is_words(node.next)
    return is_in_sentence and is_small(node) and len(node.text(strip=True)) <= MAX_PHRASE_LENGTH


def is_words(node: LexborNode | None) -> bool:
    """Whether it is a text node with more than white space."""
    return node is not None and node.is_text_node and not node.is_empty_text_node


def _has_text_after(node: LexborNode, box: Box) -> bool:
    """Whether bare text follows closely, after the element or the inline wrappers around it."""
    for _ in range(MAX_INLINE_DEPTH):
        if _has_words_next(node):
            return True
        if node.parent is None or node.parent.tag == box.tag:
            break
        node = node.parent
    return False


def _has_words_next(node: LexborNode) -> bool:
    following = node.next
    for _ in range(MAX_NEIGHBOURS):
        if following is None or is_words(following):
            break
        following = following.next
    return is_words(following)


def needs_gap(before: str, after: str, second: LexborNode, box: Box) -> bool:
    """Whether two elements that touch are separate fields, which CSS would have parted.

    `before` and `after` are the texts that meet, and `second` is the element that holds the
    latter. Editors also cut words and numbers into spans, and those must stay whole.
    """
    last, first = before[-1:], after[:1]
    ends_sentence = last == "." and first.isupper() and " " in before.strip()
    if len(before) < 2 or not (last.isalnum() or ends_sentence or last in ":,;!?%)+"):
        return False
    if not (first.isalnum() or first in "$€£¥") or (previous := second.prev) is None:
        return False
    is_prose = box.tag in _PROSE
    if is_prose and (first.islower() or first >= _FIRST_IDEOGRAPH):
        return False
    one, other = previous.attributes, second.attributes
    if previous.tag == second.tag == "a":
        address = one.get("href") or "#"
        return address != other.get("href") or address.startswith(("#", "javascript:"))
    if previous.tag in _SEPARATE_TAGS or second.tag in _SEPARATE_TAGS:
        return True
    in_running_text = is_prose or box.tag in _ITEMS
    if (last.islower() and first.islower()) or (last.isdigit() and first.isdigit()):
        are_fields = _is_field(previous, one) and _is_field(second, other)
        return are_fields and not (in_running_text and " " in before and " " in after)
    if _is_field(previous, one) or _is_field(second, other):
        return True
    return ends_sentence or last == ":" or not (in_running_text or one or other)


def _is_field(node: LexborNode, attributes: Attributes) -> bool:
    classes = attributes.get("class")
    return node.tag in _FIELD_TAGS or bool(classes and not _EDITOR_CLASS.search(classes))
