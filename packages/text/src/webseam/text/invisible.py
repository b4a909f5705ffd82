"""The one rule for invisible characters, which can spell a message that only a model reads.

Everything that Unicode draws as nothing is dropped, with the controls other than tab and line
feed. The exception is a single joiner or variation selector where it is part of the spelling.
All other text stays exactly as it is, and applying the rule twice changes nothing more.
"""

import re

_NEVER_SHOWN = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f"  # Controls
    "\xad\u034f\u180e\u200b\u2060-\u2065\ufeff"  # Hints on where to break a line
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # Marks that reorder a line
    "\u115f\u1160\u17b4\u17b5\u3164\uffa0"  # Blank letters of Korean and Khmer
    "\ufff0-\ufffc\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"  # Annotation, shorthand, music
    "\ud800-\udfff\ufffe\uffff"  # Not characters at all
    "\U000e0000-\U000e0fff"  # Tags, which mirror ASCII, and the further variation selectors
)
_JOINERS = "\u200c\u200d\u180b-\u180d\u180f"  # With Mongolian's, which also shape letters
_MODIFIERS = _JOINERS + "\ufe00-\ufe0f"
_JOINING_SCRIPTS = "\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc"
_EMOJI = "\xa9\xae\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff"

_SUSPECT = re.compile(f"[{_NEVER_SHOWN}{_MODIFIERS}]")
# Few texts need this one, so it is compiled when one does.
_SPELLING = f"""(?x)
        (?: (?<=[{_JOINING_SCRIPTS}]) [{_JOINERS}]
          | [{_JOINERS}] (?=[{_JOINING_SCRIPTS}])
          | (?<=[{_EMOJI}]) (?: \ufe0f?\u200d | [\ufe0e\ufe0f] )
          | \ufe0f (?=\u20e3)  # A keycap, whose base is a digit
        ) (?![{_MODIFIERS}])"""


def visible(text: str) -> str:
    """`text` without its invisible characters. Tabs and line feeds stay."""
    if not _SUSPECT.search(text):
        return text
    return re.sub(f"[{_MODIFIERS}]+", _if_spelling, re.sub(f"[{_NEVER_SHOWN}]+", "", text))


def one_line(text: str) -> str:
    """`text` without its invisible characters, and its white space collapsed as a browser does."""
    text = text.strip()
    if text.isascii() and text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    is_clean = (text.isascii() and text.isprintable()) or not _SUSPECT.search(text)
    return text if is_clean else " ".join(visible(text).split())


def without_colours(text: str) -> str:
    """`text` without a terminal's codes, of which `visible` would take only the first character."""
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text) if "\x1b" in text else text


def _if_spelling(run: re.Match[str]) -> str:
    return run[0] if re.compile(_SPELLING).match(run.string, run.start()) else ""
