"""Whatever a page says, a Markdown parser reads it back as text and as nothing else."""

import re
from html import escape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from webseam.extract import extract, extract_feed

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# No carets or dollars: text that looks like TeX is passed on as a formula, on purpose.
PIECES = [
    *"\\`*_[]()<>#+-=|~!&;:.\"' ab1水",
    "&amp;",
    "```",
    "1. ",
    "<b>",
    "](x)",
    "---",
    "<!--",
    "<1@b.c>",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join)
TEXT = TEXT.filter(lambda text: text.strip() and not re.search(r"\\[(\[]", text))
INLINES = {"span": "", "b": "strong", "i": "em", "del": "s", "code": "", 'a href="/x"': "link"}
BLOCKS = {
    "<p>{}</p>": {"paragraph"},
    "<p>x<br>{}</p>": {"paragraph"},
    "<h3>{}</h3><pre>x</pre>": {"heading", "fence"},  # One that heads nothing may be a paragraph.
    "<ul><li>{}</li></ul>": {"bullet_list", "list_item", "paragraph"},
    "<blockquote>{}</blockquote>": {"blockquote", "paragraph"},
    "<table><tr><th>x<th>x<tr><td>{}<td>x</table>": {"table", "thead", "tbody", "tr", "th", "td"},
}
MARKUP = [
    *(
        f"<{tag}>"
        for tag in ("p", "pre", "li", "ol", "table", "tr", "td", "h1", "nav", "math", "br")
    ),
    *(f"</{tag}>" for tag in ("p", "pre", "table", "h1", "a", "b")),
    *("<a href=/x>", "<b>", "<code>", "<sup>", "<img src=a alt=b>", "<td colspan=3 rowspan=2>"),
    *("<div hidden>", "<noscript>", "<button>", "word ", " ", "\x1b", "\u200b", "\U000e0041", "$_"),
]

TAGS = (
    "div p span a b code pre h1 h2 ul ol li dl dt dd table tr td th blockquote details summary "
    "button input textarea img br sup nav main footer noscript template dialog iframe video "
    "frameset x-y svg title use foreignObject math mi msup annotation style script"
)
ATTRIBUTES = [
    *("", "", "id", "class", "style", "href", "hidden", "readonly value=v", "type=checkbox"),
    *("id=a", "id=S:0 hidden", "id=B:0", "name=word", "href=#a", "href=/x", "src=/x", "title=t"),
    *("role=row", "role=cell", "colspan=2", "rowspan=0", "reversed type=a", "start=-1"),
    *(f"class={name}" for name in ("sig", "sidenote", "sr-only", "katex", "mermaid", "memproto")),
    *(f"style={rule}" for rule in ("font-size:0", "display:inline", "white-space:pre-line")),
]
TREES = st.recursive(
    st.sampled_from(
        ["word", "A sentence. ", " ", "\n", "1", "\u200b", "<!--c-->", "<!--$?-->", ""]
    ),
    lambda trees: st.builds(
        lambda tag, attribute, children, is_closed: (
            f"<{tag} {attribute}>{''.join(children)}{f'</{tag}>' * is_closed}"
        ),
        st.sampled_from(TAGS.split()),
        st.sampled_from(ATTRIBUTES),
        st.lists(trees, max_size=4),
        st.booleans(),
    ),
    max_leaves=30,
)


def read_back(markdown):
    """The text that a parser finds, and the kinds of markup."""
    tokens = [part for token in PARSER.parse(markdown) for part in token.children or [token]]
    text = "".join(token.content for token in tokens)
    return text, {re.sub("_open|_close", "", token.type) for token in tokens}


def squeezed(text):
    return "".join(text.split())


@given(
    st.sampled_from(list(BLOCKS)),
    st.lists(st.tuples(st.sampled_from(list(INLINES)), TEXT), min_size=1, max_size=4),
)
def test_text_stays_text(block, runs):
    inner = "".join(f"<{tag}>{escape(text)}</{tag.split()[0]}>" for tag, text in runs)
    document = extract(block.format(inner), full=True)
    text, kinds = read_back(document.markdown)
    assert squeezed(text) == squeezed(document.text)
    expected = BLOCKS[block] | {INLINES[tag] for tag, _ in runs}
    assert kinds <= expected | {"text", "code_inline", "hardbreak"}


@given(
    st.sampled_from(["{}", "<ol><li>{}", "<blockquote>{}"]), st.lists(TEXT, min_size=1, max_size=4)
)
def test_code_comes_back_exactly(container, lines):
    code = "\n".join(lines).rstrip()
    markdown = extract(container.format(f"<pre>{escape(code)}</pre>"), full=True).markdown
    assert [t.content for t in PARSER.parse(markdown) if t.type == "fence"] == [code + "\n"]


@given(TEXT)
def test_a_formula_cannot_smuggle_links_or_html(tex):
    markdown = extract(f"<p>$x_1 {escape(tex)} y$</p>", full=True).markdown
    assert not read_back(markdown)[1] & {"link", "image", "html_inline", "html_block"}


@given(st.lists(st.sampled_from(MARKUP), max_size=30).map("".join), st.booleans())
def test_any_markup_converts_to_visible_characters(html, full):
    document = extract(html, url="https://site.example/", full=full)
    assert re.sub("[\n\t]", "", document.markdown + document.text).isprintable()


@given(st.lists(TREES, max_size=4).map("".join), st.booleans())
def test_any_tree_converts_with_an_index_that_fits_its_markdown(html, full):
    document = extract(html, url="https://site.example/", full=full)
    markdown = document.markdown
    for found in (*document.anchors, *document.definitions):
        assert 0 <= found.start < found.end <= len(markdown)
    for heading in document.outline:
        assert "#" * heading.level + " " in markdown[heading.offset :].partition("\n")[0]


@given(st.text(max_size=40))
def test_any_feed_converts_or_is_refused(text):
    document = extract_feed(f"<rss><channel><item><title>a</title><description>{text}")
    assert document is None or "## a" in document.markdown
