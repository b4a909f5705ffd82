"""The scanner finds code and links where a full CommonMark parser does."""

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from webseam.text.markdown import closing_fence, marks, plain_text, without_addresses, without_code

PARSER = MarkdownIt("commonmark")
PARSER.normalizeLink = str

INLINES = [
    "word", " ", "[", "]", "![", "(", ")", "`", "``", "\\`", "\\[", "\\]", "\\\\", "](/a)",
    "](/b_(c))", '](/d "T")', "](</e f>)", r"](/g\))", "](/h?i&amp;j)", "[k](/l)", "`m`",
    "<https://e.org/[n]>", '<b title="[o](/p)">', "</b>", "<!-- [q](/r) -->", "< ", "\nword",
]  # fmt: skip
CODE_LINES = ["[a](/b)", "`", "``` c", "> ```", "<!--", "", "     ```", "~~", "- d"]

paragraphs = st.lists(st.sampled_from(INLINES), max_size=12).map(lambda p: "word " + "".join(p))
fences = st.builds(
    lambda fence, info, lines, more: "\n".join([fence + info, *lines, fence + fence[0] * more]),
    st.sampled_from(["```", "````", "~~~"]),
    st.sampled_from(["", "py", " a b"]),
    st.lists(st.sampled_from(CODE_LINES), max_size=4),
    st.integers(0, 1),
)
MARGINS = [("", ""), ("> ", "> "), ("- ", "  "), ("1. ", "   "), ("> - ", ">   "), ("- > ", "  > ")]
blocks = st.builds(
    lambda margin, block: margin[0] + block.replace("\n", "\n" + margin[1]),
    st.sampled_from(MARGINS),
    paragraphs | fences | st.just("<!--\n\n```\n[s](/t)\n-->"),
)


def parsed(tokens):
    for token in tokens:
        if token.type == "fence":
            yield "block", "".join(token.content.replace(">", "").split())
        elif token.type == "code_inline":
            yield "code", "".join(token.content.replace(">", "").split())
        elif token.type == "image":
            # CommonMark lets a link in an image undo the link around both. This parser does not.
            assume(not any(kind == "link" for kind, _ in parsed(token.children or ())))
            yield "image", token.attrs["src"]
        elif token.type == "link_open":
            yield token.markup or "link", token.attrs["href"]
        yield from parsed(token.children or ())


def scanned(markdown):
    for mark in marks(markdown):
        if mark.kind in ("block", "code"):
            yield mark.kind, "".join(markdown[slice(*mark.inner)].replace(">", "").split())
        elif mark.kind not in ("tag", "comment"):
            yield mark.kind, mark.address


@settings(max_examples=max(400, settings.default.max_examples))
@given(st.lists(blocks, max_size=4).map("\n\n".join))
@example("word ]([k](/l))")
@example('> [a](\n> /b\n> "c") [d](/e\n>\n> )')
@example("[a](<b>[c](/d))")
@example(r"[a](b(c\)) [d](e(f\)))")
@example("[a [b](/c)]([k](/l))")
def test_code_and_links_are_where_commonmark_has_them(markdown):
    assert sorted(scanned(markdown)) == sorted(parsed(PARSER.parse(markdown)))


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("[**A** `*b*`](/c) ![d](e.png) <https://f.org/>", "A *b* d <https://f.org/>"),
        ("***a*** **b *c* d** _e_ ~~f~~", "a b c d e f"),
        (r"2*3, a * b, _private, max_size_, \*c\*", "2*3, a * b, _private, max_size_, *c*"),
        (r"a<br>b <kbd>c</kbd> List<T> &amp; \&amp; `&amp;`", "a b c List<T> & &amp; &amp;"),
        ("```py\nf(**a, **b)[0](c)\n```\nd", "f(**a, **b)[0](c) d"),
    ],
)
def test_plain_text_is_what_a_person_reads(markdown, text):
    assert plain_text(markdown) == text


def test_blanking_out_code_keeps_the_offsets():
    assert without_code("a `b` c\n```\nd\n```\ne") == "a \0\0\0 c\n\0\0\0\n\0\n\0\0\0\ne"


def test_a_closing_fence_stands_under_its_opener():
    markdown = "> 1. ~~~~sh\n>    a"
    assert closing_fence(markdown, next(marks(markdown))) == ">    ~~~~"


HOSTILE = [
    "[",
    "![",
    "[a](",
    "[a](b(",
    '[a](b "',
    "`a ``",
    "a<!--",
    "<a b='",
    "<a ",
    "\n> ```",
    "*a ",
]


@pytest.mark.parametrize("piece", HOSTILE)
def test_markup_that_never_closes_is_passed_in_one_go(piece):
    """At this length, work that grew with the square would not end."""
    markdown = piece * 50_000 + "\n\n[End](/here)"
    assert plain_text(markdown).endswith("End")


def test_a_link_loses_its_address_and_code_loses_nothing():
    assert without_addresses("[Tide](/Tide_(sea)) `a[i](x)`") == "Tide `a[i](x)`"
    assert without_addresses("[`a`](/a)[`b`](/b)") == "`a` `b`"
