"""Put the segments of a streamed page where its scripts would.

A server that streams sends a placeholder first, and later the content in a hidden element, with
a script that names both by id. Segments come in any order, and may hold placeholders themselves.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_SEGMENTS = 2_000
MAX_DEPTH = 200

_CALL = re.compile(r"""\(\s*["']([\w:.-]{1,64})["']\s*,\s*["']([\w:.-]{1,64})["']""")
_REACT_SEGMENT = re.compile(r"([\w-]*)S:([0-9a-f]+)")
# React sets these comments around what it shows while a segment is awaited.
_OPENINGS = frozenset({"$", "$?", "$!", "$~"})
_CLOSING = "/$"


def place_segments(tree: LexborHTMLParser) -> None:
    placeholders = {node.id: node for node in tree.tags("template") if node.id}
    if not placeholders and b'S:0"' not in tree.raw_html:
        return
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


def _pairs(tree: LexborHTMLParser, segment_ids: list[str]) -> Iterator[tuple[str, str]]:
    """Ids that may be a segment's and its placeholder's: as scripts say, and then by number."""
    for script in tree.tags("script") if segment_ids else ():
        for first, second in _CALL.findall(script.text()):
            yield first, second
            yield second, first
    for found in filter(None, map(_REACT_SEGMENT.fullmatch, segment_ids)):
        for kind in "BP":
            yield found[0], f"{found[1]}{kind}:{found[2]}"


def _may_hold(segment: LexborNode, placeholder: LexborNode) -> bool:
    """Moving an element into itself would tie the tree in a loop."""
    node = placeholder
    for _ in range(MAX_DEPTH):
        if node.mem_id == segment.mem_id:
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
    while node is not None:
        comment = node.comment_content
        depth += (comment in _OPENINGS) - (comment == _CLOSING)
        if depth == 0:
            return nodes
        nodes.append(node)
        node = node.next
    return []
