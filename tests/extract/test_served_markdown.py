"""Markdown that stands for a page loses what a person would not see. A file stays as written."""

import pytest

from webseam.extract import ExtractError, extract_any


def served(markdown, url="https://e.org/tides", **claims):
    return extract_any(markdown, content_type="text/markdown", url=url, **claims)


HIDDEN = {
    "a comment":            ("A\n\n<!-- no -->\n\nB", "A\n\nB"),
    "within a line":        ("A <!-- no <!-- no\nno -->B", "A B"),
    "around blocks":        ("A\n<!--\n# no\n\n```\nno\n-->\nB", "A\nB"),
    "never closed":         ("A\n\n<!-- no\n\nno", "A\n\n"),
    "in a list":            ("- A\n\n    <!-- no -->\n- B", "- A\n\n- B"),
    "after a quotation":    ("> ```\n> A\n\n<!-- no -->", "> ```\n> A\n\n"),
    "beside a backtick":    ("- `A\n- B<!-- no -->`", "- `A\n- B`"),
    "as a definition":      ("A\n\n[//]: # (no)\n\nB", "A\n\nB"),
    "as a label":           ("A\n\n[no]: #\n[c]: <> 'no'  \n\nB", "A\n\nB"),
    "an empty element":     ('A<i class="hidden" /> B\n\nC', "A B\n\nC"),
    "no display":           ('A\n\n<div style="display:none">no</div>\n\nB', "A\n\nB"),
    "with blocks in it":    ("A\n\n<div hidden>\n\n# no\n\n```\nno\n```\n\n</div>\n\nB", "A\n\nB"),
    "nested":               ("<DIV HIDDEN><div>no</div>no</DIV>\n\nB", "B"),
    "an inline element":    ("A <b style=font-size:0>no</b>", "A <b style=font-size:0></b>"),
    "left open":            ("A <span hidden>no\n\nB", "A \n\nB"),
    "in a cell":            ('| A<i class="sr-only" title="no">no</i> | B |', "| A | B |"),
    "by a style sheet":     ('<style>.x{display:none}</style>\n\n<p class="x">no</p>\n\nB', "B"),
    "a script":             ("A\n\n<script>\nno('<b>no</b>')\n</script>\n\nB", "A\n\nB"),
    "a template":           ("A<template>no</template><input type=hidden value=no>", "A"),
}  # fmt: skip


@pytest.mark.parametrize(("markdown", "shown"), HIDDEN.values(), ids=list(HIDDEN))
def test_hidden_text_is_taken_out(markdown, shown):
    document = served(markdown)
    assert document.markdown == document.text == shown


SHOWN = {
    "a fence":            "```html\n<!-- a -->\n<div hidden>b</div>\n```\n",
    "a fence in a list":  "1. ~~~\n   <!-- a -->\n   ~~~\n",
    "inline code":        "Write `<!-- a -->` or ``<p hidden>`b`</p>``.",
    "code in an item":    "- Write:\n\n      <!-- a -->\n      <p hidden>b</p>\n",
    "code in a step":     "1. Write:\n\n       <!-- a -->\n",
    "code in a quote":    "> Write:\n>\n>     <!-- a -->\n",
    "indented code":      "Write:\n\n    <!-- a -->\n\n    <p hidden>b</p>\n",
    "escapes":            r"Write \<!-- a --> or &lt;p hidden>b",
    "tags that are named": "The <template> and <script> tags, List<select>, a <!-- b\n\nc --> d",
    "visible HTML":       '<details>\n<summary>A</summary>\n\nb &amp; <kbd>c</kbd>\n\n</details>\n',
    "a table":            "<table>\n<tr><td>A</td></tr>\n\nb\n\n</table>",
    "components":         '<Dialog title="A">\n\nb\n\n</Dialog>\n\n<Progress>c</Progress>',
    "a frame":            '<iframe src="/a">\n</iframe>\n\n<select><option>b</option></select> c',
    "an icon":            '<i class="icon" /> A <svg><title>b</title></svg> <img class=a src=b> c',
}  # fmt: skip


@pytest.mark.parametrize("markdown", SHOWN.values(), ids=list(SHOWN))
def test_code_and_what_shows_stay_as_written(markdown):
    assert served(markdown).markdown == markdown


@pytest.mark.parametrize("level", ["<b hidden>a", "<b class=a>a\n\n", "<div style=top:0>"])
def test_endless_nesting_is_refused(level):
    with pytest.raises(ExtractError, match="over 100 deep"):
        served(level * 5_000)


@pytest.mark.parametrize("tag", ["<img class=a>", "<i class=a />", "<li class=a>", "<b>a</b>"])
def test_tags_that_do_not_nest_have_no_limit(tag):
    markdown = f"{tag} b\n\n" * 500
    assert served(f"{markdown}<p hidden>no</p>").markdown == markdown


def test_hidden_text_gives_no_heading_and_no_link():
    document = served("<div hidden>\n\n# No\n\n[no](/no)\n\n</div>\n\n# Tides\n\n[Next](/b)")
    assert (document.title, document.links) == ("Tides", ("https://e.org/b",))


@pytest.mark.parametrize(
    ("claims", "is_kept"),
    [
        ({"url": "https://e.org/README.md?raw=1"}, True),
        ({"url": None}, True),
        ({"name": "notes.md"}, True),
        ({"url": "https://cdn.e.org/1f", "requested_url": "https://e.org/a.md"}, True),
        ({"url": "https://e.org/tides.md", "requested_url": "https://e.org/tides"}, False),
    ],
)
def test_only_a_file_that_was_asked_for_keeps_its_comments(claims, is_kept):
    assert ("note" in served("A <!-- note -->", **claims).markdown) == is_kept
