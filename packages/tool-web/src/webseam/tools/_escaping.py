"""Writing a stranger's text into a result so that it stays text."""

import re
from urllib.parse import quote

from webseam.text.escaping import code_block, code_span, plain_line
from webseam.text.invisible import one_line, visible

_MAX_FIELD_CHARS = 2000  # Our providers keep well within this, but a plugin may not.
_DAY_CHARS = len("2026-01-31")
_ESCAPED_CODE = re.compile(r"\\[*_<\\\[]")  # As in `**kwargs`, `<stdio.h>` or `argv[0]`.
_LINK_OR_ELEMENT = re.compile(r"\]\(|</|<!|<\w+\s[^<>]*=")


def escaped(text: str) -> str:
    return plain_line(text[:_MAX_FIELD_CHARS])


def excerpt(text: str) -> str:
    """A snippet. A model copies its code, so that keeps its lines and gets no backslashes."""
    lines = visible(text[:_MAX_FIELD_CHARS]).strip().splitlines()
    if len(lines) > 1:
        return code_block("\n".join(lines), "")
    line = one_line(text[:_MAX_FIELD_CHARS])
    plain = plain_line(line)
    is_code = _ESCAPED_CODE.search(plain) and not _LINK_OR_ELEMENT.search(line)
    return code_span(line) if is_code else plain


def day(published_at: str) -> str:
    return escaped(published_at[:_DAY_CHARS])


def quoted(text: str, margin: str = "") -> str:
    """A quotation, no line of which can pass for one of ours."""
    return "\n".join(f"{margin}> {line}".rstrip() for line in visible(text).splitlines())


def address(url: str) -> str:
    """A URL that may stand between `<` and `>`."""
    return re.sub(r"[\s<>\\`]", lambda match: quote(match[0]), visible(url))


def link(label: str, url: str) -> str:
    target = address(url)
    has_lone_parenthesis = re.search("[()]", re.sub(r"\([^()]*\)", "", target))
    if has_lone_parenthesis:
        target = target.replace("(", "%28").replace(")", "%29")
    return f"[{escaped(label)}]({target})"
