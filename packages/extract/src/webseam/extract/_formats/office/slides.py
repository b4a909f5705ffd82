"""PowerPoint decks: each slide under its number, read from top to bottom, with its notes.

anydoc runs slides together and takes shapes in the order they were drawn. So each slide is first
given a shape that holds its number, and has its other shapes sorted.
"""

from collections.abc import Iterator
from xml.dom import minidom
from xml.parsers.expat import ExpatError

import anydoc
import attrs

from webseam.extract._document import Anchor, Document
from webseam.extract._formats.limits import ranges
from webseam.extract._formats.markdown import markdown_document
from webseam.extract._formats.office.archive import (
    MAX_DOCUMENT_BYTES,
    Archive,
    damaged,
    relation_id,
)
from webseam.extract._formats.office.library import Writer, parse, plain_text
from webseam.extract._formats.office.scripts import shifted
from webseam.text.escaping import escape, heading
from webseam.text.invisible import one_line

PRESENTATION = "ppt/presentation.xml"
# Shapes whose tops are within the same fifth of an inch stand side by side.
BAND = 182_880

_MARK = "\ufdd0"  # Unicode sets this aside for a program's own use.
_MARK_SHAPE = (
    '<p:sp xmlns:p="{namespace}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    "<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
)
_SHAPES = frozenset({"sp", "grpSp", "graphicFrame", "pic", "cxnSp", "AlternateContent"})
_FALSE = ("0", "false")


def read_slides(archive: Archive, url: str | None) -> Document:
    archive.check_size(MAX_DOCUMENT_BYTES)
    relations = archive.relations(PRESENTATION)
    prepared, hidden = {}, set()
    for number, entry in enumerate(archive.xml(PRESENTATION).iterfind("{*}sldIdLst/*"), 1):
        try:
            name = relations[relation_id(entry)].target
            slide = minidom.parseString(archive.read(name))
        except (KeyError, ExpatError) as error:
            raise damaged() from error
        if slide.documentElement and slide.documentElement.getAttribute("show") in _FALSE:
            hidden.add(number)
        prepared[name] = _prepared(slide, number)
    if not prepared:
        return Document(title=archive.title(), markdown="", text="")

    parsed = parse(archive.repacked(prepared))
    slides = {number: blocks for number, blocks in _by_slide(parsed) if number not in hidden}
    writer = Writer(parsed, url)
    markdown = "\n\n".join(_slide(number, blocks, writer) for number, blocks in slides.items())
    text = "\n\n".join(line for blocks in slides.values() for line in plain_text(blocks))
    document = markdown_document(markdown, text=text, title=archive.title())
    return attrs.evolve(
        document,
        anchors=tuple(_with_numbers(document, list(slides))),
        notice=f"Hidden slides are left out: {ranges(sorted(hidden))}." if hidden else None,
    )


def _prepared(slide: minidom.Document, number: int) -> bytes:
    for run in slide.getElementsByTagNameNS("*", "r"):
        _mend_shift(run)
    for tree in slide.getElementsByTagNameNS("*", "spTree")[:1]:
        source = _MARK_SHAPE.format(namespace=tree.namespaceURI, text=f"{_MARK}{number}")
        mark = minidom.parseString(source).getElementsByTagNameNS("*", "sp")[0]
        children = (node for node in tree.childNodes if isinstance(node, minidom.Element))
        shapes = sorted((each for each in children if each.localName in _SHAPES), key=_place)
        for shape in (slide.importNode(mark, True), *shapes):
            tree.appendChild(shape)
    return slide.toxml("utf-8")


def _mend_shift(run: minidom.Element) -> None:
    shifts = [each.getAttribute("baseline") for each in run.getElementsByTagNameNS("*", "rPr")]
    if shifts and shifts[0].strip("0%"):
        for element in run.getElementsByTagNameNS("*", "t"):
            if isinstance(text := element.firstChild, minidom.Text):
                text.data = shifted(text.data, is_raised=not shifts[0].startswith("-"))


def _place(shape: minidom.Element) -> tuple[int, int, int]:
    """The title, then what the slide's layout places, then the rest by row and from the left."""
    roles = [each.getAttribute("type") for each in shape.getElementsByTagNameNS("*", "ph")]
    if roles and roles[0] in ("title", "ctrTitle"):
        return 0, 0, 0
    try:
        corner = shape.getElementsByTagNameNS("*", "off")[0]
        return 2, int(corner.getAttribute("y")) // BAND, int(corner.getAttribute("x"))
    except (IndexError, ValueError):
        return 1, 0, 0


def _by_slide(parsed: anydoc.Document) -> list[tuple[int, list[anydoc.Block]]]:
    slides: list[tuple[int, list[anydoc.Block]]] = []
    for block in parsed.blocks:
        text = "".join(plain_text([block]))
        if text == f"{_MARK}{len(slides) + 1}":
            slides.append((len(slides) + 1, []))
        elif slides:
            slides[-1][1].append(block)
    return slides


def _slide(number: int, blocks: list[anydoc.Block], writer: Writer) -> str:
    label = f"Slide {number}"
    if blocks and blocks[0].kind == "heading":
        label += ": " + escape(one_line("".join(plain_text(blocks[:1]))))
        blocks = blocks[1:]
    notes = ""
    if blocks and blocks[-1].kind == "block_quote":
        blocks, notes = blocks[:-1], f"Speaker notes:\n\n{writer.blocks(blocks[-1:])}"
    return "\n\n".join(filter(None, (heading(2, label), writer.blocks(blocks, demote=1), notes)))


def _with_numbers(document: Document, numbers: list[int]) -> Iterator[Anchor]:
    """The anchors, and for each slide also `page=N`, as in a PDF of the deck."""
    starts = (each.offset for each in document.outline if each.level == 2)
    number_at = dict(zip(starts, numbers, strict=False))
    for anchor in document.anchors:
        yield anchor
        if number := number_at.pop(anchor.start, None):
            yield attrs.evolve(anchor, name=f"page={number}")
