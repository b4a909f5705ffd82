"""Give the word that an icon stands for, where a sentence or a cell would lack it otherwise.

Most icons only decorate the words beside them, and give nothing.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from webseam.extract._dom.builder import Builder
from webseam.extract._dom.layout import CELLS, Attributes, is_within
from webseam.extract._dom.phrasing import MAX_NEIGHBOURS, MAX_WRAPPERS, is_small, is_words
from webseam.text.invisible import one_line

ICON_PIXELS = 32
LEAST_PIXELS = 6  # Nobody sees a smaller one, so its label would be hidden text.
MAX_SIZE_DIGITS = 5
MAX_LABEL_LENGTH = 40
MAX_LABEL_WORDS = 5

# Fonts that draw an icon in place of its name.
ICON_FONT_CLASSES = frozenset({
    "material-icons", "material-icons-outlined", "material-icons-round", "material-icons-sharp",
    "material-symbols-outlined", "material-symbols-rounded", "material-symbols-sharp",
})  # fmt: skip
RATING_CLASSES = frozenset({"stars", "rating", "star-rating", "rating-stars"})

_SCORE = re.compile(
    r"\d\D{1,15}\d|\d ?(?:stars?|Sterne?|étoiles?|estrel|stell|зв[её]зд|[星分점])|星\d"
)
_LETTER = re.compile(r"[^\W\d_]")
_FIGURE = re.compile(r"\d+")
_ICON_CLASS = re.compile(r"avatar|emoji|smilie|smiley|\bicon\b")
_DRAWN_CLASS = re.compile(r"icon|check|tick|cross|\b(?:fa|bi|mdi|i)-|\b(?:yes|no)(?![\w-])", re.I)
_AVATAR = re.compile(r"(?:user |\S{1,40}'s )avatar", re.I)
_READER_ONLY = re.compile(r"sr-only|visually-?hidden|screen-?reader|show-for-sr|element-invisible")
_SAYS_NOTHING = re.compile(
    r"(?:icon|image|img|svg|logo|avatar|bullet|spacer|[\w ]*(?:arrow|chevron)[\w ]*)$"
    r"|.*(?:\.(?:png|gif|svg|jpe?g|webp)$|external|new (?:tab|window))",
    re.I,
)
_VERDICT = re.compile(r"yes|no|(?:not |un)?(?:included|available|supported)|excluded", re.I)
_TICK = re.compile(r"(?<![a-z])(?:check|checkmark|tick|yes|done)(?![a-z])")
_CROSS = re.compile(r"(?<![a-z])(?:cross|times|xmark|close|cancel|(?<=[a-z]-)x|no(?!-))(?![a-z])")
_SENTENCES = frozenset({"p", "li", "dd"})


def is_icon(image: Attributes) -> bool:
    """Whether an `img` is an icon, an avatar, an emoji or a tracking pixel."""
    if _ICON_CLASS.search(image.get("class") or "") or _AVATAR.fullmatch(image.get("alt") or ""):
        return True
    pixels = _pixels(image)
    if not pixels:
        return False
    awaits_loading = max(pixels) <= 1 and ("data-src" in image or "srcset" in image)
    return max(pixels) <= ICON_PIXELS and not awaits_loading


def add_if_drawn(builder: Builder, empty: LexborNode, attributes: Attributes) -> None:
    """Add an empty element that is named as an icon. Any other shows nothing, titled or not."""
    if not (_is_in_line(builder) or is_within(builder.box, CELLS, MAX_WRAPPERS)):
        return
    classes = attributes.get("class")
    is_named = classes and (empty.tag == "i" or _DRAWN_CLASS.search(classes))
    if is_named or attributes.get("role") == "img":
        add_icon(builder, empty, attributes)


def add_rating(builder: Builder, node: LexborNode, attributes: Attributes) -> bool:
    """Add the label of a row of stars, such as "3 of 5", in its place. False if it is none."""
    label = attributes.get("aria-label") or attributes.get("title")
    if not label or len(label) > MAX_LABEL_LENGTH or not _SCORE.search(label):
        return False
    classes = (attributes.get("class") or "").split()
    if attributes.get("role") != "img" and RATING_CLASSES.isdisjoint(classes):
        return False
    if min(_pixels(attributes), default=LEAST_PIXELS) < LEAST_PIXELS or not is_small(node):
        return False
    if node.tag == "img" or (node.tag != "svg" and _says_more_than(label, node)):
        return False
    builder.add_text(_spaced(label, node))
    return True


def _says_more_than(label: str, stars: LexborNode) -> bool:
    """Whether the row has words or other figures. An icon font's name for a star is no word."""
    text = re.sub(r"(?i)star\w*", "", stars.text())
    return bool(_LETTER.search(text) or set(_FIGURE.findall(text)) - set(_FIGURE.findall(label)))


