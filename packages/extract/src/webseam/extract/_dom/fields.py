"""Read the form fields that show something: a checklist's boxes, and text to be copied."""

import re

from selectolax.lexbor import LexborNode

from webseam.extract._dom.builder import Builder
from webseam.extract._dom.code import language_of, tidy
from webseam.extract._dom.layout import CELLS, HEADINGS, Attributes, Block, Style, is_within, names
from webseam.extract._dom.phrasing import MAX_WRAPPERS

_TICKED, _UNTICKED = "☑", "☐"
# A checkbox is also the usual way to fold a menu or a note without a script.
_SWITCH = re.compile(r"toggle|menu|nav|tab(?![a-z])|accordion|collaps|expand|drawer|switch|more")
_TEXT_TYPES = frozenset({None, "text", "url"})
_EDITOR = re.compile(r"code|snippet|source|playground")


def add_field(builder: Builder, field: LexborNode, attributes: Attributes) -> None:
    if attributes.get("type") == "checkbox":
        add_tick_mark(builder, attributes)
    elif sample := tidy(_text_to_copy(field, attributes)):
        if builder.runs and "\n" not in sample:
            builder.runs.append((sample, Style.CODE, None))
        else:
            builder.add_code(sample, language_of(field), attributes)


def add_tick_mark(builder: Builder, attributes: Attributes) -> None:
    """Add the state of a checkbox that opens a line or is only for show, unless it is a switch."""
    is_shown = not builder.runs or "disabled" in attributes
    if is_shown and not _SWITCH.search(names(attributes).lower()):
        is_ticked = "checked" in attributes or attributes.get("aria-checked") == "true"
        builder.tick_marks.append(len(builder.blocks))
        builder.add_plain(f"{_TICKED if is_ticked else _UNTICKED} ")


def join_tick_marks(blocks: list[Block], marked: list[int]) -> None:
    """Where the block at a `marked` index is only a mark, move that to the text it belongs to."""
    for index in marked:
        block = blocks[index]
        if block.text not in (_TICKED, _UNTICKED) or is_within(block.box, CELLS, MAX_WRAPPERS):
            continue
        item = block.box
        while item.parent is not None and item.tag != "li" and item.end == index + 1:
            item = item.parent
        label = blocks[index + 1] if item.end > index + 1 else None
        is_item = is_within(item, ("li",), MAX_WRAPPERS) or item.end == index + 2
        if label and is_item and label.language is None and label.box.tag not in HEADINGS:
            label.text = f"{block.text} {label.text}".strip()
            label.runs.insert(0, (f"{block.text} ", Style.PLAIN, None))
        block.text, block.runs = "", []


def _text_to_copy(field: LexborNode, attributes: Attributes) -> str:
    """What an `input` or `textarea` holds, if that is to be read and not to be filled in."""
    if attributes.get("type") not in _TEXT_TYPES:
        return ""
    name = names(attributes).lower()
    selects_itself = "select()" in f"{attributes.get('onclick')} {attributes.get('onfocus')}"
    is_fixed = "readonly" in attributes or "disabled" in attributes or selects_itself
    if "share" in name:
        return ""
    if field.tag == "textarea":
        return field.text() if is_fixed or _EDITOR.search(name) else ""
    return (attributes.get("value") or "") if is_fixed else ""
