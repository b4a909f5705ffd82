"""Give a character to each sign that a PDF draws, but that its font maps to a control code.

Dropping one could turn −0.9 into 0.9. So a sign is told by its shape or its place in a word, or
else becomes U+FFFD.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pypdfium2 import raw

UNKNOWN = "\ufffd"
LEAST_BAR_RATIO = 2.5  # Of width to height.

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# PDFium also has these two for a hyphen that splits a word, and the first stands for code 0.
_NO_HYPHEN = re.compile(r"[\ufffe\x02](?:(?<![^\W\d].)|(?![^\W\d]))")
# As TeX's bitmap fonts number them.
_LIGATURES = dict(
    zip("\x1b\x1c\x1d\x1e\x1f\x0b\x0c", ["ff", "fi", "fl", "ffi", "ffl", "ff", "fi"], strict=True)
)
_QUOTES = {"\x10": "“", "\x11": "”"}
_IN_WORD = re.compile(
    "[\x1b-\x1f\x0b\x0c](?:(?<=[A-Za-z][a-z].)|(?<=\\bo\x1b)|(?=[a-z]{2}|[tx]\\b))"
)


def drawn_characters(layer: Any) -> str:
    """A page's characters, each at the index by which PDFium gives its box."""
    codes = (raw.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
    return "".join(chr(min(code, 0xFFFF)) for code in codes)


def find_signs(layer: Any, text: str) -> dict[str, str]:
    """What each control code in a page's text is drawn as."""
    if not _CONTROL.search(text.replace("\x02", "")) and not _NO_HYPHEN.search(text):
        return {}
    shapes = defaultdict(set)
    for index, code in enumerate(drawn_characters(layer)):
        if _CONTROL.match(code) and not raw.FPDFText_IsHyphen(layer, index):
            shapes[code].add(_by_shape(code, *layer.get_charbox(index)))
    return {code: found.pop() if len(found) == 1 else UNKNOWN for code, found in shapes.items()}


def with_signs(text: str, signs: Mapping[str, str]) -> str:
    if not signs:
        return text
    text = _IN_WORD.sub(lambda code: _LIGATURES[code[0]], text)
    text = _NO_HYPHEN.sub(lambda code: signs.get(code[0].replace("\ufffe", "\x00"), ""), text)
    return _CONTROL.sub(lambda code: code[0] if code[0] == "\x02" else signs.get(code[0], ""), text)


def has_stray_hyphen(text: str) -> bool:
    """Whether a text has a sign that passes for a hyphen, outside any word."""
    return _NO_HYPHEN.search(text) is not None


def _by_shape(code: str, left: float, bottom: float, right: float, top: float) -> str:
    width, height = right - left, top - bottom
    if width <= 0 or height <= 0:
        return " "
    if width > LEAST_BAR_RATIO * height:
        return "−"
    if height < 1.5 * width and code in _QUOTES:
        return _QUOTES[code]
    return "•" if code == "\x88" and height < 1.5 * width else UNKNOWN