def add_icon(builder: Builder, icon: LexborNode, attributes: Attributes) -> None:
    """Add what an icon says, if anything. It is an `svg`, a small `img` or an empty element."""
    if min(_pixels(attributes), default=LEAST_PIXELS) < LEAST_PIXELS:
        return
    if is_within(builder.box, CELLS, MAX_WRAPPERS):
        _add_to_cell(builder, icon, attributes)
    elif builder.link and icon.tag == "svg" and _is_badge(icon, attributes):
        if label := _label(icon, attributes) or _wrapper_label(icon):
            builder.add_text(f" {label} ")
    elif _is_in_line(builder) or icon.tag == "img":
        _add_to_line(builder, icon, attributes)


def add_hidden_label(builder: Builder, node: LexborNode, attributes: Attributes) -> None:
    """Add a few words for screen readers, if they stand for an icon or are all that a cell has."""
    if not _READER_ONLY.search(attributes.get("class") or ""):
        return
    label = _short(node.text())
    if not label:
        return
    if is_within(builder.box, CELLS, MAX_WRAPPERS) and _is_alone_in_cell(node):
        if not builder.runs:  # Or the icon has given a label of its own.
            builder.add_text(label)
    elif (icon := _icon_beside(node)) and _is_missed(builder, icon, {}, label):
        builder.add_plain(_spaced(label, icon))


def _is_in_line(builder: Builder) -> bool:
    return bool(builder.runs) or builder.box.tag in _SENTENCES


def _pixels(attributes: Attributes) -> list[int]:
    """The width and the height, as far as they are stated."""
    pixels = []
    for name in ("width", "height"):
        size = (attributes.get(name) or "").removesuffix("px")
        if size.isdecimal() and len(size) <= MAX_SIZE_DIGITS:
            pixels.append(int(size))
    return pixels


def _is_badge(drawing: LexborNode, attributes: Attributes) -> bool:
    """Whether a drawing is all that its link holds, and too large for an icon."""
    return max(_pixels(attributes), default=0) > ICON_PIXELS and not _has_company(drawing)


def _add_to_line(builder: Builder, icon: LexborNode, attributes: Attributes) -> None:
    label = _label(icon, attributes) or _wrapper_label(icon)
    if _is_emoji(label) and icon.tag == "img":
        builder.add_text(label)
    elif label and _is_missed(builder, icon, attributes, label):
        builder.add_plain(_spaced(label, icon))


def _add_to_cell(builder: Builder, icon: LexborNode, attributes: Attributes) -> None:
    label = _label(icon, attributes)
    if not _is_alone_in_cell(icon):
        is_said = bool(builder.runs) and builder.runs[-1][0] == label
        if (_is_emoji(label) or _VERDICT.fullmatch(label)) and not is_said:
            builder.add_plain(f" {label} ")
        return
    if label := label or _wrapper_label(icon) or _mark(icon, attributes):
        builder.add_text(f" {label} ")


def _is_missed(builder: Builder, icon: LexborNode, attributes: Attributes, label: str) -> bool:
    """Whether the sentence, as far as it has been read, needs the label."""
    words = next((run for run in reversed(builder.runs[-4:]) if run[0].strip()), None)
    if words is None:
        return builder.box.tag in _SENTENCES and _VERDICT.fullmatch(label) is not None
    text, _, link = words
    if link is not None or builder.box.tag == "button" or label.lower() in text.lower():
        return False
    outer = _outermost(icon)
    after = outer.next.text() if outer.next is not None and is_words(outer.next) else ""
    if label.lower() in after.lower():
        return False
    is_person = "avatar" in (attributes.get("class") or "")
    is_awaited = bool(after) or text.rstrip().endswith((":", "："))
    return is_person or is_awaited or (builder.box.tag in _SENTENCES and is_words(outer.prev))


