"""Each rule of the selection does its work when the scorer is wrong.

Here the page dictates the scores. `[lost6]` is a short line with a chance of 0.65 that must be
lost, `[lost6:]` a line of some length, and `[lost6.]` a paragraph. Other text scores nothing.
"""

# ruff: noqa: E501 - a case is one row

import re
from itertools import count

import numpy as np
import pytest

from tests.extract.real_size import ill_fated
from tests.extract.sample_site import OPENING, URL, table
from webseam.extract._formats.html import convert
from webseam.extract._scoring.linear import KINDS
from webseam.extract._scoring.scorer import Scores

SLOT = re.compile(r"\[(body|shown|beside|lost)(\d)([.:]?)\]")
MARK = re.compile(r"(body|shown|beside|lost)\d+x(\d)")
WORDS = {"": "", ":": " where the wheel turns whenever the sluice is open", ".": f" {OPENING}"}
TEXT = "<p>[body9.]</p>" * 4
FOOT = "<div>" + "<p>end</p>" * 50 + "</div>"  # This makes the page a large one.


class Dictated:
    def __init__(self, kind):
        self.kinds = dict.fromkeys(KINDS, 0.0) | {kind: 1.0}

    def score(self, survey):
        marks = [MARK.search(block.text) for block in survey.blocks]
        return Scores(np.array([int(m[2]) / 10 + 0.05 if m else 0.0 for m in marks]), self.kinds)


def story(within="", top="", end="", after=""):
    return (
        "article",
        f'<h1>Mill</h1>{top}<div class="text">{TEXT}{within}{TEXT}{end}</div>{after}{FOOT}',
    )


def manual(within="", before="", after="", tag="main"):
    return "documentation", f"{before}<{tag}><h1>Mill</h1>{TEXT}{within}</{tag}>{after}{FOOT}"


def thread(*posts, card="", tail=""):
    markup = "".join(
        f'<div class="post"><div class="card">{card}</div><div class="text">{post}</div>{tail}</div>'
        for post in posts
    )
    return "forum", f"<h1>Mill</h1><div>{markup}</div>{FOOT}"


def shop(kind, content):
    return kind, f'<main><h1>Mill</h1>{content}</main><div class="price">£1 more</div>{FOOT}'


def inward(text):
    return f'<a href="/other">{text}</a>'


POSTS = ["<p>[body9.]</p>"] * 4
CARD = '<div class="card"><h3>' + inward("[{0}]") + "</h3><p>[{1}]</p></div>"

