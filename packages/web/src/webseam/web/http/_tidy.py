"""Making every vendor's sources look alike: plain bounded text, ISO dates, usable URLs."""

import html
import re
from datetime import date, datetime
from email.utils import parsedate_to_datetime

import attrs
from ada_url import URL

from .._types import WebSearchResult, WebSearchSource

_MAX_URL = 8192
_MAX_TITLE = 300
_MAX_SNIPPET = 500
_MAX_ANSWER = 20_000

# Only HTML's own names count as tags, so that `List<String>` and `<stdio.h>` survive.
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|time|u|wbr"
_BLOCK = (
    "article|aside|blockquote|body|br|button|center|d[dlt]|div|figcaption|figure|footer|form|h[1-6]"
    "|head|header|hr|html|iframe|img|input|li|link|main|meta|nav|[ou]l|p|pre|script|section|style"
    "|svg|table|tbody|t[dhr]|thead|title|!doctype"
)
_UNSEEN = re.compile(r"<!--.*?-->|<(script|style)\b[^<>]*>.*?</\1>", re.I | re.S)
_TAG = re.compile(rf"</?(?:({_BLOCK})|{_INLINE})(?: html|\s[^<>=]*=[^<>]*|\s*/)?>", re.I)
# Pages about HTML have titles such as "The <table> element". Markup also closes what it opens,
# unless it has been cut off after a highlight.
_IS_MARKUP = re.compile(
    rf"</(?:{_BLOCK}|{_INLINE})>|<img\s|\S<br ?/?>|<(?:b|em|mark|strong)>\w", re.I
)
_ENTITY = re.compile(r"&#?\w{1,8};|&[a-zA-Z]{9,31};")
_HEADING_MARK = re.compile(r"^#{1,6} +", re.M)
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?")


def tidy(result: WebSearchResult) -> WebSearchResult:
    sources: dict[str, WebSearchSource] = {}
    for source in result.sources:
        if (url := _usable(source.url)) and url not in sources:
            sources[url] = WebSearchSource(
                url=url,
                title=plain_text(source.title, _MAX_TITLE),
                snippet=plain_text(source.snippet, _MAX_SNIPPET),
                published_at=iso_date(source.published_at),
            )
    answer = _cut(_CONTROL.sub("", result.content or "").strip(), _MAX_ANSWER)
    return attrs.evolve(result, content=answer or None, sources=tuple(sources.values()))


def plain_text(text: str | None, limit: int) -> str | None:
    """One line without markup. Tags go before entities, so that `&lt;b&gt;` stays text."""
    text = _UNSEEN.sub(" ", (text or "")[: limit * 20])
    if _IS_MARKUP.search(text):
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _HEADING_MARK.sub("", text))
    return _cut(" ".join(_CONTROL.sub("", " ".join(text.split())).split()), limit) or None


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit - 40, limit)
    return text[: space if space > 0 else limit - 1] + "…"


def iso_date(written: object) -> str | None:
    """A date in ISO 8601, no more precise than it came; `None` for anything unreadable."""
    if not isinstance(written, str):
        return None
    text = re.sub(r"^(\d{4})/(\d\d)/(\d\d)", r"\1-\2-\3", written.strip())
    for parse in (date.fromisoformat, datetime.fromisoformat, parsedate_to_datetime):
        try:
            parsed = parse(text)
        except (ValueError, OverflowError):
            continue
        return text if _ISO_TIME.fullmatch(text) else parsed.isoformat()
    return None


def _usable(url: str | None) -> str | None:
    url = (url or "").strip()
    try:
        parsed = URL(url)
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:") or len(url) > _MAX_URL:
        return None
    # Keep the vendor's spelling, unless other parsers could read it differently.
    return url if url.isprintable() and not re.search(r'[ \\<>"]', url) else parsed.href
