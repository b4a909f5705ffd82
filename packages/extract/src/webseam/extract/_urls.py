"""Make the addresses of links and images absolute, and safe to write in Markdown."""

import re
from urllib.parse import quote, unquote, urljoin

from webseam.extract._dom.layout import Attributes
from webseam.text.invisible import visible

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
_ROUTE_SIGNS = ("/", "!")  # They open a fragment by which a script tells one page from another.
_PLACE_IN_ROUTE = "?id="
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
        self._page, _, fragment = (page or self._base).partition("#")
        self._route = _route(fragment)
        origin = _ORIGIN.match(self._base)
        self._origin = origin[0] if origin else ""
        self._folders: dict[str, str | None] = {}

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
        if not reference or (reference[0] == "#" and self._stays(reference[1:])):
            return None
        address = self.link(reference)
        if address is None or not address.startswith(self._page):
            return address
        page, _, fragment = address.partition("#")
        return None if page == self._page and self._stays(fragment) else address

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

    def _stays(self, fragment: str) -> bool:
        """Whether a fragment of this page's address leaves a visitor on the page."""
        route = _route(fragment)
        if route is None or route == self._route:
            return True
        # With no route to compare, the first page is meant, and a place is taken to be in it.
        return self._route is None and (not route or _PLACE_IN_ROUTE in fragment)

    def _folder(self, ups: str) -> str | None:
        if ups not in self._folders:
            self._folders[ups] = self._repair(f"./{ups}")
        return self._folders[ups]

    def _repair(self, reference: str) -> str | None:
        reference = visible(reference).strip().replace("\n", "").replace("\t", "")
        if reference in ("", "#") or len(reference) > MAX_URL_LENGTH:
            return None
        address = self._join(reference)
        if scheme := _SCHEME.match(address):
            if scheme[1].lower() not in _SCHEMES:
                return None
            address = scheme[0].lower() + address[scheme.end() :]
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


def _route(fragment: str) -> str | None:
    """The page that a fragment names for a script, or None if it is an ordinary one."""
    if not fragment.startswith(_ROUTE_SIGNS):
        return None
    return unquote(fragment[1:].partition(_PLACE_IN_ROUTE)[0]).strip("/").removesuffix(".md")


def _largest(source_set: str) -> str | None:
    candidates = _CANDIDATE.findall(source_set[: 5 * MAX_URL_LENGTH].rstrip(", \t\n"))
    return max(candidates, key=lambda found: float(found[1] or 1))[0] if candidates else None
