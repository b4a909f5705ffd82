"""Recognise a URL when a model or a person writes it again, a little differently."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urljoin

from webseam.text.markdown import marks

_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_HOST_END = re.compile(r"[/?]|\Z")
_REST = r"(?:[^\s<>\"`\]]|\](?!\()){1,2048}+"
_NAME = r"(?:[a-z0-9-]{1,63}+\.){1,8}[a-z]{2,24}+"
_LOCAL_OR_NUMERIC = r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?=[:/])"
_FULL = re.compile(rf"https?://{_REST}", re.IGNORECASE)
_BARE = re.compile(
    rf"(?<![\w@./:-])(?:{_NAME}|{_LOCAL_OR_NUMERIC})(?::\d{{1,5}})?(?:[/?]{_REST})?",
    re.IGNORECASE | re.ASCII,
)
_LINK_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]{1,200}+\]: +<?([^\s<>]{1,2048}+)", re.MULTILINE)

# How JSON and HTML write the characters of a URL, and the white space after one.
_SERIALISED = {"\\/": "/", "\\u002f": "/", "\\u002F": "/", "\\u0026": "&", "&amp;": "&"}
_SERIALISED |= {"\\u003d": "=", "\\n": " ", "\\r": " ", "\\t": " "}
_NEXT_IN_A_LIST = re.compile(r"\||[,;'，；、](?=https?://)", re.IGNORECASE)
_POSSIBLE_ENDS = (
    re.compile(r"[^!-~]"),  # Chinese follows a URL with no space,
    re.compile(r"[，。；：！？、（）「」“”]"),  # but may also be part of its path.
    re.compile(r"[,;']"),  # The next field of a row, or the end of a quotation.
)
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
    for serialised, plain in _SERIALISED.items():
        text = text.replace(serialised, plain)
    for pattern in (_BARE, _FULL) if bare else (_FULL,):
        for match in pattern.finditer(text):
            listed = filter(pattern.match, _NEXT_IN_A_LIST.split(match[0]))
            runs = dict.fromkeys((match[0], *listed))
            readings = dict.fromkeys(url for run in runs for url in _readings(run))
            yield from (_ESCAPE.sub(r"\1", url) for url in readings)


def linked(markdown: str, base: str) -> Iterator[str]:
    """Yield the relative links of a page that was served as Markdown, made whole."""
    inline = [mark.address for mark in marks(markdown) if mark.address]
    for address in (*inline, *_LINK_DEFINITION.findall(markdown)):
        with suppress(ValueError):
            if not _SCHEME.match(address) and _SCHEME.match(url := urljoin(base, address)):
                yield url


def _readings(run: str) -> Iterator[str]:
    """Yield a URL with and without the punctuation at its end, which may or may not belong."""
    for url in dict.fromkeys(end.split(run, maxsplit=1)[0] for end in _POSSIBLE_ENDS):
        trimmed = url.rstrip(_TRAILING)
        yield from (url, trimmed + ")" * (trimmed.count("(") - trimmed.count(")")), trimmed)
