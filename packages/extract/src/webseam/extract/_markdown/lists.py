"""Set Markdown inside the list items and quotes that hold it.

An item is marked as the page marks it. Indents stay narrow whatever the page does, since every
line within an item pays for them: nesting is capped, and a marker that Markdown lacks or that
would be too wide is written as text after a bullet.
"""

import re
from bisect import bisect_left

from webseam.extract._dom.layout import Box

MAX_NESTING = 8
MAX_NUMBER = 9_999
MAX_NUMBERED_INDENT = 12

Containers = tuple[Box, ...]  # The items and quotes around a block, outermost first.

_LISTS = frozenset({"ul", "ol", "menu"})
_NESTING = _LISTS | {"li", "blockquote"}
_BULLETS: dict[str | None, str] = {"true": "- ☑ ", "false": "- ☐ "}
_NUMBER = re.compile(r"\s*-?\d{1,9}\s*")
_STYLE_TYPE = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
_NUMERALS = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


class Indenter:
    """Indents the blocks of one page, in order. `headings` are the blocks that are headings."""

    def __init__(self, boxes: list[Box], headings: list[int]) -> None:
        self._boxes = boxes
        self._headings = headings
        self._containers: dict[Box | None, Containers] = {None: ()}
        self._indents: dict[Box, str] = {}  # For each item that has had its marker.
        self._last_items: dict[Box | None, Box] = {}  # By list.
        self._numbers: dict[Box, int] = {}
        self._previous: Containers = ()

    def place(self, markdown: str, box: Box) -> tuple[str, str]:
        """What parts a block from the one before, and the block with its markers and indents."""
        holder = box if box.tag in _NESTING else box.parent
        containers = self._containers.get(holder)
        if containers is None:
            containers = self._find_containers(holder)
        previous, self._previous = self._previous, containers
        if not containers:
            return "\n\n", markdown
        separator = self._separator(previous, containers)
        first = ""
        for container in containers:
            is_new = container.tag == "li" and container not in self._indents
            first += self._open(container, len(first)) if is_new else self._indent(container)
        return separator, first + self.continued(markdown)

    def continued(self, markdown: str) -> str:
        """Indent all lines but the first, as further lines of the block placed last."""
        if not self._previous or "\n" not in markdown:
            return markdown
        indent = "".join(map(self._indent, self._previous))
        head, *tail = markdown.split("\n")
        return "\n".join([head, *(indent + line if line else indent.rstrip() for line in tail)])

    def _find_containers(self, box: Box | None) -> Containers:
        known = self._containers
        unknown = []
        ancestor = box
        while ancestor is not None and ancestor not in known:
            unknown.append(ancestor)
            ancestor = ancestor.parent
        containers = known[ancestor]
        for inner in reversed(unknown):
            if inner.tag in _NESTING and len(containers) < MAX_NESTING:
                containers = self._nest(containers, inner)
            known[inner] = containers
        return containers

    def _nest(self, containers: Containers, box: Box) -> Containers:
        if box.tag == "blockquote":
            return (*containers, box)
        last_item = self._last_items.get(box.parent)
        if box.tag in _LISTS:  # Editors put a list after the item that it belongs to.
            is_beside = last_item is not None and _list_of(box).tag in _LISTS
            return (*containers, last_item) if last_item and is_beside else containers
        if last_item is not None and self._is_only_a_list(box):
            return (*containers, last_item)
        if _list_of(box).tag != "ol" and self._holds_heading(box):
            return containers  # A section or a card, which its heading marks well enough.
        self._last_items[box.parent] = box
        return (*containers, box)

    def _is_only_a_list(self, item: Box) -> bool:
        first = self._boxes[min(item.index + 1, len(self._boxes) - 1)]
        return first.tag in _LISTS and (first.start, first.end) == (item.start, item.end)

    def _holds_heading(self, box: Box) -> bool:
        return bisect_left(self._headings, box.start) < bisect_left(self._headings, box.end)

    def _separator(self, previous: Containers, containers: Containers) -> str:
        """A blank line, except before the next item of the same list."""
        if not previous:
            return "\n\n"
        item = containers[-1]
        if item.tag == "li" and item not in self._indents:
            is_sibling = item.parent in [box.parent for box in previous]
            is_nested = previous[-1].tag == "li" and previous == containers[:-1]
            # Only a list that counts from 1 may interrupt a paragraph.
            if is_sibling or (is_nested and self._number(item) in (None, 1)):
                return "\n"
        shared = [box for box, other in zip(containers, previous, strict=False) if box is other]
        return f"\n{''.join(map(self._indent, shared)).rstrip()}\n"

    def _indent(self, container: Box) -> str:
        return self._indents[container] if container.tag == "li" else "> "

    def _open(self, item: Box, indent: int) -> str:
        """An item's marker."""
        self._indents[item] = "  "
        number = self._number(item)
        if number is None:
            return _BULLETS.get(item.attributes.get("aria-checked"), "- ")
        if label := _lettered(number, item):
            return f"- {label}. "
        marker = f"{number}. "
        if not 0 <= number <= MAX_NUMBER or indent + len(marker) > MAX_NUMBERED_INDENT:
            return f"- {number}\\. "
        self._indents[item] = " " * len(marker)
        return marker

    def _number(self, item: Box) -> int | None:
        owner = _list_of(item)
        if owner.tag != "ol":
            return None
        if item not in self._numbers:
            self._count(owner)
        return self._numbers[item]

    def _count(self, owner: Box) -> None:
        """Number all of a list's items, since those that are not shown count too."""
        items = []
        for index in range(owner.index + 1, len(self._boxes)):
            box = self._boxes[index]
            if box.depth <= owner.depth:
                break
            if box.tag == "li" and _list_of(box) is owner:
                items.append(box)
        step = -1 if "reversed" in owner.attributes else 1
        number = _stated(owner, "start", 1 if step == 1 else len(items))
        for item in items:
            self._numbers[item] = number = _stated(item, "value", number)
            number += step


def _list_of(item: Box) -> Box:
    """The list that an item is in, directly or through one wrapper."""
    parent = item.parent or item
    return parent.parent if parent.tag == "div" and parent.parent else parent


def _stated(box: Box, name: str, default: int) -> int:
    value = box.attributes.get(name) or ""
    return int(value) if _NUMBER.fullmatch(value) else default


def _lettered(number: int, item: Box) -> str | None:
    """The item's letter or Roman numeral, if its list counts in those."""
    attributes = _list_of(item).attributes
    kind = item.attributes.get("type") or attributes.get("type")
    if styled := _STYLE_TYPE.search(f"{attributes.get('style')} {attributes.get('class')}"):
        kind = "i" if styled[2] == "roman" else "a"
        kind = kind.upper() if styled[1] == "upper" else kind
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4_000:
        return None
    label = _letters(number) if kind in ("a", "A") else _roman(number)
    return label.upper() if kind.isupper() else label


def _letters(number: int) -> str:
    label = ""
    while number:
        number, letter = divmod(number - 1, 26)
        label = chr(ord("a") + letter) + label
    return label


def _roman(number: int) -> str:
    label = ""
    for value, numeral in _NUMERALS:
        count, number = divmod(number, value)
        label += numeral * count
    return label
