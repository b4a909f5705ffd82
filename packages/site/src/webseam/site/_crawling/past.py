"""What a crawl knows of earlier runs: the pages that they stored, and the replies that they had."""

from collections.abc import Iterable
from functools import cached_property
from typing import Protocol

import attrs

from webseam.read import WebPage

from .._addresses import stem
from .._scope import Scope
from .memory import Memory
from .reply import Reply


class StoredPages(Protocol):
    def urls(self, scope: Scope) -> Iterable[str]:
        """The address of each page. `scope` is where the site is now, which may be elsewhere."""

    def digest_at(self, url: str) -> str | None:
        """A digest of what is stored for an address, if anything is."""

    def digest_of(self, page: WebPage) -> str:
        """What `digest_at` gives once the page is stored."""


@attrs.define(slots=False)
class Past:
    """A crawl with no `shelf` has no past, and leaves none.

    `reader` names what makes pages of replies. With `starts_afresh`, no reply is recalled.
    """

    memory: Memory
    shelf: StoredPages | None = None
    reader: str = ""
    starts_afresh: bool = False
    urls: set[str] = attrs.field(factory=set, init=False)
    """The pages that were stored before this run, once it is settled where the site is."""

    def look_in(self, scope: Scope) -> None:
        self.urls = set(self.shelf.urls(scope)) if self.shelf else set()

    def reply(self, url: str) -> Reply | None:
        has_any = self.shelf and not self.starts_afresh
        return self.memory.reply(url, self.reader) if has_any else None

    def remember(self, url: str, reply: Reply) -> None:
        """Keep what `url` gave. The reply has the address under which its page would be stored."""
        if self.shelf and reply.page and reply.edition:
            stored_as = self.shelf.digest_of(reply.page)
            self.memory.set_reply(url, self.reader, attrs.evolve(reply, stored_as=stored_as))

    def renew(self, url: str, reply: Reply) -> None:
        """Keep the new validators of a reply that is otherwise as it was."""
        self.memory.set_reply(url, self.reader, reply)

    def lacks_text(self, reply: Reply) -> bool:
        """Whether the reply was only recalled, and its page is not the one that is stored."""
        if reply.page or not self.shelf:
            return False
        return self.shelf.digest_at(reply.url) != reply.stored_as

    def stored_twin(self, reply: Reply) -> str | None:
        """Where this same text is stored, if that is only another spelling of the address."""
        twin = None if reply.url in self.urls else self._by_stem.get(stem(reply.url))
        earlier = self.reply(twin) if twin else None
        return twin if earlier and earlier.digest == reply.digest else None

    @cached_property
    def _by_stem(self) -> dict[str, str]:
        return {stem(url): url for url in self.urls}
