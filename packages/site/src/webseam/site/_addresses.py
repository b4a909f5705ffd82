"""What an address alone says: which others are the same page, and what kind of file it is."""

import re
from urllib.parse import quote, unquote

from ada_url import URL

from webseam.web import WebError
from webseam.web._policy.urls import web_url

_TRACKING = re.compile(
    r"(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium)|[gd]clid|[gw]braid|gad_source|fbclid|msclkid"
    r"|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|mkt_tok|_g[al]|_hs(enc|mi)|ref_src|phpsessid"
    r"|jsessionid)(=.*)?",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_FOLDER_PAGE = re.compile(r"/((index|default)\.(html?|php|aspx?))?(?=\?|$)", re.IGNORECASE)
_NO_DOCUMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|ogg|wav|flac|css"
    r"|woff2?|[ot]tf|eot|zip|t?gz|bz2|xz|zst|tar|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl"
    r"|wasm|bin|min\.js)$",
    re.IGNORECASE,
)
_LEADS_NOWHERE = re.compile(
    r"\.(pdf|docx?|xls[xmb]?|pptx?|od[tsp]|rtf|epub|[ct]sv)$", re.IGNORECASE
)


def parse(url: str) -> URL:
    if (parsed := web_url(url)) is None:
        raise WebError(
            "That is not an HTTP(S) URL. Give one that starts with https://.", "WEB_INVALID_URL"
        )
    return parsed


def tidied(url: URL) -> str:
    """All that follows the origin, less tracking and any fragment that is no script's route."""
    pairs = [pair for pair in url.search[1:].split("&") if not _TRACKING.fullmatch(pair)]
    query = "&".join(filter(None, pairs))
    route = url.hash.partition("?")[0] if url.hash.startswith(("#/", "#!")) else ""
    return path_in(url) + (query and f"?{query}") + (route if route[2:] else "")


def identity(address: str) -> str:
    """What is the same for addresses that differ only in the order of their parameters."""
    path, mark, query = address.partition("?")
    return path + mark + "&".join(sorted(query.split("&")))


def stem(address: str) -> str:
    """What is the same for `/a`, `/a/` and `/a/index.html`, which are mostly one page."""
    return _FOLDER_PAGE.sub("", identity(address))


def may_be_document(address: str) -> bool:
    return not _NO_DOCUMENT.search(address.partition("?")[0])


def may_have_links(address: str) -> bool:
    return not _LEADS_NOWHERE.search(address.partition("?")[0])


def without_query(address: str) -> str:
    return address.partition("?")[0].partition("#")[0]


def path_in(url: URL) -> str:
    """The path in its one spelling."""
    return _ESCAPE.sub(_one_spelling, _SESSION_IN_PATH.sub("", url.pathname))


def _one_spelling(escape: re.Match[str]) -> str:
    character = unquote(escape[0])
    return character if quote(character, safe="") == character else escape[0].upper()
