"""Join each letter with the accent that a PDF draws over it, as TeX's older fonts do.

Such a file holds `Sch¨olkopf`. Only the places of the two tell that from `it´s`, where the accent
stands for an apostrophe.
"""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from webseam.extract._formats.pdf.signs import drawn_characters

_COMBINING = {
    "`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306",
    "˙": "\u0307", "¨": "\u0308", "˚": "\u030a", "˝": "\u030b", "ˇ": "\u030c", "¸": "\u0327",
}  # fmt: skip
_BEFORE_A_LETTER = re.compile(f"[{''.join(_COMBINING)}][A-Za-zı]")


def find_accents(layer: Any, text: str) -> dict[str, str]:
    """The letter that each pair such as `¨o` is drawn as, if it always is on this page."""
    if not _BEFORE_A_LETTER.search(text):
        return {}
    stacked, side_by_side = set[str](), set[str]()
    for pair in _BEFORE_A_LETTER.finditer(drawn_characters(layer)):
        (stacked if _is_over_the_next(layer, pair.start()) else side_by_side).add(pair[0])
    return {pair: _joined(pair[0], pair[1]) for pair in stacked - side_by_side}


def with_accents(text: str, accents: Mapping[str, str]) -> str:
    if not accents:
        return text
    return _BEFORE_A_LETTER.sub(lambda pair: accents.get(pair[0], pair[0]), text)


def _is_over_the_next(layer: Any, index: int) -> bool:
    accent_left, _, accent_right, _ = layer.get_charbox(index)
    left, _, right, _ = layer.get_charbox(index + 1)
    return bool(left < (accent_left + accent_right) / 2 < right)


def _joined(accent: str, letter: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])
