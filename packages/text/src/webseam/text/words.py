"""Words, as the searches of a page and of a site compare them."""

import re

# Each of these is the inside of a character class.
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Kana, Han and Hangul."""
UNSPACED = f"\u0e00-\u0eff\u1780-\u17ff\u1000-\u109f{CJK}"
"""With Thai, Lao, Khmer and Burmese: the scripts that have no spaces to go by."""
INDIC = "\u0900-\u0963\u0966-\u0dff"
"""The scripts of India with their vowel signs, at which a regular expression would end a word."""

UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")


def pairs(run: str) -> list[str]:
    """The neighbouring characters by which unspaced text is matched, or its only character."""
    return [run[i : i + 2] for i in range(max(len(run) - 1, 1))]


def letters(text: str) -> str:
    """The letters and digits of `text`, by which two spellings of one title can be compared."""
    return re.sub(r"[\W_]+", "", text)
