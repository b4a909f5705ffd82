"""Put the segments of a streamed page where its scripts would.

A server that streams sends a placeholder first, and later the content in a hidden element, with
a script that names both by id. Segments come in any order, and may hold placeholders themselves.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webseam.extract._dom.page import Page

MAX_SEGMENTS = 2_000
MAX_DEPTH = 200
MAX_SCRIPT_LENGTH = 2_000
MAX_LOOKUPS = 50
MAX_FALLBACK_NODES = 100
MAX_SPINNER_LENGTH = 200

_QUOTED_ID = re.compile(r"""["']#?([A-Za-z0-9][\w:.-]{0,63})["']""")
_CALL = re.compile(rf"\(\s*{_QUOTED_ID.pattern}\s*,\s*{_QUOTED_ID.pattern}")
_MOVES = re.compile(r"replaceWith|replaceChild|appendChild|innerHTML")
_REACT_SEGMENT = re.compile(r"([\w-]*)S:([0-9a-f]+)")
_SLOTS = frozenset({"article", "div", "main", "section", "span"})
# React sets these comments around what it shows while a segment is awaited.
_OPENINGS = frozenset({"$", "$?", "$!", "$~"})
_CLOSING = "/$"


def with_segments_placed(page: Page) -> Page:
    """The page itself if it was not streamed. Otherwise its tree is changed, and listed anew."""
    tree = page.tree
    children = list(tree.body.iter()) if tree.body else []
    placeholders = {node.id: node for node in page.by_tag["template"] if node.id}
    has_templates = bool(placeholders) or any("S:" in (child.id or "") for child in children)
    if has_templates:
        _fill_templates(tree, placeholders)
    late_segments = list(islice(_late_segments(children), MAX_LOOKUPS))
    for segment, slot_id in late_segments:
        slot = tree.css_first(f'[id="{slot_id}"]')
        if slot is not None and slot.tag in _SLOTS and not _may_hold(segment, slot):
            _fill_slot(slot, segment)
    return Page(tree) if has_templates or late_segments else page


def _fill_templates(tree: LexborHTMLParser, placeholders: dict[str, LexborNode]) -> None:
    """React's way, in which an empty `template` marks each place."""
    candidates = tree.css("[hidden][id], table[hidden] [id*='S:']")[:MAX_SEGMENTS]
    segments = {node.id: node for node in candidates if node.id}
    for segment_id, placeholder_id in _pairs(tree, list(segments)):
        if segment_id not in segments or placeholder_id not in placeholders:
            continue
        if not _may_hold(segments[segment_id], placeholders[placeholder_id]):
            _replace(placeholders.pop(placeholder_id), segments.pop(segment_id))
    for segment_id, segment in segments.items():
        if _REACT_SEGMENT.fullmatch(segment_id) and "hidden" in segment.attrs:
            del segment.attrs["hidden"]  # Its place is unknown, so it is read where it stands.


def _late_segments(children: list[LexborNode]) -> Iterator[tuple[LexborNode, str]]:
    """Hidden children of the body, each with the one other id in the script that moves it."""
    for segment, script in pairwise(children):
        if script.tag != "script" or not segment.id:
            continue
        is_hidden = segment.tag == "template" or "hidden" in segment.attributes
        if not is_hidden or segment.parent is None:
            continue
        source = script.text()
        if len(source) < MAX_SCRIPT_LENGTH and (_MOVES.search(source) or _CALL.search(source)):
            ids = set(_QUOTED_ID.findall(source))
            if len(ids) == 2 and segment.id in ids:
                yield segment, min(ids - {segment.id})


def _fill_slot(slot: LexborNode, segment: LexborNode) -> None:
    """Put a segment in place of the spinner that an ordinary element holds."""
    if len(slot.text(strip=True)) > MAX_SPINNER_LENGTH or _may_hold(slot, segment):
        return
    while (child := slot.first_child) is not None:
        child.decompose(recursive=False)
    content = segment.template_fragments()[0] if segment.tag == "template" else segment
    while (child := content.first_child) is not None:
        slot.insert_child(child, move=True)


def _pairs(tree: LexborHTMLParser, segment_ids: list[str]) -> Iterator[tuple[str, str]]:
    """Ids that may be a segment's and its placeholder's: as scripts say, and then by number."""
    sources = (script.text() for script in tree.tags("script") if segment_ids)
    for source in sources:
        for first, second in _CALL.findall(source[-MAX_SCRIPT_LENGTH:]):
            yield first, second
            yield second, first
    for found in filter(None, map(_REACT_SEGMENT.fullmatch, segment_ids)):
        for kind in "BP":
            yield found[0], f"{found[1]}{kind}:{found[2]}"


def _may_hold(outer: LexborNode, inner: LexborNode) -> bool:
    """Moving an element into itself would tie the tree in a loop."""
    node = inner
    for _ in range(MAX_DEPTH):
        if node.mem_id == outer.mem_id:
            return True
        if node.parent is None:
            return node.is_element_node  # It went with the fallback around it.
        node = node.parent
    return True


def _replace(placeholder: LexborNode, segment: LexborNode) -> None:
    fallback = _fallback(placeholder)
    while (child := segment.first_child) is not None:
        placeholder.insert_before(child, move=True)
    for node in (placeholder, segment, *fallback):
        node.decompose(recursive=False)


def _fallback(placeholder: LexborNode) -> list[LexborNode]:
    """The spinner or skeleton after a placeholder."""
    opening = placeholder.prev
    if opening is None or opening.comment_content not in _OPENINGS:
        return []
    nodes: list[LexborNode] = []
    depth = 1
    node = placeholder.next
    while node is not None and len(nodes) < MAX_FALLBACK_NODES:
        comment = node.comment_content
        depth += (comment in _OPENINGS) - (comment == _CLOSING)
        if depth == 0:
            return nodes
        nodes.append(node)
        node = node.next
    return []
