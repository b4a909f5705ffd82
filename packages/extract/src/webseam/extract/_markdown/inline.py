"""Render the runs of one block: emphasis, code, formulas, links and images."""

import re
from itertools import groupby
from operator import itemgetter

from webseam.extract._dom.layout import Attributes, Block, Run, Style
from webseam.extract._markdown.escape import code_span, escape, formula
from webseam.extract._text import one_line
from webseam.extract._urls import Resolver

MAX_ALT_LENGTH = 500
MAX_JOINED_LENGTH = 20_000  # Joining without end would take quadratic time.
ICON_PIXELS = 32

_DELIMITERS = {
    Style.EMPHASIS: ("*", "*"),
    Style.STRONG: ("**", "**"),
    Style.STRUCK: (" ~~", "~~ "),  # Spaced, so that it holds whatever it touches.
    Style.SUPERSCRIPT: ("<sup>", "</sup>"),
    Style.SUBSCRIPT: ("<sub>", "</sub>"),
}
_EMPHASES = frozenset({Style.EMPHASIS, Style.STRONG})
_DECORATION = re.compile(r"avatar|emoji|smilie|smiley|\bicon\b")
_EDGE: Run = ("\n", -1, None)
_STYLE, _LINK = itemgetter(1), itemgetter(2)
_SPACES = re.compile(r"  +")


class InlineRenderer:
    """Renders blocks in order, so that a card wrapped in one link gives its address once."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._last_link: str | None = None
        self._last_heading_link: str | None = None
        self._last_image: str | None = None

    def lines(self, block: Block, *, is_heading: bool = False) -> list[str]:
        """The block's lines, not yet escaped against opening a Markdown block."""
        runs = block.runs
        if block.text and not any(map(_STYLE, runs)):  # Most blocks are plain, or one plain link.
            if not block.linked:
                return [escape(block.text)]
            if len(runs) == 1 or (len(runs) == 2 and runs[1][0].isspace()):
                link = self._address(runs[0][2], self._repeats(block, is_heading), is_heading)
                return [f"[{escape(block.text)}]({link})" if link else escape(block.text)]
        runs = self._prepare(block, is_heading)
        if len(runs) > 1 and not _EMPHASES.isdisjoint(map(_STYLE, runs)):
            runs = _drop_unwritable(runs)
        markdown = _write(runs)
        if "  " in markdown:
            markdown = _SPACES.sub(" ", markdown)
        return list(filter(None, map(str.strip, markdown.split("\n"))))

    def _repeats(self, block: Block, is_heading: bool) -> str | None:
        """The link that the block only continues. A card's heading has it in any case."""
        repeated = self._last_heading_link if is_heading else self._last_link
        if block.linked:
            self._last_link = next(filter(None, map(_LINK, reversed(block.runs))), None)
            if is_heading:
                self._last_heading_link = self._last_link
        return repeated

    def _address(self, reference: str | None, repeated: str | None, is_heading: bool) -> str | None:
        # Identity, not equality: only runs within the same `a` element share one string.
        if not reference or reference is repeated or (is_heading and reference[0] == "#"):
            return None
        return self._resolver.link(reference)

    def _prepare(self, block: Block, is_heading: bool) -> list[Run]:
        """Resolve links and images, drop styling that says nothing, and join runs that match."""
        images = iter(block.images)
        repeated = self._repeats(block, is_heading)
        runs: list[Run] = []
        before = _EDGE
        for text, style, link in block.runs:
            if style == Style.IMAGE:
                # Its link mostly leads to a larger copy, or repeats the caption's.
                (text, style), link = self._image(next(images), in_text=bool(block.text)), None
            elif link:
                link = self._address(link, repeated, is_heading)
            if style < Style.BREAK:
                text = text if text.isprintable() else _collapse(text)
                is_blank = style != before[1] and not text.strip()
                if is_blank or (style <= Style.STRONG and (link or is_heading)):
                    style = Style.PLAIN
            if style == before[1] and link == before[2] and len(before[0]) < MAX_JOINED_LENGTH:
                runs[-1] = before = (before[0] + text, style, link)
            elif text:
                runs.append(before := (text, style, link))
        return runs

    def _image(self, attributes: Attributes, *, in_text: bool) -> tuple[str, int]:
        """Markdown for an image, or the plain text that stands for it."""
        alt = one_line(attributes.get("alt") or "")[:MAX_ALT_LENGTH]
        if _is_decoration(attributes):
            is_emoji = in_text and (len(alt) <= 2 or alt[0] == alt[-1] == ":")
            return alt if is_emoji else "", Style.PLAIN
        address = self._resolver.image(attributes)
        if address is None:
            return f" (Image: {alt}) " if alt else "", Style.PLAIN
        if address == self._last_image:
            return "", Style.PLAIN
        self._last_image = address
        return f"![{escape(alt)}]({address})", Style.IMAGE


def _collapse(text: str) -> str:
    return " " if text.isspace() else one_line(f"|{text}|")[1:-1]


def _is_decoration(attributes: Attributes) -> bool:
    if _DECORATION.search(attributes.get("class") or ""):
        return True
    if "width" not in attributes and "height" not in attributes:
        return False
    sizes = [attributes.get("width") or "", attributes.get("height") or ""]
    pixels = [int(size) for size in sizes if size.isdecimal() and len(size) < 6]
    is_lazy = "data-src" in attributes or "srcset" in attributes
    return bool(pixels) and max(pixels) <= ICON_PIXELS and not (is_lazy and max(pixels) <= 1)


def _drop_unwritable(runs: list[Run]) -> list[Run]:
    """Unstyle emphasis whose asterisks Markdown would print, as it does in `**a:**b`."""
    kept = [_EDGE]
    for (text, style, link), after in zip(runs, [*runs[1:], _EDGE], strict=True):
        before = kept[-1]
        if style in _EMPHASES and not (
            _can_touch(text[0], before[0][-1], before[1])
            and _can_touch(text[-1], after[0][0], after[1])
        ):
            style = Style.PLAIN
        if style == before[1] and link == before[2] and len(before[0]) < MAX_JOINED_LENGTH:
            kept[-1] = (before[0] + text, style, link)
        else:
            kept.append((text, style, link))
    return kept[1:]


def _can_touch(inside: str, outside: str, outside_style: int) -> bool:
    if inside.isspace() or outside.isspace():
        return True
    return outside_style == Style.PLAIN and (inside.isalnum() or outside in ".,;:?()\"'")


def _write(runs: list[Run]) -> str:
    pieces = [""]
    for link, group in groupby(runs, _LINK):
        label = "".join(
            [_styled(text, style) if style else escape(text) for text, style, _ in group]
        )
        if link and label.strip():
            label = _around(label.replace("\n", " "), "[", f"]({link})")
            if pieces[-1].endswith("!") and label[0] == "[":
                pieces[-1] = pieces[-1][:-1] + "\\!"
        pieces.append(label)
    return "".join(pieces)


def _styled(text: str, style: int) -> str:
    if style in _DELIMITERS:
        return _around(escape(text), *_DELIMITERS[style])
    if style == Style.CODE:
        return text.replace(text.strip(), code_span(text.strip()), 1) if text.strip() else text
    if style == Style.MATH:
        return formula(text, display=False)
    if style == Style.DISPLAY_MATH:
        return f"\n{formula(text, display=True)}\n"
    return text


def _around(text: str, opening: str, closing: str) -> str:
    """Wrap text, leaving the spaces at its ends outside."""
    core = text.strip()
    return text.replace(core, f"{opening}{core}{closing}", 1) if core else text
