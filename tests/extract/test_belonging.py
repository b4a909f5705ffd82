"""What belongs with the content is kept, however slight, on a bare page and on a crowded one."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.real_size import MARK, fill, framed, ill_fated
from tests.extract.sample_site import URL, site, table
from webseam.extract import extract

TEXT = "<p>{body paragraph}</p>" * 4
INWARD = '<li><a href="/travel/{n}">{shown title}</a></li>'
SHARE = "<div>" + '<a href="https://social.example/{n}">{any name}</a> ' * 3 + "</div>"
ACTIONS = '<a href="/r/{n}">lost0x Reply</a> <a href="/q/{n}">Quote</a> <a href="/f/{n}">Report</a>'
OFFER = "<p>£24.00 {shown name}</p><p>{shown title}</p><button>{lost name}</button>"


def story(end="", top="", after=""):
    return (
        f'<article><h1>The old mill</h1>{top}<div class="text">{TEXT}{end}</div>{after}</article>'
    )


def posts(tail):
    post = f'<div class="post"><div class="user">{{shown name}}</div><div class="message"><p>{{body paragraph}}</p></div>{tail}</div>'
    return f'<main class="thread"><h1>The old mill</h1>{post * 4}</main>'


def cards(tail):
    card = f'<div class="card"><h2><a href="/p/{{n}}">{{shown title}}</a></h2><p>{{shown paragraph}}</p>{tail}</div>'
    return f"<main><h1>The old mill</h1>{card * 6}</main>"


PAGES = {
    "links under the last heading": story(f"<h2>{{shown label}}</h2><ul>{INWARD * 3}</ul>"),
    "links under a heading within the text": story(f"<h2>{{shown label}}</h2><ul>{INWARD * 3}</ul><h2>{{body label}}</h2>{TEXT}"),
    "links in the last of several sections": "<article><h1>The old mill</h1>" + f"<section><h2>{{body label}}</h2>{TEXT}</section>" * 2 + f"<section><h2>{{shown label}}</h2><ul>{INWARD * 3}</ul></section></article>",
    "links after a sentence that announces them": story(f"<p>{{shown title}}:</p><ul>{INWARD * 3}</ul>"),
    "links to related stories": story("<h2>Related stories</h2><ul>" + INWARD.replace("shown", "lost") * 3 + "</ul>"),
    "links to related work": story(f"<h2>{{shown name}} Related work</h2><ul>{INWARD * 3}</ul><h2>Shareholders</h2><ul>{INWARD * 3}</ul><h2>Latest releases</h2><ul>{INWARD * 3}</ul>"),
    "a table of links within the text": story("<div><table><tr><th>{shown name}</th><th>{shown name}</th></tr>" + '<tr><td><a href="/r/{n}">{shown title}</a></td><td>{shown name}</td></tr>' * 6 + f"</table></div>{TEXT}"),
    "attached files": story(f'<p><a href="/f/{{n}}.pdf">{{shown title}}</a></p>{TEXT}<div class="fj"><a href="/f/{{n}}.XLSX?v=2">{{shown title}}</a></div>'),
    "a passage on cookies within the text": story(f'<div class="cookie-types"><h3>{{shown label}}</h3><p>{{shown sentence}}</p></div>{TEXT}'),
    "a request for consent within the text": story(f'<div class="cookie-consent"><p>{{lost sentence}}</p><button>{{lost name}}</button></div>{TEXT}'),
    "heading of a box that a script fills": story('<h2>{lost title}</h2><div id="app"></div>'),
    "headings of nothing": story("<h2>{lost title}</h2><h3>{lost title}</h3>"),
    "heading of a form": story('<h2>{lost title}</h2><form><input name="mail"><button>{lost name}</button></form>'),
    "sentence above the share links": story(top=f"<div>{{shown sentence}}</div>{SHARE}"),
    "short sentence above the share links": story(top=f'<div class="x">{{shown title}}.</div>{SHARE}'),
    "sentence in one box with the share links": story(top=f'<div class="top"><div>{{shown sentence}}</div>{SHARE}</div>'),
    "the share bar's own sentence": story(top=f'<div class="share-bar"><div>{{lost title}}.</div>{SHARE}</div>'),
    "sentence in the header": f'<article><header><h1>The old mill</h1><div class="d">{{shown sentence}}</div>{SHARE}</header>{TEXT}</article>',
    "two sentences by the headline": story(top=f"<div>{{shown sentence}}</div><div>{{shown sentence}}</div>{SHARE}"),
    "price in an order form": f'<main><h1>The old mill</h1><form action="/cart">{OFFER}</form><div>{TEXT}</div></main>',
    "price in a form after the description": f'<main><h1>The old mill</h1>{TEXT}<form action="/cart">{OFFER}</form></main>',
    "price in words in a form": f'<main><h1>The old mill</h1>{TEXT}<form><div>24,00 zł {{shown name}}</div><div>{{shown title}}</div><input name="n"><button>{{lost name}}</button></form></main>',
    "signature in the text": story("<p>{shown label},</p><p>{shown name}</p>"),
    "signature named as one": story('<p>{shown label},</p><p class="signature">{shown name}<br>{shown label}</p>'),
    "signature after the text": story(after='<div class="sign"><p>{shown label},</p><p>{shown name}</p></div>'),
    "signature set to the right": story('<p align="right">{shown label}</p><p style="text-align:right">{shown name}</p>'),
    "signature under a short letter": "<main><h1>The old mill</h1><p>{shown name},</p><p>{body paragraph}</p><p>{body sentence}</p><div class=closing>{shown label},<br>{shown name}</div></main>",
    "a row of actions under each post": posts(f"<div>{ACTIONS}</div>"),
    "a row of actions with bars between": posts(f"<p>{ACTIONS.replace('> <', '> | <')} | <a href='/s'>Share this post</a></p>"),
    "a row of actions under each card": cards(f"<div>{ACTIONS}</div>"),
    "a list of actions under each card": cards('<ul><li><a href="/a/{n}">lost0x Add to my list of favourites</a></li><li><a href="/b/{n}">lost0x Compare</a></li></ul>'),
    "actions with a count": posts('<div><a href="/l/{n}">lost0x Like ({n})</a> <a href="/r/{n}">Reply</a></div>'),
}  # fmt: skip


@pytest.mark.parametrize("frame", [site, framed])
@pytest.mark.parametrize("content", **table(PAGES))
def test_each_line_meets_its_fate(content, frame):
    html = fill(frame(content), "English")
    assert ill_fated(MARK, html, extract(html, url=URL)) == []
