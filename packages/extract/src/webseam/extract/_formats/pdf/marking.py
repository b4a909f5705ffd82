"""Mark a page's links and struck text in its blocks, which know words but not their places."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import attrs

from webseam.extract._formats.pdf.blocks import Block, Link, links_within
from webseam.extract._formats.pdf.layer import CONTEXT_CHARACTERS, Excerpt
from webseam.extract._formats.pdf.plain import PlainPage
from webseam.text.invisible import visible
from webseam.text.words import letters

MAX_COMPARISONS = 100_000  # For a page, whose excerpts share them equally.
LEAST_AGREEING = 8  # Letters around a place, if the page has the same text elsewhere.

_ANY_SIGN = r"[^\w\s]"  # liteparse gives plain quotes and dashes for curly and long ones.


def with_marks(blocks: Sequence[Block], page: PlainPage) -> tuple[Sequence[Block], bool]:
    """The blocks with their marks, and whether all the struck text was found in them."""
    if not (page.struck or page.links):
        return blocks, True
    # A stroke may run through an item's number too.
    parts = [f"{each.marker} {each.plain_text}\n" for each in blocks]
    text, most = "".join(parts), MAX_COMPARISONS // (len(page.struck) + len(page.links))
    strikes = [_place(excerpt, text, page, most) for excerpt in page.struck]
    struck = {offset for place in strikes for offset in place}
    labels = ((_place(label, text, page, most), address) for label, address in page.links)
    links = _joined(labels, text)
    marked, end = [], 0
    for block, part in zip(blocks, parts, strict=True):
        own = range(end + len(block.marker) + 1, end + len(part))
        own_struck = frozenset(offset - own.start for offset in struck.intersection(own))
        marked.append(attrs.evolve(block, struck=own_struck, links=links_within(links, own)))
        end += len(part)
    is_code_struck = any(block.kind == "code" and block.struck for block in marked)
    return marked, all(strikes) and not is_code_struck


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


def _place(excerpt: Excerpt, text: str, page: PlainPage, most: int) -> range:
    """Where an excerpt is, of at most so many places that read like it. It is empty if in doubt."""
    pattern = r"\s*+".join(
        re.escape(each) if each.isascii() or each.isalnum() else _ANY_SIGN
        for each in "".join(visible(excerpt.text).split())
    )
    if pattern and excerpt.text.endswith("\ufffe"):  # The hyphen of a split word may be put back.
        pattern += "-?"
    places = list(islice(re.finditer(pattern, text), most + 1)) if pattern else []
    if not 0 < len(places) <= most:
        return range(0)
    before, after = letters(excerpt.before)[::-1], letters(excerpt.after)
    scores = [_score(place, before, after) for place in places]
    best = max(scores)
    # The blocks may lack the right place, as in a running footer, and have another.
    is_weak = best < min(LEAST_AGREEING, len(before + after))
    if scores.count(best) > 1 or (is_weak and re.findall(pattern, page.text)[1:]):
        return range(0)
    return range(*places[scores.index(best)].span())


def _score(place: re.Match[str], before: str, after: str) -> int:
    """How many letters agree on the two sides of a place. Those `before` it run backwards."""
    text, (start, end) = place.string, place.span()
    lead = letters(text[max(start - CONTEXT_CHARACTERS, 0) : start])[::-1]
    trail = letters(text[end : end + CONTEXT_CHARACTERS])
    return _agreeing(before, lead) + _agreeing(after, trail)


def _agreeing(one: str, other: str) -> int:
    """For how many characters two texts start alike."""
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)