CASES = {
    "the cut": story(end='<div class="a">[body6.]</div><div class="b">[lost3.]</div>'),
    "gap in the text": story("<p>[body1]</p><h2>[body1]</h2>"),
    "odd box in the text": story('<div class="a">[lost3:]</div>'),
    "link in the text": story(f"<p>{inward('[lost1]')}</p>"),
    "code by the text": story(end="<pre>[body0]</pre>"),
    "table mostly chosen": story("<table><tr><th>[body0]</th><th>[body0]</th></tr><tr><td>[body9:]</td><td>[body0]</td></tr></table>"),
    "table barely chosen": story(after='<table class="t"><tr><th>[lost0:]</th><th>[lost0:]</th></tr><tr><td>[lost9]</td><td>[lost0:]</td></tr></table>'),
    "after the story": story(after="<div><p>[lost6]</p><p>[body9]</p></div>"),
    "text that teasers cut off": story(after=f'<div><p>{inward("[lost0]")}</p></div><div class="text"><p>[body1.] {OPENING}</p><p class="bio">[lost1.] {OPENING}</p></div>'),
    "last paragraph with a class of its own": story(end=f'<p class="end">[body1.] {OPENING}</p>'),
    "summary that the page states": story(top='<meta name="description" content="The summary, as the page states it"><div>The summary, as the page states it [body0:]</div>'),
    "closing cards": story(end="<h2>[lost9]</h2>" + CARD.format("lost9", "lost9:") * 2),
    "cards within the text": story(CARD.format("body9", "body9:") * 2),
    "one closing card": story(end=CARD.format("body9", "body9:")),
    "link styled as a button": story('<div><a class="btn" href="/a">[lost6]</a></div><div><a class="btn" href="/a">[body9]</a></div>'),
    "pointer": story(f"<p>Auch: {inward('[lost9:]')}</p><p>Auch {inward('[body9:] at 9:30')}</p><h2>One: {inward('[body9:]')}</h2>"),
    "form": story("<form><p>[lost9:]</p></form>"),
    "form around everything": ("article", f"<form><h1>Mill</h1>{TEXT}</form>{FOOT}"),
    "captions": story(f'<figure><figcaption>[beside9:]</figcaption></figure><p class="credit">[lost9]</p><p class="caption">{inward("[lost0]")}</p><p class="caption">Photo: [beside0.]</p>', after='<p class="caption">[lost0:]</p>'),
    "caption that ends the story": story(end='<p class="caption">[beside0:]</p>'),
    "note": story('<div class="note">[beside0:]</div>'),
    "insert": story(f'<div class="promo">[lost9.]</div><div class="social">{TEXT}<p>{inward("[lost9]")}</p></div>'),
    "standfirst": story(top=f'<div>{inward("[lost0:]")}</div><div>[lost0]</div><div>[lost0:] | a | b</div><div class="date">[lost0:]</div><div>[beside0:]</div><div>[lost0:]</div>'),
    "author in no known form": story(top='<div class="user">[beside0]</div>', after='<div class="user">[lost0]</div>'),
    "plain ending": story(end='<ul><li>[beside2]</li><li>[lost0]</li></ul><aside>[lost2]</aside><div><time>[lost2]</time></div>'),
    "sources": story(end=f'<h3>[beside0]</h3><ul><li><a href="//b.example">[beside0]</a></li><li>{inward("[beside0]")}</li></ul><p>{inward("[lost0]")}</p>'),
    "comments outweigh the story": ("article", '<meta property="og:type" content="article"><h1>Mill</h1><div><p>[body4.]</p><p>[body4.]</p><p>[body4.]</p></div>' + '<div class="comment">[lost9.]</div>' * 9 + FOOT),
    "comments with no story": ("article", "<h1>Mill</h1><p>[body9.]</p>" + '<div class="comment">[body9.]</div>' * 4 + FOOT),
    "blog taken for a forum": ("forum", f'<h1>Mill</h1>{TEXT}<ol class="commentlist"><li>[lost9.]</li></ol>{FOOT}'),
    "news taken for a listing": ("listing", '<script type="application/ld+json">{"@type": "NewsArticle"}</script><h1>Mill</h1>' + "<div><p>[body9.]</p><p>[body9.]</p></div>" * 3 + f'<p class="credit">[lost9]</p>{FOOT}'),
    "one text taken for a service": ("service", story('<p class="credit">[lost9]</p>')[1]),
    "section among its peers": story("<section><h2>[body9]</h2><p>[body9.]</p></section>" * 2 + '<section class="cookies"><h2>[body6]</h2><p>[body6:]</p></section>'),
    "section without peers": story('<section class="newsletter"><h2>[lost6]</h2><p>[lost6:]</p></section>'),
    "manual": manual(f"<p>[body0]</p><ul><li>{inward('[body0]')}</li></ul>", before="<p>[lost6:]</p>", after="<p>[lost6:]</p>"),
    "manual's edges": manual('<div class="feedback">[lost6]</div><div class="comments">[lost2.]</div><aside class="note">[body0]</aside><h2 class="header">[body0]</h2>'),
    "manual's insets": manual('<div class="sidebar"><p>[body0]</p><p>[body0.]</p></div><div class="related"><h2>[body4]</h2><p>[body4]</p></div>'),
    "named box within a manual": manual(f'<div class="share">[body0]</div><div class="toolbar"><p>{inward("[lost9]")}</p><p>{inward("[lost9]")}</p></div><div><button>[lost9]</button></div>{TEXT}'),
    "columns beside a manual": manual(tag="div", before=f"<div><p>{inward('[lost4]')}</p></div><p>{inward('[lost0]')}</p><h2>[body0]</h2><div>[body2]</div>", after=f"<div>[body9:]</div><div><p>{inward('[lost4]')}</p></div><div><p>{inward('[body6]')}</p></div>"),
    "links that open and close a manual": ("documentation", f"<div><p>{inward('[body0]')}</p>{TEXT}<ul><li>{inward('[body0]')}</li></ul></div>{FOOT}"),
    "sections of links in a manual": ("documentation", "<div><div><h1>Mill</h1><p>[body9.]</p></div>" + f'<div><h2 id="a">[body0]</h2><ul><li>{inward("[body0]")}</li></ul></div>' * 2 + f"</div>{FOOT}"),
    "facts beside a manual's true title": ("documentation", f'<div><div class="header"><table><tr><th>[body0]</th><td>[body0]</td></tr><tr><th>[body0]</th><td>[body0]</td></tr></table><p>Mill</p></div>{TEXT}<h1>Functions</h1><p>[body9.]</p></div>{FOOT}'),
    "manual by its links": ("service", manual('<p><a href="a.html">[body0]</a></p>')[1]),
    "manual by its headings": ("service", manual('<h2 id="a">[body0]</h2>' * 4)[1]),
    "manual by its code": ("service", manual("<pre>[body9]</pre><p><code>[body0]</code></p>" * 5)[1]),
    "dated post with such links": ("article", f'<main><h1>Mill</h1><time>May</time>{TEXT}<p><a href="a.html">[lost0]</a></p></main>{FOOT}'),
    "profile cards": thread(*POSTS, card='<div class="rank">[lost9]</div><div class="user">[beside9]</div><div class="user">[lost0]</div>'),
    "authors known by their links": thread(*POSTS, card=f"<div>X</div><div>[lost0]</div><div>{inward('[beside0]')}</div>"),
    "authors known by their place": thread(*POSTS, card="<div>1234</div><div>[beside0]</div><div>[lost0]</div>"),
    "short lines within posts": thread(*["<p>[body9.]</p><ul><li>[body9]</li><li>[shown0]</li></ul>"] * 4),
    "short reply": thread(*POSTS, "<p>[shown0]</p>"),
    "signatures and controls": thread(*POSTS, tail='<div class="signature">[lost9:]</div><div><a class="btn" href="/r">[lost9] to this one post, now</a></div>'),
    "comments on answers": thread(*POSTS, tail='<div class="comment">[body0.]</div>'),
    "product's offer": shop("product", f'<div>£5 [beside0]</div><div class="stock">[beside0]</div><div>{inward("£6 [lost0]")}</div><div class="upsell">£7 [lost0]</div>{TEXT}'),
    "product's many prices": shop("product", "<div>£5 [beside0]</div>" * 4 + '<div class="price">£5 [lost0]</div>' + TEXT),
    "specifications": shop("product", f'{TEXT}<dl><dt>[body0]</dt><dd>[body0]</dd><dd>{inward("[lost0]")}</dd></dl><dl class="related"><dt>[lost0]</dt></dl>'),
    "rest of the cards": shop("listing", CARD.format("shown0", "body9:") * 4 + '<div class="card"><p>[beside0:]</p></div><div class="other"><p>[lost0:]</p></div>'),
    "thumbnail without an address": shop("listing", '<div class="card"><div><img src="data:," alt="[lost0]"></div><div><img src="data:," data-src="/a.jpg" alt="[beside0]"></div><h3>[body9]</h3><p>[body9:]</p></div>' + CARD.format("body9", "body9:") * 3),
    "picture without an address": story('<div><img src="data:," alt="[beside0]"></div>', after='<div><img src="/a.jpg" alt="[lost0]"></div>'),
    "few of many alike": shop("listing", CARD.format("body9", "body9.") * 3 + "<ul>" + "<li>[body9]</li>" * 2 + "<li>[lost0]</li>" * 8 + "</ul>"),
    "small page": ("service", "<p>[lost0]</p><main><h1>Mill</h1>" + "<div><p>[body9.]</p><p>[beside0]</p></div>" * 3 + '<div class="share">[lost9]</div><footer>[lost0]</footer><div class="comments">[lost0]</div><form>[lost0]</form></main><p>[lost0]</p>'),
    "small page with much doubtful text": ("service", "<h1>Mill</h1>" + "<div><p>[body9.]</p><p>[body9]</p></div>" * 3 + '<div class="a">[lost0.]</div>' * 16),
    "small page without names": ("article", f"<div>{inward('[lost9]')}</div><h1>Mill</h1>{TEXT}<div>{inward('[lost9]')}</div><div>© [lost9]</div>"),
    "small page's last links": ("service", f'<h1>Mill</h1><div>{TEXT}<p><a href="//b.example">[body9]</a></p></div><div><a href="//b.example">[lost9]</a></div><h2>{inward("[body9]")}</h2><div>{inward("[body9] Next")}</div>'),
    "small page that ends in its main element": ("service", f"<main><h1>Mill</h1>{TEXT}<div>{inward('[body9]')}</div><p>© [body9]</p></main>"),
    "long paragraph on copyright": ("service", f"<h1>Mill</h1>{TEXT}<p>© [body9.] {OPENING}</p>"),
    "button and control by a product": shop("product", f'{TEXT}<div><button>[lost9]</button></div><div><a class="btn" href="/a">[lost9]</a></div>' + CARD.format("lost9", "lost9:") * 2),
    "code far from the text": story(after="<p>a</p><p>b</p><p>c</p><pre>[lost0]</pre>"),
    "hole in a list": story(end="<ul><li>[body9:]</li><li>[body9:]</li><li>[shown0]</li></ul>"),
    "question that unfolds an answer": story("<details><summary>[shown0]?</summary><p>[body9.]</p></details>"),
    "heading with a box inside": story("<h2><div>[shown0]</div></h2>"),
    "features short of the cut": shop("product", f'{TEXT}<div><ul class="a"><li>[shown3:]</li><li>[shown3:]</li></ul></div><ul class="b"><li>[lost0:]</li></ul>'),
    "goods outweighed by a listing's prose": shop("listing", "<div>" + '<div class="card"><h3>[shown0]</h3><div>£3 [shown0]</div></div>' * 6 + f"</div>{TEXT}"),
    "listing that opens with a text": shop("listing", "<div>" + "<p>[body9:].</p>" * 3 + '</div><div class="a">' + f"<h2>{inward('[body9:]')}</h2>" * 9 + "</div>"),
    "heading of nothing": story('<h2>[lost0]</h2><div class="a">[lost0]</div>'),
    "linked heading of a teaser": story(f"<h2>{inward('[lost0]')}</h2>"),
    "comment within a short text": ("article", f'<meta property="og:type" content="article"><h1>Mill</h1><p>[body7:]</p><p>[body7:]</p><p>[body7:]</p><p class="comment">[lost9]</p>{FOOT}'),
    "most of the text in named parts": ("article", "<h1>Mill</h1><p>[body9.]</p>" + '<div class="promo">[body9.]</div>' * 3 + FOOT),
    "cookie notice on an empty page": ("service", '<div class="cookies">[lost0.]</div><p>[body0]</p>'),
    "nothing scores": ("service", '<div class="sidebar">[lost0]</div><div>[body0]</div>'),
}  # fmt: skip


