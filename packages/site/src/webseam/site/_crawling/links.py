"""Which of a site's links go into the frontier, and an account of those that do not."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable

from .._addresses import may_be_document, stem
from .._scope import Scope
from .frontier import Frontier
from .outcomes import NO_DOCUMENT, NOFOLLOW, OUTSIDE
from .reply import Reply
from .report import CrawlReport

# Most links of a page are its site's menus, which need no second look.
LINKS_IN_MIND = 100_000

_MARKDOWN = re.compile(r"(\.html?)?\.md$", re.IGNORECASE)


class Links:
    def __init__(self, scope: Scope, frontier: Frontier) -> None:
        self._scope = scope
        self._frontier = frontier
        self._depths: dict[str, int] = {}
        self._marked: set[str] = set()

    def follow(self, reply: Reply, depth: int) -> None:
        """Take up the links of a page. They are at `depth`."""
        if len(self._depths) + len(self._marked) > LINKS_IN_MIND:
            self._depths, self._marked = {}, set()
        new = [link for link in reply.links if self._depths.get(link, depth + 1) > depth]
        self._depths.update(dict.fromkeys(new, depth))
        own = self._own(new)
        inside = dict.fromkeys(filter(self._scope.reaches, own))
        self._frontier.add(inside, depth)
        self._frontier.pass_over((url for url in own if url not in inside), OUTSIDE.reason)

        marked = [link for link in reply.nofollow if link not in self._marked]
        self._marked.update(marked)
        self._frontier.pass_over(self._own(marked), NOFOLLOW.reason)

        # The page of a folder may be a mere list of its files, with an `index.md` among them.
        files = (url for url in inside if not url.endswith("/index.md"))
        self._put_off_markdown(url for url in files if stem(reply.url) in map(stem, twins_of(url)))

    def take_listed(self, addresses: list[str]) -> None:
        """Take up what a sitemap or `llms.txt` lists, which is one link from the start."""
        self._frontier.add(addresses, 1)
        self._put_off_markdown(addresses)

    def account(self, report: CrawlReport) -> None:
        """Count the links that no page led us to follow, and say how to read those outside."""
        branches: Counter[str] = Counter()
        above = self._scope
        for url, reason in self._frontier.passed_over():
            is_document = may_be_document(url)
            report.count(url, reason if is_document else NO_DOCUMENT.reason)
            if reason == OUTSIDE.reason and is_document:
                branches.update(filter(None, [self._scope.branch_to(url)]))
                while not above.reaches(url) and above.parent:
                    above = above.parent
        if above is not self._scope:
            parts = (shlex.quote(branch) for branch, _ in branches.most_common(1))
            other_way = "".join(f", or add a part, as with --include {part}" for part in parts)
            report.notes.append(
                f"For the pages outside the folder, start from {above.url}{other_way}."
            )

    def _own(self, links: Iterable[str]) -> list[str]:
        return list(filter(None, map(self._scope.spelling, links)))

    def _put_off_markdown(self, addresses: Iterable[str]) -> None:
        for url in addresses:
            if twins := twins_of(url):
                self._frontier.put_off(url, original=twins[0])


def twins_of(address: str) -> list[str]:
    """The pages of which a Markdown file may be the twin, as `/a.md` is of `/a`."""
    base, is_markdown = _MARKDOWN.subn("", address)
    if not is_markdown:
        return []
    base = base.removesuffix("/index").removesuffix("/")
    return [base + ending for ending in ("", "/", ".html", ".htm", "/index.html")]
