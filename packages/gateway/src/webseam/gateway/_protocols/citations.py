"""Find the Markdown links of an answer that point at sources which the model was shown."""

import re
from collections.abc import Iterable

import attrs

from .._conversation.urls import identity
from .._conversation.values import Message, Result, Source, all_parts, each
from .._json import Json

# Code comes first, so that links inside it are passed over. Every repeat is bounded or possessive.
_LINK = re.compile(
    r"""```.*?(?:```|\Z) | `[^`\n]{1,2048}+` | \\.
      | (?P<image>!)?\[(?:[^\[\]\\]|\\.|\[[^\[\]]{0,200}+\]){0,500}+\]
        \(\ ?(?:<(?P<wrapped>[^<>\n]{1,2048}+)>
              | (?P<url>(?:[^\s()\\]|\\.|\([^\s()]{0,200}+\)){1,2048}+))
        (?:\ "[^"\n]{0,500}+")?\ ?\)""",
    re.VERBOSE | re.DOTALL,
)


@attrs.frozen
class Link:
    """`start` and `end` count code points, and span the whole of `[label](url)`."""

    source: Source
    start: int
    end: int

    def fields(self) -> Json:
        """The fields of OpenAI's `url_citation`."""
        url, title = self.source.url, self.source.title
        return {"url": url, "title": title or url, "start_index": self.start, "end_index": self.end}


class Sources:
    def __init__(self) -> None:
        self._shown: dict[str, Source] = {}

    def add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self._shown.setdefault(identity(source.url), source)

    def add_history(self, messages: Iterable[Message]) -> None:
        for result in each(Result, all_parts(messages)):
            self.add(result.sources)

    def cited_in(self, text: str) -> list[Link]:
        links = []
        for match in _LINK.finditer(text) if self._shown else ():
            url = match["url"] or match["wrapped"]
            if url and not match["image"] and (source := self._shown.get(identity(url))):
                links.append(Link(source, *match.span()))
        return links
