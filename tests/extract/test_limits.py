"""Odd and hostile pages convert without recursion, and without growing out of bounds."""

# ruff: noqa: E501 - a case is one row

import gc
import subprocess
import sys

import pytest

from tests.extract.sample_site import table
from webseam.extract import extract, extract_any
from webseam.extract._dom import builder, parser, walk

DEEP = 3_000
ROW = '<tr><td colspan="100000" rowspan="100000">word</td><td>b</td></tr>'

PAGES = {
    "nested boxes": "<div>" * DEEP + "word",
    "nested spans": "<span>" * DEEP + "word",
    "nested quotes": "<blockquote>word" * DEEP,
    "nested lists": "<ul><li>word" * DEEP,
    "nested tables": "<table><tr><td>word" * DEEP,
    "nested code": "<pre>" + "<span>" * DEEP + "word",
    "nested formula": "<math>" + "<mrow>" * DEEP + "<mi>word",
    "nested shadow roots": '<div><template shadowrootmode="open">' * 500 + "word",
    "nested linked data": f'<script type="application/ld+json">{"[" * DEEP}</script>word',
    "huge spans": f"<table>{ROW * 500}</table>",
    "huge list numbers": f'<ol start="{"9" * 5000}"><li>word',
    "numbers that are not digits": '<table><tr><td colspan="²">word<td>b<tr><td>c<td>d</table>',
    "one long link around many blocks": f'<a href="/{"a" * 1500}">' + "<h2>word</h2>" * DEEP,
    "one long base under many links": f'<base href="/{"a" * 1500}/">' + '<a href="b">word</a> ' * DEEP,
    "lone surrogate": "<p>word\ud800</p>",
    "null": "<p class='\0'>word\0</p>",
    "frames": "<frameset><frame src=a></frameset><title>word</title>word",
    "wide list numbers around code": "<ol start=99999999><li>" * 8 + "<pre>" + "word\n" * DEEP,
    "a cell of icons": "<table><tr><td>" + "word <svg></svg><i class=sr-only>a</i>" * DEEP,
    "nested terms": "<dl><dt id=a>word<dd>" * DEEP,
    "nested notes": "<p>word" + '<span class="sidenote">a b' * DEEP,
    "nested custom elements": "<li>" + "<x-part>" * DEEP + "word",
    "nested prices": "<p>word" + '<span class="old price">1 ' * DEEP,
    "nested kept lines": '<div style="white-space:pre-line">word' * DEEP,
    "segment that holds its own place": '<div hidden id="S:0"><template id="B:0"></template>word</div>',
    "broken style sheet": "<style>}{@media{.a>>b{display:none/*</style><p class=a>word",
}  # fmt: skip


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("html", **table(PAGES))
def test_output_stays_in_proportion(html, full):
    document = extract(html, url="https://site.example/", full=full)
    assert "word" in document.markdown or "frameset" in html
    assert len(document.markdown) < 20 * len(html)


@pytest.mark.parametrize("is_on", [False, True])
def test_the_garbage_collector_is_left_as_it_was_found(is_on, request):
    request.addfinalizer(gc.enable)
    if not is_on:
        gc.disable()
    extract("<p>word")
    assert gc.isenabled() == is_on


def test_markdown_is_no_longer_than_max_chars_and_says_so():
    html = "<h2 id=a>Stars</h2><p>" + "*" * 900
    document = extract_any(html, content_type="text/html", max_chars=1_000)
    assert (len(document.markdown), document.truncated) == (1_000, True)
    assert document.notice == "The Markdown was cut at 1,000 characters."
    assert [anchor.end for anchor in document.anchors] == [1_000]


def test_a_huge_table_gives_its_first_rows_and_the_page_goes_on(monkeypatch):
    monkeypatch.setattr(walk, "MAX_TABLE_BOXES", 30)
    rows = "".join(f"<tr><td>row {number}<td>b" for number in range(100))
    document = extract(f"<table>{rows}</table><p>After.</p>", full=True)
    assert document.markdown.endswith("| row 9 | b |\n\nAfter.")
    assert "Only the first rows of a table" in document.notice


def paragraphs(count):
    return "".join(f"<p>Rule {number} holds for every sack.</p>" for number in range(count))


@pytest.mark.parametrize("limit", [(parser, "MAX_ELEMENTS"), (builder, "MAX_BOXES")])
def test_a_page_just_over_a_limit_keeps_as_much_as_one_just_under_and_says_so(limit, monkeypatch):
    monkeypatch.setattr(*limit, 100)
    under, over = extract(paragraphs(99)), extract(paragraphs(110))
    assert (under.truncated, over.truncated) == (False, True)
    assert over.markdown.startswith(under.markdown)
    assert over.notice.startswith("Only the first 100 ")


def test_a_page_may_give_many_millions_of_characters():
    document = extract(
        f"<h1>Rules</h1><pre>{'x' * 6_000_000}</pre><p>The last rule.</p>", full=True
    )
    assert document.markdown.endswith("The last rule.")
    assert not document.truncated


LOADS = {
    "values and outlines": ("from webseam.extract import Document; import webseam.extract._markdown.outline", "numpy selectolax"),
    "a page without styles": ("from webseam.extract import extract_any; extract_any('<p>word')", "tinycss2 pypdfium2 xml.etree"),
}  # fmt: skip


@pytest.mark.parametrize(("program", "unneeded"), **table(LOADS))
def test_a_program_loads_no_library_that_it_does_not_need(program, unneeded):
    command = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert set(unneeded.split()).isdisjoint(loaded)
