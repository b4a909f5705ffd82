"""Which addresses belong to a site, and which of them are the same page."""

import re
from typing import Self
from urllib.parse import quote, unquote

import attrs
from ada_url import URL

from webseam.web import DomainRules, WebError

MAX_URL_LENGTH = 2_000

_TRACKING = re.compile(
    r"(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium)|[gd]clid|[gw]braid|gad_source|fbclid|msclkid"
    r"|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|mkt_tok|_g[al]|_hs(enc|mi)|ref_src|phpsessid"
    r"|jsessionid)(=.*)?",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_FILE_NAME = re.compile(r"[^/]*\.([sx]?html?|php|aspx?|jsp|md|txt|xml|xml\.gz|pdf)$", re.IGNORECASE)
_FOLDER_PAGE = re.compile(r"/((index|default)\.(html?|php|aspx?))?(?=\?|$)", re.IGNORECASE)
_NO_DOCUMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|mkv|webm|ogg|wav|flac|css"
    r"|woff2?|[ot]tf|eot|zip|t?gz|bz2|xz|zst|tar|7z|rar|exe|msi|dmg|pkg|deb|rpm|apk|iso|jar|whl"
    r"|wasm|bin|min\.js)$",
    re.IGNORECASE,
)


def parse(url: str) -> URL:
    try:
        parsed = URL(url)
    except ValueError:
        parsed = None
    if parsed is None or parsed.protocol not in ("http:", "https:"):
        raise WebError(
            "That is not an HTTP(S) URL. Give one that starts with https://.", "WEB_INVALID_URL"
        )
    return parsed


@attrs.frozen
class Scope:
    """A site: all that lies under a folder of one origin."""

    origin: str
    folder: str
    """Its path with no slash at the end, so the root is empty."""

    @classmethod
    def of(cls, url: str) -> Self:
        """The folder that the URL names, or that holds the file that it names."""
        parsed = parse(url)
        return cls(parsed.origin, _FILE_NAME.sub("", _path(parsed)).rstrip("/"))

    @property
    def url(self) -> str:
        return f"{self.origin}{self.folder}/"

    @property
    def as_domain(self) -> str:
        """As an entry of `allowed_domains`, which knows no ports and has no way to write `*`."""
        return URL(self.origin).hostname + self.folder.partition("*")[0]

    def after_redirect(self, url: str) -> "Scope":
        """The site, given that its start led to `url`. It may move, but never grows."""
        moved = Scope.of(url)
        same_folder = Scope(moved.origin, self.folder)
        is_wider = self.folder.startswith(f"{moved.folder}/")
        return same_folder if is_wider or same_folder.address(url) else moved

    def address(self, url: str) -> str | None:
        """The one spelling of a page's address, or None if it lies outside."""
        try:
            parsed = URL(url)
        except ValueError:
            return None
        if len(url) > MAX_URL_LENGTH or not self._is_own(parsed):
            return None
        path = _path(parsed)
        if not f"{path}/".startswith(f"{self.folder}/"):
            return None
        # A server may read `..%2F` or `..;` as a way out of the folder.
        if ".." in path and not DomainRules([self.as_domain]).permits(self.origin + path):
            return None
        pairs = [pair for pair in parsed.search[1:].split("&") if not _TRACKING.fullmatch(pair)]
        query = "&".join(filter(None, pairs))
        route = parsed.hash.partition("?")[0] if parsed.hash.startswith(("#/", "#!")) else ""
        return self.origin + path + (query and f"?{query}") + (route if route[2:] else "")

    def _is_own(self, url: URL) -> bool:
        """Sites link to themselves with and without TLS, and with and without `www`."""
        if url.origin == self.origin:
            return True
        host = self.origin.partition("://")[2]
        is_web = url.protocol in ("http:", "https:")
        return is_web and url.host.removeprefix("www.") == host.removeprefix("www.")


def identity(address: str) -> str:
    """What is the same for addresses that differ only in the order of their parameters."""
    path, mark, query = address.partition("?")
    return path + mark + "&".join(sorted(query.split("&")))


def stem(address: str) -> str:
    """What is the same for `/a`, `/a/` and `/a/index.html`, which are mostly one page."""
    return _FOLDER_PAGE.sub("", identity(address))


def may_be_document(address: str) -> bool:
    return not _NO_DOCUMENT.search(address.partition("?")[0])


def _path(url: URL) -> str:
    return _ESCAPE.sub(_one_spelling, _SESSION_IN_PATH.sub("", url.pathname))


def _one_spelling(escape: re.Match[str]) -> str:
    character = unquote(escape[0])
    return character if quote(character, safe="") == character else escape[0].upper()
