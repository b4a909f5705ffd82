"""Whatever the page and the query, passages fit their budget and hold the page's own text."""

import attrs
from hypothesis import example, given
from hypothesis import strategies as st

from webseam.extract import extract
from webseam.read import WebPage
from webseam.read._finding.selection import Selection
from webseam.read._views import matches
from webseam.text.markdown import without_addresses
from webseam.tools._page_text import passage_texts

BLOCKS = [
    "<p>The tide turns at noon.",
    "<p>" + "The tide is <a href=/low>low</a>. " * 30,
    "<p>Note:",
    "<p>潮汐每天涨落两次。",
    "<h2>tide</h2>",
    "<h3>Low water</h3>",
    "<pre>" + "tide.turn()\n\n" * 20 + "</pre>",
    "<table><tr><th>Port<th>Tide" + "<tr><td>tide<td>low<tr><td>Brest<td>high" * 6 + "</table>",
    "<dl><dt>tide.turn(when)<dd>",
    "</dl>",
]


@given(
    st.lists(st.sampled_from(BLOCKS), max_size=12),
    st.sampled_from(["tide", "low", "when does tide.turn run", "is the tide low?", "潮", "", "?"]),
    st.integers(100, 1500),
    st.booleans(),
)
@example([BLOCKS[0], BLOCKS[8], BLOCKS[6], BLOCKS[9], BLOCKS[0]], "tide", 183, False)
def test_passages_fit_never_overlap_and_close_their_code(blocks, query, size, links):
    document = extract("".join(blocks), url="https://a.org/", full=True)
    shared = {name: getattr(document, name) for name in ("markdown", "outline", "definitions")}
    page = WebPage(url="https://a.org/", status_code=200, **shared)
    selection = Selection(len(page.markdown))
    for piece in matches(page, "", query, size, links, by_meaning=False).pieces:
        text = page.markdown[piece.start : piece.end]
        # An entry's addresses make way if it then fits whole.
        assert not links or piece.text in (text, without_addresses(text))
        selection.add(piece, size)

    passages = [attrs.evolve(each, is_cut=False) for each in selection.passages()]
    assert len("\n\n".join(passage_texts(passages))) <= size
    assert all(passage.text.count("```") % 2 == 0 for passage in passages)
    edges = [
        edge
        for each in sorted(selection.pieces, key=lambda p: p.start)
        for edge in (each.start, each.end)
    ]
    assert edges == sorted(edges)
