"""Make the addresses of links and images absolute, and safe to write in Markdown."""

import re
from urllib.parse import quote, urljoin

from webseam.extract._dom.layout import Attributes
from webseam.extract._text import visible

MAX_URL_LENGTH = 2_000
MAX_BASE_LENGTH = 500  # What resolving may add, since it is added to every link.

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_SCHEMES = frozenset({"http", "https", "ftp", "mailto", "tel"})
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]{1,260}(?=[/?#]|$)")
_UNSAFE = re.compile(r'[\s<>()\\|`"]')
# Most addresses need no repair, and urljoin costs more than rendering a paragraph.
_SAFE = r"[!#-'*-;=?-\[\]-_a-{}~]{0,1000}+"
_PLAIN = re.compile(rf"(?:https?://|/(?!/)){_SAFE}")
_PLAIN_RELATIVE = re.compile(rf"((?:\.\./){{0,9}})(\w[\w.%-]{{0,200}}+(?:[/?#]{_SAFE})?)")
# A fragment by which a script tells one page from another, unless it names a place in one.
_ROUTE = re.compile(r"#[/!](?!/?$|[^?]*\?id=)")
_LAZY_SOURCES = (
    "data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-orig-src",
    "data-original-src", "data-echo", "data-url", "data-image", "data-hi-res-src",
)  # fmt: skip
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+(\d{1,5}(?:\.\d+)?)[wx])?")
_PLACEHOLDER = re.compile(
    r"/(?:[a-z]+[_-])?(?:blank|spacer|placeholder|pixel|transparent|loading|lazy|1x1|gr[ae]y)"
    r"(?:[_-]?(?:load|image|img|\d[\dx]*))?\.(?:gif|png|svg|jpg)"
)


class Resolver:
    """Resolves addresses against one base. Without a base, relative ones stay relative.

    `page` is the address of the page itself, where a `base` element names another.
    """

    def __init__(self, base: str | None, page: str | None = None) -> None:
        self._base = (base or "").partition("#")[0]
        self._page = (page or self._base).partition("#")[0]
        origin = _ORIGIN.match(self._base)
        self._origin = origin[0] if origin else ""
        self._folders: dict[str, str | None] = {}
        self._links_away: dict[str | None, str | None] = {}

    def link(self, reference: str | None) -> str | None:
        """None for what cannot be followed: scripts, inline data, broken or huge addresses."""
        if not reference:
            return None
        if self._origin:
            if _PLAIN.fullmatch(reference) and "/." not in reference:
                return self._origin + reference if reference[0] == "/" else reference
            relative = _PLAIN_RELATIVE.fullmatch(reference)
            if relative and "/." not in relative[2] and (folder := self._folder(relative[1])):
                return folder + relative[2]
        return self._repair(reference)

    def link_away(self, reference: str | None) -> str | None:
        """`link`, but None for a link to the same page."""
        if reference in self._links_away:
            return self._links_away[reference]
        is_fragment = reference and reference[0] == "#" and not _ROUTE.match(reference)
        address = None if is_fragment else self.link(reference)
        if address is not None and address.startswith(self._page):
            rest = address[len(self._page) :]
            if not rest or (rest[0] == "#" and not _ROUTE.match(rest)):
                address = None
        self._links_away[reference] = address
        return address

    def image(self, attributes: Attributes) -> str | None:
        """The address that a lazy loader would end up with."""
        for name in _LAZY_SOURCES:
            if name in attributes and (address := self.link(attributes[name])):
                return address
        source = self.link(attributes.get("src"))
        if source and not _PLACEHOLDER.search(source[-36:].lower()):
            return source
        for name in _SOURCE_SETS:
            if address := self.link(_largest(attributes.get(name) or "")):
                return address
        return None

    def _folder(self, ups: str) -> str | None:
        if ups not in self._folders:
            self._folders[ups] = self._repair(f"./{ups}")
        return self._folders[ups]

    def _repair(self, reference: str) -> str | None:
        reference = visible(reference).strip().replace("\n", "").replace("\t", "")
        if reference in ("", "#") or len(reference) > MAX_URL_LENGTH:
            return None
        address = self._join(reference)
        scheme = _SCHEME.match(address)
        if scheme and scheme[1].lower() not in _SCHEMES:
            return None
        if len(address) - len(reference) > MAX_BASE_LENGTH:
            return None
        return _UNSAFE.sub(lambda found: quote(found[0]), address) or None

    def _join(self, reference: str) -> str:
        if reference.startswith(("https://", "http://", "javascript:", "data:", "mailto:", "tel:")):
            return reference
        if reference[0] == "#":
            return self._base + reference
        try:
            return urljoin(self._base, reference)
        except ValueError:
            return ""


def _largest(source_set: str) -> str | None:
    candidates = _CANDIDATE.findall(source_set[: 5 * MAX_URL_LENGTH].rstrip(", \t\n"))
    return max(candidates, key=lambda found: float(found[1] or 1))[0] if candidates else None
