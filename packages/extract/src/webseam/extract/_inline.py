"""Render the runs of one block: emphasis, code, formulas, links and images."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from webseam.extract._escape import code_span, escape, formula
from webseam.extract._page import Attributes, Block, Run, Style
from webseam.extract._text import one_line, visible
from webseam.extract._urls import Resolver

MAX_ALT_LENGTH = 500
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
_SPACES = re.compile(r"  +")


class InlineRenderer:
    """Renders blocks in order, so that a card wrapped in one link gives its address once."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._last_link: str | None = None
        self._last_image: str | None = None

    def lines(self, block: Block, *, is_heading: bool = False) -> list[str]:
        """The block's lines, not yet escaped against opening a Markdown block."""
        if len(block.runs) == 1 and block.runs[0][1:] == (Style.PLAIN, None):
            self._last_link = None
            return [escape(block.text)]
        runs = self._prepare(block, is_heading)
        markdown = ""
        for link, group in groupby(_merge(_drop_unwritable(_merge(runs))), itemgetter(2)):
            label = "".join(_styled(text, style) for text, style, _ in group)
            if link and label.strip():
                label = _around(label.replace("\n", " "), "[", f"]({link})")
            if markdown.endswith("!") and label.startswith("["):
                markdown = markdown[:-1] + "\\!"
            markdown += label
        return [line for line in map(str.strip, _SPACES.sub(" ", markdown).split("\n")) if line]

    def _prepare(self, block: Block, is_heading: bool) -> Iterator[Run]:
        """Resolve links and images, and drop the styling that says nothing."""
        images = iter(block.images)
        repeated = None if is_heading else self._last_link
        for text, style, reference in block.runs:
            is_self_link = is_heading and reference is not None and reference.startswith("#")
            wanted = reference and reference is not repeated and not is_self_link
            link = self._resolver.link(reference) if wanted else None
            if style is Style.IMAGE:
                attributes = next(images)
                if image := self._image(attributes):
                    # A picture's link mostly leads to a larger copy, or repeats its caption's.
                    yield image, style, link if block.text else None
                elif block.text and _DECORATION.search(attributes.get("class") or ""):
                    yield _emoji(attributes), Style.PLAIN, link
                continue
            if (link or is_heading) and style in _EMPHASES:
                style = Style.PLAIN
            if style is not Style.BREAK:
                text = _collapse(text)
            if text.strip():
                self._last_link = reference
            yield text, style, link

    def _image(self, attributes: Attributes) -> str | None:
        if _is_decoration(attributes):
            return None
        alt = escape(one_line(attributes.get("alt") or "")[:MAX_ALT_LENGTH])
        address = self._resolver.image(attributes)
        if address is None:
            return f" (Image: {alt}) " if alt else None
        if address == self._last_image:
            return None
        self._last_image = address
        return f"![{alt}]({address})"


def _collapse(text: str) -> str:
    if text.isprintable():
        return text
    return " ".join(visible(" ".join(f"|{text}|".split())).split())[1:-1]


def _is_decoration(attributes: Attributes) -> bool:
    if _DECORATION.search(attributes.get("class") or ""):
        return True
    sizes = [attributes.get("width") or "", attributes.get("height") or ""]
    pixels = [int(size) for size in sizes if size.isdecimal() and len(size) < 6]
    is_lazy = "data-src" in attributes or "srcset" in attributes
    return bool(pixels) and max(pixels) <= ICON_PIXELS and not (is_lazy and max(pixels) <= 1)


def _emoji(attributes: Attributes) -> str:
    alt = one_line(attributes.get("alt") or "")
    return alt if len(alt) <= 2 or (alt[0] == ":" and len(alt) < 30) else ""


def _merge(runs: Iterator[Run]) -> list[Run]:
    return [
        ("".join(run[0] for run in group), style, link)
        for (style, link), group in groupby((run for run in runs if run[0]), itemgetter(1, 2))
    ]


def _drop_unwritable(runs: list[Run]) -> Iterator[Run]:
    """Unstyle emphasis whose asterisks Markdown would print, as it does in `**a:**b`."""
    edge: Run = (" ", Style.PLAIN, None)
    for before, run, after in zip([edge, *runs], runs, [*runs[1:], edge], strict=False):
        text, style, link = run
        if style is not Style.BREAK and text.isspace():
            style = Style.PLAIN
        elif style in _EMPHASES:
            opens = _can_touch(text[0], before[0][-1], before[1])
            style = style if opens and _can_touch(text[-1], after[0][0], after[1]) else Style.PLAIN
        yield text, style, link


def _can_touch(inside: str, outside: str, outside_style: Style) -> bool:
    if inside.isspace() or outside.isspace():
        return True
    return outside_style is Style.PLAIN and (inside.isalnum() or outside in ".,;:?()\"'")


def _styled(text: str, style: Style) -> str:
    if style is Style.PLAIN:
        return escape(text)
    if style is Style.CODE:
        return text.replace(text.strip(), code_span(text.strip()), 1)
    if style is Style.MATH:
        return formula(text, display=False)
    if style is Style.DISPLAY_MATH:
        return f"\n{formula(text, display=True)}\n"
    if style in _DELIMITERS:
        return _around(escape(text), *_DELIMITERS[style])
    return text


def _around(text: str, opening: str, closing: str) -> str:
    """Wrap text, leaving the spaces at its ends outside."""
    core = text.strip()
    return text.replace(core, f"{opening}{core}{closing}", 1)
