"""A word that no page has is sought by a near spelling."""

import re

from webseam.text.matching import near_spellings, query_terms, terms

from .corpus import Corpus
from .terms import joints, spelt_words

MAX_UNKNOWN = 3
MAX_VOCABULARY = 8_000  # Of the words of one site that a misspelling is compared with.
# Among other words, an unknown one is mostly spelt well, and `font` is not `front`.
MIN_LETTERS_IN_A_PHRASE = 6


def unknown_words(text: str, corpus: Corpus) -> list[str]:
    language = corpus.languages[0]
    telling = set(query_terms(text, language))
    words = (word for word in spelt_words(text) if telling.issuperset(terms(word, language)))
    return [word for word in dict.fromkeys(words) if not _holders(word, corpus)][:MAX_UNKNOWN]


def respelling(word: str, corpus: Corpus, *, is_alone: bool) -> str | None:
    """The near spelling that most pages have. Only a word that `is_alone` is completed."""
    if hyphenated := _hyphenated(word, corpus):
        return hyphenated
    if not is_alone and len(word) < MIN_LETTERS_IN_A_PHRASE:
        return None
    known = sorted({each for site in corpus.sites for each in _alike(word, site, corpus)})
    if not is_alone:
        known = [each for each in known if _is_one_slip(word, each)]
    near = [each for each in near_spellings(word, known) if _holders(each, corpus)]
    return max(near, key=lambda each: _holders(each, corpus), default=None)


def respelt(text: str, spellings: dict[str, str]) -> str:
    for wrong, right in spellings.items():
        text = re.sub(rf"(?<![a-z]){wrong}(?![a-z])", right, text, flags=re.IGNORECASE)
    return text


def _hyphenated(word: str, corpus: Corpus) -> str | None:
    """The word in two parts, if pages join those as a name: `cherry-pick` for `cherrypick`."""
    splits = (f"{word[:at]}-{word[at:]}" for at in range(2, len(word) - 1))
    joined = {
        split: [joint for language in corpus.languages for joint in joints(split, language)]
        for split in splits
    }
    corpus.keys(joint for each in joined.values() for joint in each)
    return next((split for split, each in joined.items() if corpus.holders(each)), None)


def _holders(word: str, corpus: Corpus) -> int:
    return corpus.holders(term for language in corpus.languages for term in terms(word, language))


def _alike(word: str, site: int, corpus: Corpus) -> list[str]:
    """The words of a site that begin as this one does: the larger the site, the more nearly."""
    for length in (1, 2, 3):
        found = corpus.store.vocabulary(site, word[:length], MAX_VOCABULARY)
        if len(found) < MAX_VOCABULARY:
            break
    return found


def _is_one_slip(word: str, other: str) -> bool:
    """Whether a letter was added, left out or mistaken, or two have changed places."""
    if abs(len(word) - len(other)) > 1:
        return False
    same = next((at for at, letter in enumerate(word) if letter != other[at : at + 1]), len(word))
    a, b = word[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
