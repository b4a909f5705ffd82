"""Results as the text that a model reads. Nothing here depends on which provider answered."""

import math
import re
from urllib.parse import quote, urlsplit

from webseam.web import WebError, WebFetchResult, WebSearchResult, WebSearchSource

from ._workers import Converted

_MAX_FIELD = 2000  # Our providers keep well within this, but a plugin may not.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\U000e0000-\U000e007f]")
# An underscore inside a word and a < before a space have no meaning, and read better bare.
_MARKUP = re.compile(r"[\\`*\[\]~|]|<(?!\s)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=#>]))")
_PROBLEMS = {
    "script-shell": (
        "This page is an empty shell that JavaScript fills in, and scripts are not run here. "
        "Look for the content at another URL, such as an API, a feed or a raw file."
    ),
    "bot-challenge": (
        "The site answered with a bot challenge instead of the page. Fetching it again will not "
        "help; use another source."
    ),
    "scanned-pdf": (
        "This PDF holds no text, probably because its pages are scanned images, and no OCR is "
        "done here. Look for a text version."
    ),
}


def visible(text: str) -> str:
    return _UNSEEN.sub("", text)


def escaped(text: str) -> str:
    """One line of Markdown that shows `text` and means nothing more."""
    line = " ".join(visible(" ".join(text.split())).split())
    return _BLOCK_START.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", line))


def _address(url: str) -> str:
    return re.sub(r"[\s<>\\`]", lambda match: quote(match[0]), visible(url))


def error_text(error: WebError) -> str:
    return visible(f"{error.code}: {error.message}")


def search_text(found: WebSearchResult) -> str:
    parts = []
    if found.content:
        # Quoted, so that no line of it can pass for a source.
        lines = visible(found.content).splitlines()
        parts.append("Answer:\n" + "\n".join(f"> {line}".rstrip() for line in lines))
    if found.sources:
        parts.append("Sources:\n" + "\n".join(map(_source, range(1, 1000), found.sources)))
    if found.truncated:
        parts.append(f"Only the first {len(found.sources)} sources are shown.")
    return "\n\n".join(parts) or "No results. Try other or fewer words."


def _source(number: int, source: WebSearchSource) -> str:
    address = _address(source.url)
    # Parentheses may stay bare only in pairs.
    if re.search("[()]", re.sub(r"\([^()]*\)", "", address)):
        address = address.replace("(", "%28").replace(")", "%29")
    label = escaped((source.title or "")[:_MAX_FIELD]) or escaped(_host(source.url))
    line = f"{number}. [{label}]({address})"
    if source.published_at:
        line += f" ({escaped(source.published_at[:10])})"
    snippet = escaped((source.snippet or "")[:_MAX_FIELD])
    return f"{line}\n{' ' * len(f'{number}. ')}{snippet}" if snippet else line


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url


def content_notice(document: Converted) -> str | None:
    """Why there is nothing to read, wherever the document came from."""
    if document.problem:
        return _PROBLEMS[document.problem]
    is_blank = not document.markdown or document.markdown.isspace()
    return "The page has no readable text." if is_blank else None


def notice(page: WebFetchResult, document: Converted) -> str | None:
    """What a reader must know before trusting the content."""
    notes = []
    wait = f"{math.ceil(page.retry_after)} seconds" if page.retry_after else None
    if page.status_code == 429:
        notes.append(f"The site is rate limiting requests. Wait {wait or 'a while'} and try again.")
    elif wait and page.status_code >= 400:
        notes.append(f"The site asks to wait {wait} before trying again.")
    if about_content := content_notice(document):
        notes.append(about_content)
    if page.truncated:
        notes.append("The page was truncated at the size limit, so its end is missing.")
    return " ".join(notes) or None


def fetch_heading(page: WebFetchResult, document: Converted) -> str:
    facts = f"HTTP {page.status_code}"
    if (count := document.page_count) is not None:
        facts += f", PDF of {count} page{'' if count == 1 else 's'}"
    heading = f"Fetched <{_address(page.url)}> ({facts})"
    return f"{heading}\nNote: {note}" if (note := notice(page, document)) else heading


def paging_footer(start: int, end: int, total: int, full: bool) -> str:
    if end < total:
        also = " and full=true" if full else ""
        return (
            f"[Characters {start} to {end} of {total}. To read on, call again with "
            f"offset={end}{also}, or pass find to look for something.]"
        )
    return f"[Characters {start} to {end} of {total}. This is the end.]" if start else ""


def find_footer(found: bool, total: int, full: bool) -> str:
    if found:
        also = " and full=true" if full else ""
        return f"[Best matches in {total} characters. To read on, drop find and pass offset{also}.]"
    return f"[No passage in {total} characters matches. Try other words, or leave out find.]"
