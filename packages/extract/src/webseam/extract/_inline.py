"""Render the runs of one block: emphasis, code, formulas, links and images."""

import re
from itertools import groupby
from operator import itemgetter

from webseam.extract._escape import code_span, escape, formula
from webseam.extract._page import Attributes, Block, Run, Style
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
_EMPHASES = (Style.EMPHASIS, Style.STRONG)
_DECORATION = re.compile(r"avatar|emoji|smilie|smiley|\bicon\b")
_EDGE: Run = ("\n", -1, None)
_LINK = itemgetter(2)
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
        if len(runs) != 1 or runs[0][1] or runs[0][2]:
            runs = self._prepare(block, is_heading)
        if len(runs) == 1 and not runs[0][1] and not runs[0][2] and not block.images:
            self._last_link = block.runs[0][2]
            return [escape(block.text)]
        markdown = _write(_drop_unwritable(runs) if len(runs) > 1 else runs)
        if "  " in markdown:
            markdown = _SPACES.sub(" ", markdown)
        return [line for line in map(str.strip, markdown.split("\n")) if line]

    def _prepare(self, block: Block, is_heading: bool) -> list[Run]:
        """Resolve links and images, drop styling that says nothing, and join runs that match."""
        images = iter(block.images)
        repeated = self._last_heading_link if is_heading else self._last_link
        if is_heading and block.runs:
            self._last_heading_link = block.runs[0][2]
        runs: list[Run] = []
        for text, style, reference in block.runs:
            link = None
            if reference and reference is not repeated and not (is_heading and reference[0] == "#"):
                link = self._resolver.link(reference)
            if style == Style.IMAGE:
                text, style = self._image(next(images), in_text=bool(block.text))
                if style == Style.IMAGE:
                    link = None  # It mostly leads to a larger copy, or repeats the caption's.
            elif style != Style.BREAK:
                text = text if text.isprintable() else _collapse(text)
                if not text.strip():
                    style = runs[-1][1] if runs and runs[-1][1] == style else Style.PLAIN
                else:
                    self._last_link = reference
                if style <= Style.STRONG and (link or is_heading):
                    style = Style.PLAIN
            if (
                runs
                and runs[-1][1] == style
                and runs[-1][2] == link
                and len(runs[-1][0]) < MAX_JOINED_LENGTH
            ):
                runs[-1] = (runs[-1][0] + text, style, link)
            elif text:
                runs.append((text, style, link))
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
    return one_line(f"|{text}|")[1:-1]


def _is_decoration(attributes: Attributes) -> bool:
    if _DECORATION.search(attributes.get("class") or ""):
        return True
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
