"""What extraction returns and raises."""

from typing import Literal

import attrs

Problem = Literal["script-shell", "bot-challenge", "scanned-pdf"]


@attrs.frozen(kw_only=True)
class Document:
    """A page, PDF or feed made readable.

    `markdown` stands alone: it opens with the title, and keeps the links, images, authors and
    prices that belong with the content. `text` is the main content alone, without markup.
    `page_count` is set for PDFs. `problem` says why there is little or nothing to read.
    """

    title: str | None
    markdown: str
    text: str
    page_count: int | None = None
    problem: Problem | None = None


class ExtractError(Exception):
    """The input cannot be read. The message says why, and what to do."""
