"""What a worker tells of a page and a query."""

import attrs

FRAME_CHARS = 25
"""What a caller may spend on each passage's frame: its offset, and the marks around its heading."""
LABEL_CHARS = 16
"""What it may add for a page's number, or to mark a passage from outside the main content."""


@attrs.frozen(kw_only=True, eq=False)
class Piece:
    """A unit of a page, or a whole entry that the query names.

    `text` is the page's own. To stand alone it needs `opener` before it and `closer` after it: a
    table's header, or the fences of its code. `topic` and `table` tell where those around it start.
    """

    start: int
    end: int
    text: str
    heading: str = ""
    opener: str = ""
    closer: str = ""
    topic: int | None = None
    table: int | None = None
    page: int | None = None
    is_in_definition: bool = False
    is_outside: bool = False
    is_cut: bool = False

    score: float = 0
    """As a share of the page's best."""
    is_named: bool = False
    is_match: bool = False
    """Whether it has enough of the query's words to be counted as a match."""
    is_essential: bool = False
    """Whether it is to come with any other piece of its definition."""
    wording: str = ""
    """What the models read, if they are to be asked."""

    @property
    def cost(self) -> int:
        """The most characters that it takes as a passage of its own."""
        frame = len(self.heading) + FRAME_CHARS + LABEL_CHARS
        return frame + len(self.opener) + len(self.text) + len(self.closer) + 1


@attrs.frozen(kw_only=True)
class Matches:
    """The pieces that may be worth showing, in reading order."""

    pieces: tuple[Piece, ...]
    count: int
    """Of the matches on the page, which may be more than there are among `pieces`."""
    coverage: float
    """How much of the query the page has, from 0 to 1."""
    is_lookup: bool
    """Whether the query is for the very words or name, and not a question."""
    is_settled: bool
    """Whether the named entries are the whole answer."""
    caveat: str | None
    """Why the words that matched may not be what was meant."""
