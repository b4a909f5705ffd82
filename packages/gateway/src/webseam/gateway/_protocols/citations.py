"""Find the Markdown links of an answer that point at sources which the model was shown."""

from collections.abc import Iterable

import attrs

from webseam.text.markdown import marks

from .._conversation.urls import identity
from .._conversation.values import Message, Result, Source, all_parts, each
from .._json import Json


@attrs.frozen
class Link:
    """A link to a source. `start` and `end` count code points, and span `[label](url)`."""

    source: Source
    start: int
    end: int

    def fields(self) -> Json:
        """The fields of OpenAI's `url_citation`."""
        url, title = self.source.url, self.source.title
        return {"url": url, "title": title or url, "start_index": self.start, "end_index": self.end}


class Sources:
    """The sources that the model has been shown in one conversation."""

    def __init__(self) -> None:
        self._shown: dict[str, Source] = {}

    def add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self._shown.setdefault(identity(source.url), source)

    def add_history(self, messages: Iterable[Message]) -> None:
        for result in each(Result, all_parts(messages)):
            self.add(result.sources)

    def cited_in(self, text: str) -> list[Link]:
        if not self._shown or "](" not in text:
            return []
        return [
            Link(source, mark.start, mark.end)
            for mark in marks(text)
            if mark.kind == "link" and (source := self._shown.get(identity(mark.address)))
        ]
