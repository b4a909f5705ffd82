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
_PROSE_STARTS = re.compile(r"[^!-~]"), re.compile(r"[，。；：！？、（）「」“”]")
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
            yield from (_ESCAPE.sub(r"\1", url) for url in dict.fromkeys(_readings(match[0])))


def _readings(run: str) -> Iterator[str]:
    """Chinese follows a URL with no space, and punctuation after it may or may not belong."""
    for end in _PROSE_STARTS:
        url = end.split(run, maxsplit=1)[0]
        trimmed = url.rstrip(_TRAILING)
        yield from (url, trimmed + ")" * (trimmed.count("(") - trimmed.count(")")), trimmed)
