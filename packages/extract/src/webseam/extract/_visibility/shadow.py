"""Put the content of templates where a browser would show it."""

from selectolax.lexbor import LexborNode


def fill_slots(template: LexborNode, content: LexborNode) -> None:
    """Move each child of a shadow root's host into its slot. One that has none is never shown."""
    slots = {slot.attrs.get("name") or "": slot for slot in reversed(content.css("slot"))}
    filled = set()
    for child in _children(template.parent):
        if child.mem_id == template.mem_id or child.is_comment_node:
            continue
        name = (child.attrs.get("slot") or "") if child.is_element_node else ""
        if name not in slots:
            child.decompose(recursive=False)
            continue
        if name not in filled:
            filled.add(name)
            for fallback in _children(slots[name]):
                fallback.decompose(recursive=False)
        slots[name].insert_child(child, move=True)


def unwrap(template: LexborNode, content: LexborNode) -> None:
    for child in _children(content):
        template.insert_before(child, move=True)
    template.decompose(recursive=False)


def _children(parent: LexborNode | None) -> list[LexborNode]:
    return list(parent.iter(include_text=True)) if parent else []
