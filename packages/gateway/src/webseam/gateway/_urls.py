"""Recognise a URL when a model or a person writes it again, a little differently."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_HOST_END = re.compile(r"[/?]|\Z")
_REST = r"(?:[^\s<>\"`\]]|\](?!\()){1,2048}+"
_FULL = re.compile(rf"https?://{_REST}", re.IGNORECASE)
_BARE = re.compile(
    rf"(?<![\w@./:-])(?:[a-z0-9-]{{1,63}}+\.){{1,8}}[a-z]{{2,24}}+(?::\d{{1,5}})?(?:/{_REST})?",
    re.IGNORECASE | re.ASCII,
)
_UP_TO_ASCII_END = re.compile(r"[!-~]*")
_UP_TO_PUNCTUATION = re.compile(r"[^，。；：！？、（）「」“”]*")
_TRAILING = ".,;:!?'*_]})\\"


def identity(url: str) -> str:
    """Spell a URL without what names no other page: scheme, fragment, escapes and final slash."""
    url = _ESCAPE.sub(r"\1", url.strip()).partition("#")[0]
    if scheme := _SCHEME.match(url):
        url = url[scheme.end() :]
    host = _HOST_END.split(url, maxsplit=1)[0]
    return host.lower() + unquote(url[len(host) :]).rstrip("/")


def mentioned(text: str, *, bare: bool = False) -> Iterator[str]:
    """Yield each URL in prose, once for every place at which it may end.

    With `bare`, also those written with no scheme, as people type them.
    """
    for pattern in (_BARE, _FULL) if bare else (_FULL,):
        for match in pattern.finditer(text):
            ends = {
                m[0] for p in (_UP_TO_ASCII_END, _UP_TO_PUNCTUATION) if (m := p.match(match[0]))
            }
            for url in ends:
                trimmed = url.rstrip(_TRAILING)
                closed = trimmed + ")" * (trimmed.count("(") - trimmed.count(")"))
                yield from (_ESCAPE.sub(r"\1", form) for form in (url, closed, trimmed))
