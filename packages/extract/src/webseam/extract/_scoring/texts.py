"""Measure the text of blocks in ways that mean the same in any language."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from webseam.extract._dom.layout import Block
from webseam.extract._scoring.arrays import Flags, Floats, Indices

DESCRIPTION_OPENING = 30


class Mark:
    """Sorts of character. Letters of alphabets, and all else, are `OTHER`."""

    OTHER, COMMA, STOP, COLON, QUOTE, ELLIPSIS, CURRENCY, SEPARATOR, IDEOGRAPH, HANGUL = range(10)


class Link:
    """Where a block's first link leads."""

    NONE = 0
    SAME_PAGE = 1  # A fragment or a script.
    NEIGHBOUR = 2  # A file named from this one, as manuals do and content systems do not.
    SAME_SITE = 3
    ELSEWHERE = 4


_CHARACTERS = {
    Mark.COMMA: ",;，、；،",
    Mark.STOP: ".!?。！？।؟۔",
    Mark.COLON: ":：",
    Mark.QUOTE: "\"'”“’」）",
    Mark.ELLIPSIS: "…",
    Mark.CURRENCY: "$€£¥₹￥₽₩₺",
    Mark.SEPARATOR: "|•·/»›©>",
}
_MARK_COUNT = Mark.HANGUL + 1
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)")


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


_MARK_OF = np.zeros(0x10000, np.uint8)
_MARK_OF[0x3040:0xA000], _MARK_OF[0xAC00:0xD7A4] = Mark.IDEOGRAPH, Mark.HANGUL
for _mark, _characters in _CHARACTERS.items():
    _MARK_OF[_code_points(_characters)] = _mark


@attrs.frozen(eq=False)
class Characters:
    """For each text: its `size`, `counts[mark]` of each mark, and the mark that it ends with."""

    size: Indices
    counts: Indices
    last: Indices

    @property
    def length(self) -> Floats:
        """The size, with an ideograph or a syllable counted as the letters that it stands for."""
        extra = 2 * self.counts[Mark.IDEOGRAPH] + self.counts[Mark.HANGUL]
        return np.asarray(1.0 + self.size + extra)


def count_characters(joined: str, size: Indices) -> Characters:
    """Measure the texts, of the given sizes, that make up `joined`."""
    ends = size.cumsum()
    marks = _MARK_OF.take(_code_points(joined), mode="clip")
    places = (marks != Mark.OTHER).nonzero()[0]
    owners = ends.searchsorted(places, side="right")
    counts = np.bincount(owners * _MARK_COUNT + marks[places], minlength=len(size) * _MARK_COUNT)
    return Characters(size, counts.reshape(-1, _MARK_COUNT).T, marks[ends - 1].astype(np.intp))


def count_echoes(joined: str, size: Indices, title: str) -> Floats:
    """For each of the texts in `joined`, how many of its runs of a few letters the title has."""
    is_known = np.zeros(1 << 16, np.bool_)
    is_known[_hash_runs(title)] = True
    places = is_known.take(_hash_runs(joined)).nonzero()[0]
    owners = size.cumsum().searchsorted(places, side="right")
    return np.bincount(owners, minlength=len(size)).astype(np.float64)


def _hash_runs(text: str) -> NDArray[np.uint16]:
    """A number for the run that starts at each character: two ideographs, or five letters."""
    codes = np.frombuffer(f"{text}    ".encode("utf-32-le", "replace"), np.uint16)[::2] | 0x20
    pair = codes[:-1] * 251 + codes[1:]
    five = (pair[:-3] * 40_503 + pair[2:-1]) * 251 + codes[4:]
    return np.asarray(np.where(codes[:-4] > 0x3040, pair[:-3], five), np.uint16)


def find_description(joined: str, size: Indices, title: str, stated: list[str]) -> int | None:
    """The first of the texts in `joined` that holds the opening of a stated description."""
    for description in stated[:2]:
        opening = " ".join(description[:DESCRIPTION_OPENING].split())
        place = joined.find(opening)
        if place >= 0 and len(opening) > DESCRIPTION_OPENING / 2 and opening not in title:
            return int(size.cumsum().searchsorted(place, side="right"))
    return None


def classify_links(blocks: Sequence[Block], has_link: Flags, url: str | None) -> Indices:
    """A `Link` for each block. Without a `url`, the site is the host that is linked most."""
    addresses = {}
    for index in has_link.nonzero()[0].tolist():
        for _, _, address in blocks[index].runs:
            if address is not None:
                addresses[index] = address
                break
    own = _HOST.match(url or "")
    site = own[1] if own else _commonest_host(addresses.values())
    links = np.zeros(len(blocks), np.intp)
    links[list(addresses)] = [_classify(address, site) for address in addresses.values()]
    return links


def _commonest_host(addresses: Iterable[str]) -> str:
    hosts = Counter(host[1] for address in addresses if (host := _HOST.match(address)))
    return max(hosts, key=hosts.__getitem__, default="")


def _classify(address: str, site: str) -> int:
    if host := _HOST.match(address):
        return Link.SAME_SITE if host[1] == site else Link.ELSEWHERE
    if not address or address.startswith(("#", "javascript:")):
        return Link.SAME_PAGE
    if address[0] == "/" or "?" in address:
        return Link.SAME_SITE
    return Link.ELSEWHERE if address.startswith(("mailto:", "tel:")) else Link.NEIGHBOUR
