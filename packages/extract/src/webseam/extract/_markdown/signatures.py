"""Recognise the declaration of a function or type, which reads best as code."""

import re
from functools import lru_cache

from webseam.extract._dom.layout import Block

MAX_SIGNATURE_LENGTH = 2_000
MAX_CLASS_LENGTH = 100

_SIGNATURE_CLASS = re.compile(
    r"(?:api|func|function|member|method|type)[-_]?signature|memproto|funcprototype|methodsynopsis"
)
_CALL = re.compile(r"\w\(")


def is_signature(block: Block) -> bool:
    classes = block.box.classes
    if block.box.tag == "dt":
        # Elsewhere a bare "sig" closes a forum post. A list of contents needs its links.
        is_call = len(block.runs) > 2 and block.linked < len(block.text) / 2
        is_marked = "sig" in classes.split() or (is_call and _CALL.search(block.text) is not None)
    else:
        is_marked = bool(classes) and _names_signature(classes[:MAX_CLASS_LENGTH])
    return is_marked and 0 < len(block.text) <= MAX_SIGNATURE_LENGTH and block.language is None


@lru_cache(maxsize=256)
def _names_signature(classes: str) -> bool:
    return _SIGNATURE_CLASS.search(classes) is not None
