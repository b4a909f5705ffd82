"""Take the text that is marked as hidden out of OpenDocument and RTF files."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from webseam.extract._formats.office.archive import MAX_DOCUMENT_BYTES, Archive

HIDDEN_NOTICE = "Hidden text is left out."
MAX_STYLE_DEPTH = 20

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_RTF_TOKEN = re.compile(
    rb"(?P<text>\\u-?\d+ ?|\\'..|\\[\\{}~_-]|[^\\{}]+)"
    rb"|\\(?P<word>[a-z]+)(?P<number>-?\d+)? ?|\\.|[{}]",
    re.DOTALL,
)


def shown_opendocument(archive: Archive) -> bytes | None:
    """The file without its hidden text, or None if it has none."""
    archive.check_size(MAX_DOCUMENT_BYTES)
    names = archive.names(r"(content|styles)\.xml")
    if "content.xml" not in names or not any(_may_hide(archive.read(name)) for name in names):
        return None
    roots = {name: archive.xml(name) for name in sorted(names, reverse=True)}
    styles = {
        style.get(f"{_STYLE}name"): style
        for root in roots.values()
        for style in root.iter(f"{_STYLE}style")
    }
    content, had_hidden_text = roots["content.xml"], False
    pending = [(content, False)]
    while pending:
        element, is_hidden = pending.pop()
        is_hidden = _is_hidden(element, styles, is_hidden)
        if is_hidden:
            texts = [element.text, *(child.tail for child in element)]
            had_hidden_text |= any(text and text.strip() for text in texts)
            element.text = None
            for child in element:
                child.tail = None
        pending += ((child, is_hidden) for child in element)
    if not had_hidden_text:
        return None
    return archive.repacked({"content.xml": ElementTree.tostring(content, "utf-8")})


def _may_hide(xml: bytes) -> bool:
    return re.search(rb""":display\s*=\s*["']none""", xml) is not None


def _is_hidden(element: Element, styles: dict[str | None, Element], inherited: bool) -> bool:
    """Whether a section says that it is hidden, or a paragraph's or span's style does."""
    display = element.get(f"{_TEXT}display")
    if element.tag == f"{_TEXT}section" and display == "none":
        return True
    name = element.get(f"{_TEXT}style-name")
    for _ in range(MAX_STYLE_DEPTH):
        if name is None or name not in styles:
            break
        properties = styles[name].find(f"{_STYLE}text-properties")
        if properties is not None and (display := properties.get(f"{_TEXT}display")):
            return inherited or display == "none"
        name = styles[name].get(f"{_STYLE}parent-style-name")
    return inherited


def shown_rtf(data: bytes) -> bytes | None:
    r"""The file without the text that `\v` hides, or None if it has none."""
    if not re.search(rb"\\v1?(?![a-z\d])", data):
        return None
    kept, had_hidden_text = [], False
    is_hidden = [False]  # For each group that is open.
    position = 0
    while token := _RTF_TOKEN.match(data, position):
        position = token.end()
        if token["word"] == b"bin":  # Raw bytes follow.
            position += max(int((token["number"] or b"0")[:10]), 0)
        elif token["word"] in (b"v", b"plain"):
            is_hidden[-1] = token["word"] == b"v" and token["number"] != b"0"
        elif token[0] == b"{":
            is_hidden.append(is_hidden[-1])
        elif token[0] == b"}" and len(is_hidden) > 1:
            is_hidden.pop()
        elif token["text"] and is_hidden[-1]:
            had_hidden_text |= bool(token["text"].strip())
            continue
        kept.append(data[token.start() : position])
    return b"".join(kept) if had_hidden_text else None
