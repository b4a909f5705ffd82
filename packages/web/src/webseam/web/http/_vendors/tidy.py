"""Making every vendor's sources look alike: plain bounded text, ISO dates, usable URLs."""

import html
import re

import attrs

from webseam.text.invisible import one_line, visible

from ..._policy.urls import web_url
from ..._providers.citations import MAX_ANSWER, renumber_citations
from ..._providers.dates import iso_date
from ..._types import WebSearchResult, WebSearchSource

_MAX_URL = 8192
_MAX_TITLE = 300
_MAX_SNIPPET = 500
_MARKUP_FOR_EACH_CHARACTER = 20  # How much is read to find a limit's worth of text.
_LONGEST_WORD = 40

# Only HTML's own names count as tags, so that `List<String>` and `<stdio.h>` survive.
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|time|u|wbr"
_BLOCK = (
    "article|aside|blockquote|body|br|button|center|d[dlt]|div|figcaption|figure|footer|form|h[1-6]"
    "|head|header|hr|html|iframe|img|input|li|link|main|meta|nav|[ou]l|p|pre|script|section|style"
    "|svg|table|tbody|t[dhr]|thead|title|!doctype"
)
# Each search for an end stops at the next start, so that unclosed ones cost one pass in all.
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b[^<>]*>(?:(?!<\1).)*?</\1>", re.I | re.S
)
_TAG = re.compile(rf"</?(?:({_BLOCK})|{_INLINE})(?: html|\s[^<>=]*=[^<>]*|\s*/)?>", re.I)
# Pages about HTML have titles such as "The <table> element". Markup also closes what it opens,
# unless it has been cut off after a highlight.
_IS_MARKUP = re.compile(
    rf"</(?:{_BLOCK}|{_INLINE})>|<img\s|\S<br ?/?>|<(?:b|em|mark|strong)>\w", re.I
)
_ENTITY = re.compile(r"&#?\w{1,8};|&[a-zA-Z]{9,31};")
_HEADING_MARK = re.compile(r"^#{1,6} +", re.M)


def tidy(result: WebSearchResult, cites_by_number: bool) -> WebSearchResult:
    sources: dict[str, WebSearchSource] = {}
    urls = [_usable(source.url) for source in result.sources]
    for url, source in zip(urls, result.sources, strict=True):
        if url and url not in sources:
            sources[url] = WebSearchSource(
                url=url,
                title=plain_text(source.title, _MAX_TITLE),
                snippet=plain_text(source.snippet, _MAX_SNIPPET),
                published_at=iso_date(source.published_at),
            )
    answer = visible(result.content or "").strip()
    if cites_by_number:
        places: dict[str | None, int] = {url: place for place, url in enumerate(sources, 1)}
        answer = renumber_citations(answer, {n: places.get(url) for n, url in enumerate(urls, 1)})
    return attrs.evolve(
        result, content=_cut(answer, MAX_ANSWER) or None, sources=tuple(sources.values())
    )


def plain_text(text: str | None, limit: int) -> str | None:
    """One line without markup. Tags go before entities, so that `&lt;b&gt;` stays text."""
    text = _UNSEEN.sub(" ", (text or "")[: limit * _MARKUP_FOR_EACH_CHARACTER])
    if _IS_MARKUP.search(text):
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _HEADING_MARK.sub("", text))
    return _cut(one_line(text), limit) or None


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit - _LONGEST_WORD, limit)
    return text[: space if space > 0 else limit - 1] + "…"


def _usable(url: str | None) -> str | None:
    url = (url or "").strip()
    if len(url) > _MAX_URL or (parsed := web_url(url)) is None:
        return None
    # Keep the vendor's spelling, unless other parsers could read it differently.
    return url if url.isprintable() and not re.search(r'[ \\<>"]', url) else parsed.href
