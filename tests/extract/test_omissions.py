"""What the main content leaves out is either of no use, or told of."""

import pytest

from tests.extract.sample_site import CLOSING, OPENING, URL, each, site, table
from webseam.extract import extract

NAMES = ["Wheel", "Sluice", "Stones", "Hoist", "Sacks", "Stairs", "Weir", "Pond", "Oven", "Shop"]
SECTIONS = each(f'<h2 id="{{0}}">{{0}}</h2><p>{{0}} first. {OPENING} {CLOSING}</p>', NAMES)
ENTRIES = each('<li><a href="#{0}">{0}</a></li>', NAMES)
FEW = each('<li><a href="page.html#{0}">{0}</a></li>', NAMES[:3])


def read(top="", end="", **options):
    html = site(
        f"<main><article><h1>The old mill</h1><p>{OPENING}</p>{top}{SECTIONS}</article></main>{end}"
    )
    return extract(html, url=URL, **options)


CONTENTS = {
    "long": f"<ul>{ENTRIES}</ul>",
    "named": f'<div class="toc"><p>Obsah</p><ul>{FEW}</ul></div>',
    "labelled": f"<h2>Table of Contents</h2><ol>{FEW}</ol>",
}


@pytest.mark.parametrize("contents", **table(CONTENTS))
def test_a_page_s_own_contents_go_with_their_label(contents):
    assert read(contents).markdown == read().markdown
    assert "Sluice\n" in read(contents, full=True).markdown.partition("## Wheel")[0]


@pytest.mark.parametrize("after", ["", f'<ul id="toc">{FEW}</ul>'])
def test_contents_that_a_sentence_introduces_stay(after):
    top = f"<p>These parts were all rebuilt in oak last year:</p><ul>{ENTRIES}</ul>{after}"
    assert "- Sluice" in read(top).markdown


COMMENTS = each(
    f'<div class="comment"><b>{{0}}</b><p>I liked the {{0}} best. {CLOSING}</p></div>', NAMES
)
TEASERS = each(
    f'<div><h3><a href="/{{0}}">All about the {{0}}</a></h3><p>On the {{0}}. {CLOSING}</p></div>',
    NAMES,
)


def test_much_prose_outside_the_content_is_counted():
    comments = f'<div id="comments">{COMMENTS}</div>'
    assert read(end=comments).left_out > len(NAMES) * len(CLOSING)
    assert read(end=comments, full=True).left_out == 0


@pytest.mark.parametrize(
    "end",
    ["", f"<div>{TEASERS}</div>", f'<div id="comments"><p>{CLOSING}</p></div>'],
    ids=["none", "teasers", "little"],
)
def test_other_things_are_not(end):
    assert read(end=end).left_out == 0


def test_a_headline_that_is_not_the_title_is_still_shown():
    head = '<meta property="og:title" content="Miller’s guide">'
    document = extract(f"{head}<h1>Taste the difference</h1><p>{OPENING}</p>", url=URL)
    assert document.markdown == f"# Miller’s guide\n\n# Taste the difference\n\n{OPENING}"
