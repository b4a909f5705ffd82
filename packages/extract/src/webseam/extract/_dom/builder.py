"""Gather the runs of text that the walk meets into blocks, and the blocks into boxes."""

from webseam.extract._dom.layout import Attributes, Block, Box, Run, Style, Target, names
from webseam.extract._dom.white_space import is_wrapped_chinese, without_wrapping
from webseam.text.invisible import one_line

MAX_BOXES = 250_000
MAX_INLINE_NAMES = 64

_BREAK: Run = ("\n", Style.BREAK, None)
_PARENTHESIS: Run = (" (", Style.PLAIN, None)


class LayoutFull(Exception):
    """The page has more boxes than are read. The message says so to the user."""


class Builder:
    """A layout in the making.

    `box`, `style` and `link` apply to whatever is added next. `runs` is the unfinished block,
    which ends whenever a box opens or closes. So a block never crosses the edge of a box.
    """

    def __init__(self) -> None:
        self.box = Box("body", {}, "", "", None, 0, 0, 0)
        self.style = Style.PLAIN
        self.link: str | None = None
        self.boxes = [self.box]
        self.blocks: list[Block] = []
        self.targets: list[Target] = []
        self.tick_marks: list[int] = []  # The blocks that have a checkbox.
        self.runs: list[Run] = []
        self.inlines = ""
        self._images: list[Attributes] = []
        self._linked = 0
        # Most boxes have no attribute but a class, which they share. That keeps the layout small.
        self._class_only: dict[str, tuple[str, Attributes]] = {}

    def open_box(self, tag: str, attributes: Attributes) -> None:
        if self.runs:
            self.end_block()
        parent, index = self.box, len(self.boxes)
        if index == MAX_BOXES:
            raise LayoutFull(f"Only the first {MAX_BOXES:,} paragraphs, items and cells were read.")
        classes = attributes.get("class") or ""
        if len(attributes) == bool(classes):
            classes, attributes = self._class_only.setdefault(classes, (classes, attributes))
            all_names = classes
        else:
            all_names = names(attributes)
        depth, start = parent.depth + 1, len(self.blocks)
        self.box = box = Box(tag, attributes, classes, all_names, parent, index, depth, start)
        self.boxes.append(box)

    def close_box(self, parent: Box) -> None:
        if self.runs:
            self.end_block()
        self.inlines = ""
        self.box.end = len(self.blocks)
        self.box = parent

    def finish(self) -> None:
        """Close the body, and all that is still open in it."""
        while self.box.parent is not None:
            self.close_box(self.box.parent)
        self.close_box(self.box)

    def end_block(self) -> None:
        runs, images = self.runs, self._images
        text = runs[0][0] if len(runs) == 1 else "".join([run[0] for run in runs])
        if not text.isascii() and is_wrapped_chinese(text):
            runs = without_wrapping(runs)
            text = "".join([run[0] for run in runs])
        text = one_line(text)
        if text or images:
            inlines = self.inlines[:MAX_INLINE_NAMES]
            self.blocks.append(Block(self.box, text, runs, images, inlines, self._linked))
        self.runs = []
        self.inlines = ""
        self._images = []
        self._linked = 0

    def add_text(self, text: str) -> None:
        if self.link is not None:
            self._linked += len(text.strip())
        self.runs.append((text, self.style, self.link))

    def add_lines(self, text: str) -> None:
        """Add text whose line feeds are real."""
        for number, line in enumerate(text.split("\n")):
            if number:
                self.add_break()
            if line.strip() or (line and self.runs):
                self.add_text(line)

    def add_plain(self, text: str) -> None:
        """Add words that the page does not hold as text, free of the style and link in force."""
        self.runs.append((text, Style.PLAIN, None))

    def open_parenthesis(self) -> None:
        self.runs.append(_PARENTHESIS)

    def close_parenthesis(self) -> None:
        """End a remark, or take back the opening of one that has no text."""
        runs = self.runs
        while runs and runs[-1][0].isspace():
            runs.pop()
        if runs and runs[-1] is _PARENTHESIS:
            runs.pop()
        elif runs:
            self.add_plain(")")

    def add_gap(self) -> None:
        """Add a space, within the link if there is one on both sides."""
        self.runs.append((" ", Style.PLAIN, self.link if self.runs[-1][2] else None))

    def add_break(self) -> None:
        """End a line. A second break in a row ends the block."""
        runs = self.runs
        while runs and runs[-1] is not _BREAK and runs[-1][0].isspace():
            runs.pop()
        if runs and runs[-1] is _BREAK:
            self.end_block()
        elif runs:
            runs.append(_BREAK)

    def add_image(self, attributes: Attributes, style: int = Style.IMAGE) -> None:
        self._images.append(attributes)
        self.runs.append(("", style, self.link))

    def add_code(self, code: str, language: str, attributes: Attributes) -> None:
        """Add a sample, as a block in a box of its own."""
        parent = self.box
        self.open_box("pre", attributes)
        if code:
            self.blocks.append(
                Block(self.box, code, [(code, Style.CODE, None)], [], "", 0, language)
            )
        self.close_box(parent)

    def add_target(self, name: str | None) -> None:
        if name:
            self.targets.append((name, len(self.blocks), len(self.runs)))

    def add_targets(self, tag: str, attributes: Attributes) -> None:
        """Add each name by which a fragment can call an element."""
        self.add_target(attributes.get("id"))
        if tag == "a":
            self.add_target(attributes.get("name"))