@pytest.mark.parametrize(("kind", "template"), **table(CASES))
def test_each_line_meets_its_fate(kind, template):
    numbers = count()
    html = SLOT.sub(lambda slot: f"{slot[1]}{next(numbers)}x{slot[2]}{WORDS[slot[3]]}", template)
    document = convert(f"<title>Mill</title>{html}", URL, Dictated(kind))
    assert ill_fated(MARK, html, document) == []


ADDRESSES = {
    "a dated story among relative links": ("/202405/t20240515_1.html", {"article": 0.7}, False),
    "a dated story taken for a thread": ("/a/20240518A06", {"article": 0.3, "forum": 0.5}, False),
    "a thread taken for a story": ("/forum.php?tid=38", {"article": 0.7, "forum": 0.25}, True),
}  # fmt: skip


@pytest.mark.parametrize(("path", "guesses", "has_replies"), **table(ADDRESSES))
def test_the_address_settles_a_doubtful_kind(path, guesses, has_replies):
    scorer = Dictated("article")
    scorer.kinds |= guesses
    text = f"<p>body1x9 {OPENING}</p>" * 2 + f'<div class="comment">body2x9 {OPENING}</div>'
    html = f'<h1>Mill</h1><main>{text}<p><a href="a.html">Oats</a></p></main>{FOOT}'
    assert ("body2x9" in convert(html, f"https://site.example{path}", scorer).text) == has_replies


def test_what_a_reply_quotes_is_in_the_markdown_again_and_in_the_text_once():
    said, foreign = (
        "body1x9 The sluice is shut all winter.",
        "body2x9 A manual says to oil the axle.",
    )
    quotes = f"<blockquote>{said}</blockquote><blockquote>{foreign}</blockquote>"
    _, html = thread(f"<p>{said} {OPENING}</p>", f"{quotes}<p>body3x9 {OPENING}</p>")
    document = convert(html, URL, Dictated("forum"))
    assert (document.markdown.count(said), document.text.count(said)) == (2, 1)
    assert foreign in document.text


def test_the_title_of_a_last_card_with_nothing_under_it_is_a_plain_link():
    cards = f"<div><h3>{inward('body1x9 Rye')}</h3><p>body1x9 {OPENING}</p></div>" * 2
    html = f"<h1>Mill</h1>{cards}<h3>{inward('body2x9 Oats')}</h3>{FOOT}"
    markdown = convert(html, URL, Dictated("listing")).markdown
    assert markdown.rpartition("\n")[2].startswith("[body2x9 Oats](")
