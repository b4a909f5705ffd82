"""Render the runs of one block: emphasis, code, formulas, links and images."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from webseam.extract._dom.layout import CELLS, Attributes, Block, Run, Style, is_within
from webseam.extract._urls import Resolver
from webseam.text.escaping import code_span, escape, escape_prose, formula
from webseam.text.invisible import one_line

MAX_ALT_LENGTH = 500

_DELIMITERS = {
    Style.EMPHASIS: ("*", "*"),
    Style.STRONG: ("**", "**"),
    Style.STRUCK: (" ~~", "~~ "),  # Spaced, so that it holds whatever it touches.
    Style.SUPERSCRIPT: ("<sup>", "</sup>"),
    Style.SUBSCRIPT: ("<sub>", "</sub>"),
}
_EMPHASES = frozenset({Style.EMPHASIS, Style.STRONG})
_NOTHING: Run = ("", Style.PLAIN, None)
_EDGE: Run = ("\n", -1, None)
_TEXT, _STYLE, _LINK, _SETTING = itemgetter(0), itemgetter(1), itemgetter(2), itemgetter(1, 2)
_SPACES = re.compile(r"  +")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|[?#/])", re.I)
_NOTE_NUMBER = re.compile(r"\d{1,3}")
_SOURCE_LINK = re.compile(r"\[\w+\]|source", re.I)


class InlineRenderer:
    """Renders blocks in order, so that a card wrapped in one link gives its address once."""

    def __init__(self, resolver: Resolver, shown: list[Block]) -> None:
        self._resolver = resolver
        self._shown = shown
        self._last_link: str | None = None
        self._last_heading_link: str | None = None
        self._sources: dict[str, Block] = {}  # Each image, and the last block that had it.

    def lines(self, block: Block, *, is_heading: bool = False) -> list[str]:
        """The block's lines, not yet escaped against opening a Markdown block."""
        runs = block.runs
        if block.text and not any(map(_STYLE, runs)):  # Most blocks are plain, or one plain link.
            if not block.linked:
                return [escape_prose(block.text)]
            references = {link for text, _, link in runs if not text.isspace()}
            if len(references) == 1:
                address = self._address(references.pop(), self._continued_link(block, is_heading))
                return [_linked(block.text, address)]
        runs = _join(self._resolve(block, is_heading))
        if len(runs) > 1 and not _EMPHASES.isdisjoint(map(_STYLE, runs)):
            runs = _drop_unwritable(runs)
        markdown = _write(runs)
        if "  " in markdown:
            markdown = _SPACES.sub(" ", markdown)
        return list(filter(None, map(str.strip, markdown.split("\n"))))

    def signature(self, block: Block) -> str:
        """A declaration as one span of code, with any link to its source after it."""
        text, _, link = next(run for run in reversed(block.runs) if run[0].strip())
        label = one_line(text)
        declaration = block.text.removesuffix(label).rstrip()
        address = self._resolver.link_away(link)
        if declaration and address and _SOURCE_LINK.fullmatch(label):
            return f"{code_span(declaration)} [{escape(label.strip('[]'))}]({address})"
        return code_span(block.text)

    def _continued_link(self, block: Block, is_heading: bool) -> str | None:
        """The link that the block only continues. A card's heading has it in any case."""
        continued = self._last_heading_link if is_heading else self._last_link
        if block.linked:
            self._last_link = next(filter(None, map(_LINK, reversed(block.runs))), None)
            if is_heading:
                self._last_heading_link = self._last_link
        return continued

    def _address(self, reference: str | None, continued: str | None) -> str | None:
        # Identity, not equality: only runs within the same `a` element share one string.
        return None if reference is continued else self._resolver.link_away(reference)

    def _resolve(self, block: Block, is_heading: bool) -> list[Run]:
        """Resolve links and images, and drop styling that says nothing."""
        images = iter(block.images)
        continued = self._continued_link(block, is_heading)
        runs: list[Run] = []
        before = _EDGE
        is_tidy = "".join(map(_TEXT, block.runs)).strip(" ") == block.text
        for text, style, reference in block.runs:
            address = None
            if style == Style.IMAGE:
                text, style, address = self._image(next(images), reference, block)
            elif style == Style.EMBED:
                text, style, address = self._embed(next(images))
            elif style != Style.BREAK:
                if not (is_tidy or (text.isascii() and text.isprintable())):
                    text = _collapse(text)
                if reference:
                    address = self._address(reference, continued)
                if style and _needs_no_style(text, style, before, bool(address or is_heading)):
                    style = Style.PLAIN
                if reference and not address and _is_bare_note_number(text, style, before):
                    style = Style.SUPERSCRIPT
            if text:
                runs.append(before := (text, style, address))
        return runs

    def _embed(self, attributes: Attributes) -> Run:
        address = self._resolver.link_away(attributes["src"])
        return (f" {_alt(attributes)} ", Style.PLAIN, address) if address else _NOTHING

    def _image(self, attributes: Attributes, reference: str | None, block: Block) -> Run:
        """An image as Markdown, or the words that stand for it. Its address is given once."""
        alt, source = _alt(attributes), self._resolver.image(attributes)
        if source is None:
            if not alt:
                return _NOTHING
            return f" (Image: {alt}) ", Style.PLAIN, self._destination(reference)
        if reference and not alt and reference in self._references:
            return _NOTHING  # A card's thumbnail, which says nothing that the card does not.
        is_repeated, is_copy = source in self._sources, self._sources.get(source) is block
        self._sources[source] = block
        address = self._destination(reference)
        # A sentence or a cell needs its sign each time, but not a lazy loader's second copy.
        is_needed = not is_copy and (bool(block.text) or is_within(block.box, CELLS, 2))
        if is_repeated and not (is_needed or address):
            return _NOTHING
        if is_repeated and alt:
            return f" {alt} ", Style.PLAIN, address
        return f"![{escape(alt)}]({source})", Style.IMAGE, address

    def _destination(self, reference: str | None) -> str | None:
        """Where an image leads, unless that is a larger copy, or some text leads there too."""
        if not reference or _PICTURE.search(reference) or reference in self._references:
            return None
        self._references.add(reference)
        return self._resolver.link_away(reference)

    @cached_property
    def _references(self) -> set[str | None]:
        """The links that are written already, or will be for their text."""
        linked = (block for block in self._shown if block.linked)
        return {link for block in linked for text, _, link in block.runs if text.strip()}


