"""Clean text of what a reader cannot see."""

import re

# Controls, soft hyphens, zero-width spaces, direction overrides, surrogates and the invisible
# tag characters. The two joiners stay, because Persian and emoji are spelled with them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffc\ufffe\uffff\U000e0000-\U000e0fff]"
)


def visible(text: str) -> str:
    """Drop invisible characters, keeping tabs and line feeds."""
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def one_line(text: str) -> str:
    """Drop invisible characters, and collapse white space as a browser does."""
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())
