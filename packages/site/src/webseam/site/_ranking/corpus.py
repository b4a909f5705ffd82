"""The sites that one search may draw on, and how common a term is in them."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from webseam.text.matching import query_terms, rarity, terms

from .store import Key, Store

LARGE = 1_000_000  # Words.


class Corpus:
    """Every count is of these sites alone, so that no answer tells of another."""

    def __init__(self, store: Store, names: Collection[str]) -> None:
        """No `names` stands for all."""
        self.store = store
        wanted = {name.casefold() for name in names}
        self.sites = {
            site.id: site for site in store.sites() if not names or site.name.casefold() in wanted
        }
        totals = [each for each in store.totals() if each.site in self.sites and each.pages]
        self.pages, languages = Counter[int](), Counter[str]()
        for each in totals:
            self.pages[each.site] += each.pages
            languages[each.read_as] += each.pages
        self.languages = [language for language, _ in languages.most_common()]
        length = max(sum(each.length for each in totals), 1)
        self.page_length = length / max(self.pages.total(), 1)
        self.section_length = length / max(sum(each.sections for each in totals), 1)
        self.largeness = min(math.log1p(length) / math.log(LARGE), 1)
        """Up to 1. The larger a corpus, the nearer some page comes to any query by chance."""
        self._keys: dict[str, dict[Key, int]] = {}

    def keys(self, terms: Iterable[str]) -> dict[Key, int]:
        """The number of pages under each key of these terms. Ask for many at once, and first."""
        asked = dict.fromkeys(terms)
        if new := {term: dict[Key, int]() for term in asked if term not in self._keys}:
            for key, pages in self.store.count(new).items():
                if key.site in self.sites:
                    new[key.term][key] = pages
            self._keys |= new
        return {key: pages for term in asked for key, pages in self._keys[term].items()}

    def holders(self, terms: Iterable[str], site: int | None = None) -> int:
        """How many pages have one of these terms, which are one word in several languages."""
        return sum(pages for key, pages in self.keys(terms).items() if site in (None, key.site))

    def keeps_subject(self, query: str, rest: str) -> bool:
        """Whether the `rest` of a query is more than a question's frame, in English and here."""
        languages = {"en", self.languages[0]}
        return all(set(query_terms(query, each)) & set(terms(rest, each)) for each in languages)

    def rarity(self, terms: Iterable[str]) -> float:
        return rarity(min(self.holders(terms), self.pages.total()), self.pages.total())
