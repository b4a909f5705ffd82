"""Mark a page's links and struck text in its blocks, which know words but not their places."""

import re
from collections.abc import Iterable, Iterator, Sequence

import attrs

from webseam.extract._formats.pdf.blocks import Block, Link
from webseam.extract._formats.pdf.layer import CONTEXT_CHARACTERS, Excerpt
from webseam.extract._formats.pdf.plain import PlainPage
from webseam.text.invisible import visible
from webseam.text.words import letters

_ANY_SIGN = r"[^\w\s]"  # liteparse gives plain quotes and dashes for curly and long ones.


def with_marks(blocks: Sequence[Block], page: PlainPage) -> tuple[Sequence[Block], bool]:
    """The blocks with their marks, and whether all the struck text was found in them."""
    if not (page.struck or page.links):
        return blocks, True
    # A stroke may run through an item's number too. Code can hold no marks.
    parts = ["" if each.kind == "code" else f"{each.marker} {each.plain_text}\n" for each in blocks]
    text = "".join(parts)
    strikes = [_place(excerpt, text) for excerpt in page.struck]
    struck = {offset for place in strikes for offset in place}
    links = _joined(((_place(label, text), address) for label, address in page.links), text)
    marked, end = [], 0
    for block, part in zip(blocks, parts, strict=True):
        own = range(end + len(block.marker) + 1, end + len(part))
        own_struck = frozenset(offset - own.start for offset in struck.intersection(own))
        own_links = tuple(
            Link(link.start - own.start, link.end - own.start, link.address)
            for link in links
            if link.start < own.stop and link.end > own.start
        )
        marked.append(attrs.evolve(block, struck=own_struck, links=own_links))
        end += len(part)
    return marked, all(strikes)


def _joined(labels: Iterable[tuple[range, str]], text: str) -> list[Link]:
    """Links that do not overlap, in order. The lines of one label make one link."""
    links: list[Link] = []
    for link in sorted(Link(at.start, at.stop, address) for at, address in labels if at):
        last = links[-1] if links else None
        if last and last.address == link.address and not text[last.end : link.start].strip():
            links[-1] = last._replace(end=max(last.end, link.end))
        elif not last or last.end <= link.start:
            links.append(link)
    return links


def _place(excerpt: Excerpt, text: str) -> range:
    """Where an excerpt is in a page's text, by the words around it. It is empty if in doubt."""
    ranked = sorted(_candidates(excerpt, text), key=lambda each: -each[0])
    if not ranked or (ranked[1:] and ranked[1][0] == ranked[0][0]):
        return range(0)
    return ranked[0][1]


def _candidates(excerpt: Excerpt, text: str) -> Iterator[tuple[int, range]]:
    """Each place that reads like an excerpt, after how many letters around it agree."""
    characters = "".join(visible(excerpt.text).split())
    pattern = r"\s*+".join(each if re.match(r"\w", each) else _ANY_SIGN for each in characters)
    before, after = letters(excerpt.before)[::-1], letters(excerpt.after)
    for found in re.finditer(pattern, text) if pattern else ():
        start, end = found.span()
        lead = letters(text[max(start - CONTEXT_CHARACTERS, 0) : start])[::-1]
        trail = letters(text[end : end + CONTEXT_CHARACTERS])
        yield _agreeing(before, lead) + _agreeing(after, trail), range(start, end)


def _agreeing(one: str, other: str) -> int:
    """For how many characters two texts start alike."""
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)