def _linked(text: str, address: str | None) -> str:
    return f"[{escape(text)}]({address})" if address else escape_prose(text)


def _alt(attributes: Attributes) -> str:
    return one_line(attributes.get("alt") or "")[:MAX_ALT_LENGTH]


def _collapse(text: str) -> str:
    """`one_line`, but with a space left at either end that had any."""
    return " " if text.isspace() else one_line(f"|{text}|")[1:-1]


def _needs_no_style(text: str, style: int, before: Run, stands_out: bool) -> bool:
    """Emphasis adds nothing to a link or a heading, and no style does to a lone space."""
    return (stands_out and style in _EMPHASES) or (style != before[1] and not text.strip())


def _is_bare_note_number(text: str, style: int, before: Run) -> bool:
    """Without its link, the number of a footnote would run into the word before it."""
    last = before[0][-1]
    touches = not last.isspace() and last not in "[(#"
    is_on_line = max(style, before[1]) < Style.SUBSCRIPT
    return touches and is_on_line and _NOTE_NUMBER.fullmatch(text) is not None


def _join(runs: list[Run]) -> list[Run]:
    """Make one run of neighbours with the same style and link."""
    if len(runs) == 1:
        return runs
    groups = groupby(runs, _SETTING)
    return [("".join(map(_TEXT, group)), style, link) for (style, link), group in groups]


def _drop_unwritable(runs: list[Run]) -> list[Run]:
    """Unstyle emphasis whose asterisks Markdown would print, as it does in `**a:**b`."""
    padded = [_EDGE, *runs, _EDGE]
    changed = False
    for index, (text, style, link) in enumerate(runs, 1):
        if style in _EMPHASES:
            before, after = padded[index - 1], padded[index + 1]
            opens = _can_touch(text[0], before[0][-1], before[1])
            if not (opens and _can_touch(text[-1], after[0][0], after[1])):
                padded[index], changed = (text, Style.PLAIN, link), True
    return _join(padded[1:-1]) if changed else runs


def _can_touch(inside: str, outside: str, outside_style: int) -> bool:
    if inside.isspace() or outside.isspace():
        return True
    return outside_style == Style.PLAIN and (inside.isalnum() or outside in ".,;:?()\"'")


def _write(runs: Iterable[Run]) -> str:
    pieces = [""]
    for address, group in groupby(runs, _LINK):
        if address is None:
            pieces += [
                _styled(text, style) if style else escape_prose(text) for text, style, _ in group
            ]
            continue
        label = "".join([_styled(text, style, in_link=True) for text, style, _ in group])
        link = _around(label.replace("\n", " "), "[", f"]({address})")
        if pieces[-1].endswith("!") and link[0] == "[":  # Or the link would become an image.
            pieces[-1] = pieces[-1][:-1] + "\\!"
        pieces.append(link)
    return "".join(pieces)


def _styled(text: str, style: int, *, in_link: bool = False) -> str:
    if style == Style.PLAIN:
        return escape(text)
    if style == Style.CODE:
        code = text.strip()
        return text.replace(code, code_span(code), 1) if code else text
    if style in _DELIMITERS:
        return _around(escape(text) if in_link else escape_prose(text), *_DELIMITERS[style])
    if style == Style.MATH:
        return formula(text, display=False)
    if style == Style.DISPLAY_MATH:
        return f"\n{formula(text, display=True)}\n"
    return text


def _around(text: str, opening: str, closing: str) -> str:
    """Wrap text, leaving the spaces at its ends outside."""
    core = text.strip()
    return text.replace(core, f"{opening}{core}{closing}", 1) if core else text
