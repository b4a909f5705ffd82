"""Recognise the declaration of a function or type, which reads best as code."""

import re

from webseam.extract._dom.layout import Block

MAX_SIGNATURE_LENGTH = 2_000

# A bare "signature" is what closes a letter or a forum post.
_SIGNATURE_CLASS = re.compile(
    r"\bsig\b|(?:api|func|function|member|method|type)[-_]?signature|memproto|funcprototype"
    r"|methodsynopsis"
)
_CALL = re.compile(r"\w\(")


def is_signature(block: Block) -> bool:
    box = block.box
    classes = box.attributes.get("class") or ""
    if box.tag != "dt" and "sig" not in classes and "proto" not in classes and "syn" not in classes:
        return False
    if not 0 < len(block.text) <= MAX_SIGNATURE_LENGTH or block.language is not None:
        return False
    if box.tag == "dt" and _CALL.search(block.text) and len(block.runs) > 2:
        return block.linked < len(block.text) / 2  # A list of contents needs its links.
    return _SIGNATURE_CLASS.search(classes) is not None and (box.tag == "dt" or "(" in block.text)