def _spaced(label: str, icon: LexborNode) -> str:
    following = _outermost(icon).next
    ends_clause = following is not None and (following.text_content or " ")[0] in ".,;:!?)"
    return f" {label}" if ends_clause else f" {label} "


def _label(icon: LexborNode, attributes: Attributes) -> str:
    if attributes.get("aria-hidden") == "true":
        return ""
    label = attributes.get("aria-label") or attributes.get("alt") or attributes.get("title")
    if not label and icon.tag == "svg":
        label = next((child.text() for child in icon.iter() if child.tag == "title"), None)
    elif not label and not ICON_FONT_CLASSES.isdisjoint((attributes.get("class") or "").split()):
        label = icon.text().replace("_", " ")
    return _short(label) if label else ""


def _wrapper_label(icon: LexborNode) -> str:
    """The label of a button, link or cell that holds nothing but the icon."""
    wrapper = icon.parent
    if wrapper is None or _has_company(icon):
        return ""
    return _label(wrapper, wrapper.attributes)


def _has_company(node: LexborNode) -> bool:
    """Whether its parent holds more than it and white space."""
    before, after = node.prev, node.next
    if before is not None and (not before.is_empty_text_node or before.prev is not None):
        return True
    return after is not None and (not after.is_empty_text_node or after.next is not None)


def _short(text: str) -> str:
    """The text if it can be a label. A whole sentence is none."""
    label = one_line(text)
    is_short = len(label) <= MAX_LABEL_LENGTH and label.count(" ") < MAX_LABEL_WORDS
    is_sentence = label.endswith((".", "!", "。"))
    return label if is_short and not is_sentence and not _SAYS_NOTHING.match(label) else ""


def _mark(icon: LexborNode, attributes: Attributes) -> str:
    """A tick or a cross, for an icon that has no label but is named for one."""
    sprite = icon.css_first("use") if icon.tag == "svg" else None
    names = [attributes.get("class"), attributes.get("data-icon"), icon.text(strip=True)]
    names.append((attributes.get("src") or "").rpartition("/")[2][:MAX_LABEL_LENGTH])
    names += sprite.attributes.values() if sprite else ()
    name = " ".join(filter(None, names)).lower()
    return "✓" if _TICK.search(name) else "✗" if _CROSS.search(name) else ""


def _is_emoji(label: str) -> bool:
    is_symbol = len(label) <= 2 and not label.isascii()
    return is_symbol or label[:1] == label[-1:] == ":"


def _is_alone_in_cell(node: LexborNode) -> bool:
    """Whether the cell has no text outside the node, and no more than a few other things."""
    for _ in range(MAX_WRAPPERS + 1):
        if node.tag in CELLS or node.parent is None:
            break
        others = list(islice(node.parent.iter(include_text=True, skip_empty=True), MAX_NEIGHBOURS))
        if len(others) == MAX_NEIGHBOURS:
            return False
        if any(other.mem_id != node.mem_id and _may_have_text(other) for other in others):
            return False
        node = node.parent
    return True


def _may_have_text(node: LexborNode) -> bool:
    return node.tag != "svg" and (not is_small(node) or bool(node.text(strip=True)))


def _outermost(icon: LexborNode) -> LexborNode:
    """The icon with the wrappers that hold nothing else."""
    for _ in range(MAX_WRAPPERS):
        if icon.parent is None or _has_company(icon):
            break
        if icon.parent.tag not in ("a", "b", "button", "i", "kbd", "span", "strong"):
            break
        icon = icon.parent
    return icon


def _icon_beside(label: LexborNode) -> LexborNode | None:
    """The later of a label and the unlabelled icon that it touches, if there is one."""
    for neighbour, later in ((label.prev, label), (label.next, label.next)):
        if neighbour is not None and neighbour.tag in ("svg", "i", "span"):
            is_blank = neighbour.tag == "svg" or neighbour.first_child is None
            if is_blank and not _label(neighbour, neighbour.attributes):
                return later
    return None
