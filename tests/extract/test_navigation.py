"""A fragment gives the entry that it names, whole and alone, whichever generator wrote the page."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.sample_site import URL, article, table
from webseam.extract import extract

NEXT = "<h2>Next</h2><p>Other.</p>"
SECTION = "## Open\n\nOpens it."
TERM = "open\n\nOpens it."

ANCHORS = {
    "prose after an empty definition": ('<h2>Files</h2><dl><dt id="x">open</dt><dd></dd></dl><p>Opens it.</p><h3>Fast</h3><p>Very.</p>', f"{TERM}\n\n### Fast\n\nVery."),
    "empty definitions in a row": ('<dl><dt id="x">load</dt></dl><dl><dt id="y">open</dt></dl><p>Opens it.</p><dl><dt id="z">shut</dt></dl><p>Shuts it.</p>', f"load\n\n{TERM}"),
    "on the heading": ('<h2 id="x">Open</h2><p>Opens it.</p>', SECTION),
    "with subsections": ('<h2 id="x">Open</h2><h3>Fast</h3><p>Opens it.</p>', "## Open\n\n### Fast\n\nOpens it."),
    "on the section": ('<section id="x"><h2>Open</h2><p>Opens it.</p></section><p>After.</p>', SECTION),
    "on the heading's wrapper": ('<div id="x"><h2>Open</h2></div><p>Opens it.</p>', SECTION),
    "on an empty span before": ('<span id="x"></span><h2>Open</h2><p>Opens it.</p>', SECTION),
    "on an empty box before": ('<div id="x"></div><h2>Open</h2><p>Opens it.</p>', SECTION),
    "by name, in the paragraph above": ('<p>Before.<a name="x"></a><h2>Open</h2><p>Opens it.</p>', SECTION),
    "on a permalink": ('<h2>Open<span><a href="#x" id="x">#</a></span></h2><p>Opens it.</p>', SECTION),
    "on a hidden permalink": ('<h2><a id="x" href="#x" hidden>link</a>Open</h2><p>Opens it.</p>', SECTION),
    "on a link around the heading": ('<a id="x" href="#x"><h2>Open</h2></a><p>Opens it.</p>', SECTION),
    "a note does not end it": ('<div><h2 id="x">Open</h2><div><h2>Note</h2><p>Slow.</p></div><p>Opens it.</p></div>', "## Open\n\n### Note\n\nSlow.\n\nOpens it."),
    "a callout's label is no heading": ('<h2 id="x">Open</h2><div class="note"><h2>Note</h2><p>Slow.</p></div>', "## Open\n\nNote\n\nSlow."),
    "the next one's version is not in it": ('<h2 id="x">Open</h2><p>Opens it.</p><section><span>1.2</span><h2>Shut</h2></section><p>Shuts it.</p>', SECTION),
    "headings that share their text": ('<h2 id="x">Start</h2><h2>Open</h2><p>Opens it.</p>', f"## Start\n\n{SECTION}"),
    "in a list of sections": ('<ul><li><section id="x"><h2>Open</h2><p>Opens it.</p></section></li></ul>', SECTION),
    "on a term": ('<dl><dt id="x">open</dt><dd>Opens it.</dd><dt>shut</dt><dd>Shuts it.</dd></dl>', TERM),
    "on one of several terms": ('<dl><dt id="x">-o</dt><dd></dd><dt>open</dt><dd>Opens it.</dd></dl>', f"-o\n\n{TERM}"),
    "at the end of the definition above": ('<dl><dt>shut</dt><dd>Shuts it.<span id="x"></span></dd><dt>open</dt><dd>Opens it.</dd></dl>', TERM),
    "at the start of the definition": ('<dl><dt>open</dt><dd><a name="x"></a><p>Opens it.</p></dd></dl>', TERM),
    "on a term with terms inside": ('<dl><dt id="x">Gate</dt><dd><dl><dt>open</dt><dd>Opens it.</dd></dl></dd><dt>Wall</dt></dl>', f"Gate\n\n{TERM}"),
    "in a line that declares it": ('<div><p><a id="x" name="v:open">open</a></p><div>Opens it.</div></div><div><p>shut</p></div>', TERM),
    "on a line with indented text below": ('<p id="x" style="margin-left:11%">open</p><p style="margin-left:22%">Opens it.</p><p style="margin-left:11%">shut</p>', TERM),
    "on a row": ('<table><tr><th>a<th>b<tr id="x"><td>open<td>1<tr><td>shut<td>2</table>', "| open | 1 |"),
    "in a cell": ('<table><tr><th>a<th>b<tr><td>open<td><a name="x"></a>1<tr><td>shut<td>2</table>', "| open | 1 |"),
    "on a footnote": ('<ol><li id="x">One. <a href="#r">↩</a></li><li>Two.</li></ol>', "1. One."),
    "within code": ('<pre>a = 1\n<span id="x">b</span> = 2</pre><p>Opens it.</p>', "```\na = 1\nb = 2\n```\n\nOpens it."),
    "bare": ('<h2>Gates</h2><p>Before.</p><p><a id="x"></a>Here.</p><p>After.</p>', "Here.\n\nAfter."),
}  # fmt: skip

DEFINITIONS = {
    "terms": ("<dl><dt>-o</dt><dt>open</dt><dd>Opens it.</dd></dl>", {"-o": f"-o\n\n{TERM}", "open": f"-o\n\n{TERM}"}),
    "terms on lines": ("<dl><dt>-o<br>open</dt><dd>Opens it.</dd></dl>", {"-o": f"-o  \n{TERM}", "open": f"-o  \n{TERM}"}),
    "folded answer": ("<details><summary>open</summary><p>Opens it.</p></details>", {"open": TERM}),
    "signature in a cell": ('<table><tr><td><p class="func_signature">a @> b</p><p>Opens it.</p><tr><td>Other.</table>', {"a @> b": "`a @> b`\n\nOpens it."}),
    "a list of contents defines nothing": ('<dl><dt><a href="/a">Gates</a></dt><dt><a href="/b">Walls</a></dt></dl>', {}),
}  # fmt: skip


def read(middle):
    return extract(f"<h1>Gates</h1><h2>First</h2><p>Opening.</p>{middle}{NEXT}", url=URL, full=True)


@pytest.mark.parametrize(("html", "wanted"), **table(ANCHORS))
def test_anchor_gives_its_entry(html, wanted):
    document = read(html)
    found = {
        anchor.name: document.markdown[anchor.start : anchor.end] for anchor in document.anchors
    }
    assert found["x"] == wanted


@pytest.mark.parametrize(("html", "wanted"), **table(DEFINITIONS))
def test_definition_holds_its_terms_and_text(html, wanted):
    document = read(html)
    assert {d.term: document.markdown[d.start : d.end] for d in document.definitions} == wanted


def test_outline_points_at_the_heading_lines():
    document = extract(article("<h2>The <code>*</code> gate</h2><p>It opens.</p>"))
    assert [
        (h.level, h.title, document.markdown[h.offset :].split("\n")[0]) for h in document.outline
    ] == [
        (1, "The old mill", "# The old mill"),
        (2, "The * gate", "## The `*` gate"),
    ]


def test_the_title_s_anchor_gives_the_page_and_a_menu_s_gives_nothing():
    html = article("").replace("<h1>", '<h1 id="top">').replace("<footer>", '<footer id="end">')
    document = extract(html)
    assert [(a.name, a.start, a.end) for a in document.anchors] == [
        ("top", 0, len(document.markdown))
    ]


def test_links_has_each_other_page_once_with_the_menus():
    references = [
        "../a.html",
        "b#c",
        "b#c",
        "#top",
        "page.html#top",
        "#/route",
        "mailto:a@b.example",
    ]
    links = "".join(f'<a href="{reference}">word</a>' for reference in references)
    found = extract(article(f"<p>{links}</p>"), url=URL).links
    paths = ["", "one", "two", "three", "a.html", "guide/b#c", "guide/page.html#/route"]
    assert found == tuple(f"https://site.example/{path}" for path in paths)
