"""The terms that an index has beside those of single words.

Each has a mark that no word's term has. To change one, or the terms of `webseam.text.matching`,
takes a new version of the index, whose migration makes each page's entry again from its sections.
"""

import hashlib
import re
from itertools import pairwise

from webseam.text.matching import folded, terms
from webseam.text.words import UNSPACED

MARKS = "_=$@"

# Words with only marks between them, as in `os.path.join`, `max_size` or `x86-64`.
_IDENTIFIER = re.compile(r"\b[a-z0-9]++(?:(?:[-./:]{1,2}|_++)[a-z0-9]++)+", re.I | re.ASCII)
# What surrounds the name proper in `2.1. Tides` or `join(path, *paths)`.
_AROUND_NAME = re.compile(r"^[\d.]+\s|(?<=.)(?:[(\[]|\s=|:\s).*")
_SPELT_WORD = re.compile(rf"(?<![^\W_{UNSPACED}])[^\W\d_{UNSPACED}]{{4,30}}(?![^\W_{UNSPACED}])")


def neighbours(words: list[str]) -> list[str]:
    """A term for each two in a row."""
    return [f"{first}_{second}" for first, second in pairwise(words)]


def joints(text: str, language: str) -> list[str]:
    """The `neighbours` within identifiers, by which `max_size` is told from its two words."""
    names = _IDENTIFIER.findall(text)
    return [joint for name in names for joint in neighbours(terms(name, language))]


def name_terms(name: str) -> list[str]:
    """The terms of a heading as a whole, and of its last word, as `join` of `os.path.join`."""
    proper = _AROUND_NAME.sub("", name).strip()
    return [whole_name(proper), name_ending(re.split("[ .]", proper)[-1])] if proper else []


def whole_name(name: str) -> str:
    return f"={_spelling(name)}"


def name_ending(name: str) -> str:
    return f"${_spelling(name)}"


def link_to(url: str) -> str:
    """The term of every page that links to this one."""
    address = url.partition("#")[0].removesuffix("index.html").rstrip("/")
    return f"@{hashlib.sha256(address.encode(errors='replace')).hexdigest()[:12]}"


def spelt_words(text: str) -> list[str]:
    """The words, not their stems, that are long enough to be told from a misspelling."""
    return _SPELT_WORD.findall(text.lower())


def _spelling(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", folded(name)))
