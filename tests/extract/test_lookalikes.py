"""Content stays though it is worded, named or placed as clutter often is."""

# ruff: noqa: E501 - a case is one row

import re

import pytest

from tests.extract.real_size import SENTENCES
from tests.extract.sample_site import table
from webseam.extract import extract

TEXT = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES["English"][:4])
INTRODUCTION = "<p>We care about this.</p><p>Here is how.</p><p>It changed in May.</p>"
REPORTS = "".join(f'<tr><td><a href="/r{n}">Report of the mill trust, part {n}</a></td><td>201{n}</td></tr>' for n in range(6))  # fmt: skip
CHANGES = "".join(f'<li><p><a href="/pull/{n}">Mend paddle number {n}</a></p></li>' for n in range(9))  # fmt: skip
CHAPTERS = "".join(f'<dt><a href="ch{n}.html">Chapter {n}, on milling</a></dt>' for n in range(60))


def story(ending, title="The old mill"):
    return f"<h1>{title}</h1><div>{TEXT}{ending}</div>"


PAGES = {
    "a page of disclaimers": story("<p>Views expressed here are those of the authors, and we accept no liability.</p><p>All rights reserved in the maps belong to the county.</p>", "Disclaimer"),
    "a page of disclaimers, in Chinese": "<h1>版权声明</h1><div><p>以下条款适用于全部栏目。</p><p>本网站所有文字未经书面授权不得转载。</p><p>本网站转载的稿件不代表本站观点。</p></div>",
    "a section on copyright": story("<h2>Copyright</h2><p>Copyright 2026 Weir Trust. All rights reserved. You may print one copy.</p>"),
    "an editor among other facts": story("<p>Editors: Ada Reed and Bo Weir</p><p>Price: £30</p>"),
    "the price of a share": story("<p>Share: 212p</p>"),
    "a word in square brackets": story("<p>【已取消】</p>"),
    "a cookie policy": f'<h1>Cookie policy</h1><div class="cookie-policy">{TEXT}<button></button></div>',
    "a table of cookies": story('<div class="cookie-table"><table><tr><th>Name</th><th>Lasts</th></tr><tr><td>sid</td><td>A day</td></tr></table></div>', "Our cookies"),
    "a notice after its introduction": f'<div><h1>Datenschutz</h1>{INTRODUCTION}</div><div class="privacy-notice">{TEXT}</div>',
    "a row of announcements": f"<div><h1>News</h1>{INTRODUCTION}</div>" + "".join(f'<div class="announcement"><p>{line}</p></div>' for line in SENTENCES["English"][:3]),
    "a table of links in the text": story(f"<div><table><tr><th>Report</th><th>Year</th></tr>{REPORTS}</table></div>"),
    "a list whose items are paragraphs": story(f"<h2>Changes</h2><ul>{CHANGES}</ul>"),
    "a link after its label": story('<p>Sign the petition here:</p><p><a href="/petition">Save the mill</a></p>'),
    "a price in a last heading": story("<p>For each person</p><h3>£25</h3>"),
    "a telephone number in a last heading": story("<p>To book, call:</p><h2>01632 960123</h2>"),
    "hours in the last headings": story("<h3>Monday to Friday: 9 to 5</h3><h3>Saturday: 10 to 2</h3>"),
    "a sentence in a last heading": story("<h4>There is no tour on holidays.</h4>"),
    "the contents after a book's title page": f'<div class="book"><div class="titlepage"><h1>The old mill</h1>{TEXT}</div><div class="toc"><p>Contents</p><dl>{CHAPTERS}</dl></div></div>',
}  # fmt: skip


@pytest.mark.parametrize("html", **table(PAGES))
def test_every_line_is_given(html):
    markdown = extract(html, url="https://site.example/about/page").markdown
    assert [line for line in re.split("<[^>]+>", html) if line not in markdown] == []
    assert not markdown.splitlines()[-1].startswith("#")
