"""Which addresses belong to a site."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import attrs
from ada_url import URL

from webseam.web import DomainRules

from ._addresses import may_be_document, parse, path_in, stem, tidied, without_query
from ._patterns import Patterns, matches

MAX_URL_LENGTH = 2_000

_FILE_NAME = re.compile(r"[^/]*\.([sx]?html?|php|aspx?|jsp|md|txt|xml|xml\.gz|pdf)$", re.IGNORECASE)


@attrs.frozen
class Scope:
    """A site: all that lies under a folder of one origin, as far as the user's patterns agree."""

    origin: str
    folder: str
    """Its path with no slash at the end, so the root is empty."""
    start: str = ""
    patterns: Patterns = attrs.Factory(Patterns)

    @classmethod
    def of(cls, url: str, patterns: Patterns | None = None) -> Self:
        """The folder that the URL names, or that holds the file that it names."""
        parsed = parse(url)
        scope = cls(parsed.origin, _FILE_NAME.sub("", path_in(parsed)).rstrip("/"))
        start = scope.address(url) or parsed.href
        return attrs.evolve(scope, start=start, patterns=patterns or Patterns())

    @property
    def url(self) -> str:
        return f"{self.origin}{self.folder}/"

    @cached_property
    def fence(self) -> str:
        """As an entry of `allowed_domains`, which knows no ports and has no way to write `*`."""
        folder = "" if self.patterns.include else self.folder.partition("*")[0]
        return URL(self.origin).hostname + folder

    @property
    def parent(self) -> Self | None:
        return attrs.evolve(self, folder=self.folder.rpartition("/")[0]) if self.folder else None

    @property
    def starts_at_its_folder(self) -> bool:
        return stem(self.start.partition("?")[0]) == stem(self.url)

    def ancestors(self) -> Iterator[Self]:
        if parent := self.parent:
            yield parent
            yield from parent.ancestors()

    def after_redirect(self, url: str) -> "Scope":
        """The site, given that its start led to `url`. It may move, but never grows."""
        moved = Scope.of(url, self.patterns)
        same_folder = attrs.evolve(moved, folder=self.folder)
        if same_folder._holds(moved.start):
            return same_folder
        is_wider = self.folder.startswith(f"{moved.folder}/")
        return attrs.evolve(same_folder, start=self.start) if is_wider else moved

    def address(self, url: str) -> str | None:
        """The one spelling of a page's address, or None if it lies out of reach."""
        address = self.spelling(url)
        return address if address and self.reaches(address) else None

    def spelling(self, url: str) -> str | None:
        """The one spelling of an address anywhere on the site's host."""
        try:
            parsed = URL(url)
        except ValueError:
            return None
        if len(url) > MAX_URL_LENGTH or not self._is_own(parsed):
            return None
        return self.origin + tidied(parsed)

    def reaches(self, address: str) -> bool:
        """Whether an address is in the folder, or is included from outside it."""
        return self._holds(address) or self._matches(self.patterns.include, address)

    def excludes(self, address: str) -> bool:
        return self._matches(self.patterns.exclude, address)

    def wants(self, address: str) -> bool:
        """Whether a page in reach is to be kept. The others are read only for their links."""
        if self.excludes(address):
            return False
        is_any_wanted = not self._is_narrowed or address == self.start
        return is_any_wanted or self._matches(self.patterns.include, address)

    def names(self, address: str) -> bool:
        """Whether the user has asked for this very address, or for its kind of file."""
        ending = address.rpartition(".")[2]
        by_ending = tuple(glob for glob in self.patterns.include if glob.endswith(f".{ending}"))
        return address == self.start or self._matches(by_ending, address)

    def is_beneath(self, address: str) -> bool:
        """Whether this is a page in the folder, other than the folder's own."""
        path = without_query(address)
        is_deeper = "#" in address or stem(path) != stem(self.url)
        return is_deeper and self._holds(address) and may_be_document(address)

    def is_beside(self, address: str) -> bool:
        """Whether this is a page that only the folder above would bring in.

        The root holds all of a host, so there only a page at the same level counts.
        """
        parent = self.parent
        if not parent or self.reaches(address) or not may_be_document(address):
            return False
        levels = stem(without_query(address)).removeprefix(self.origin).count("/")
        return parent._holds(address) and (bool(parent.folder) or levels == 1)

    def branch_to(self, address: str) -> str | None:
        """A pattern for the part of the host in which an address lies, unless it is just above."""
        names = without_query(address).removeprefix(self.origin).split("/")
        for length in range(2, len(names) + 1):
            branch = "/".join(names[:length])
            if names[length - 1] and not f"{self.folder}/".startswith(f"{branch}/"):
                return f"{branch}/*" if length < len(names) else branch
        return None

    @cached_property
    def _is_narrowed(self) -> bool:
        return bool(self.patterns.narrowing(self.origin, self.folder))

    def _holds(self, address: str) -> bool:
        path = without_query(address)
        if not f"{path}/".startswith(self.url):
            return False
        if ".." not in path:
            return True
        # A server may read `..%2F` or `..;` as a way out of the folder.
        folder = URL(self.origin).hostname + self.folder.partition("*")[0]
        return DomainRules([folder]).permits(path)

    def _matches(self, globs: tuple[str, ...], address: str) -> bool:
        return matches(globs, self.origin, address.removeprefix(self.origin))

    def _is_own(self, url: URL) -> bool:
        """Sites link to themselves with and without TLS, and with and without `www`."""
        if url.origin == self.origin:
            return True
        host = self.origin.partition("://")[2]
        is_web = url.protocol in ("http:", "https:")
        return is_web and url.host.removeprefix("www.") == host.removeprefix("www.")
