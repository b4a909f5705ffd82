"""Composed pages as large and cluttered as real ones, so that the learned scorer decides.

Each line says what should become of it, by a mark that opens its text:
`body…` is in the text and the Markdown, `shown…` in the Markdown, `beside…` in the Markdown and
not the text, and `lost…` in neither. Unmarked lines may go either way.
"""

# ruff: noqa: E501 - a piece of markup is one line

import re
from itertools import count, cycle, islice

SENTENCES = {
    "English": [
        "The wheel turns whenever the sluice is open, and it drives two pairs of stones.",
        "Volunteers grind about forty sacks in a good month, most of it rye.",
        "In dry summers the pond empties by noon, so the work starts early.",
        "Nobody knows who cut the first channel, though a map of 1740 shows it.",
        "The roof was mended last spring with slates from the old school.",
    ],
    "German": [
        "Das Rad dreht sich, sobald das Wehr geöffnet ist, und treibt zwei Mahlgänge an.",
        "Freiwillige mahlen in einem guten Monat etwa vierzig Säcke, vor allem Roggen.",
        "In trockenen Sommern ist der Teich mittags leer, deshalb beginnt die Arbeit früh.",
        "Niemand weiß, wer den ersten Graben zog, doch eine Karte von 1740 zeigt ihn.",
        "Das Dach wurde im Frühjahr mit Schiefer von der alten Schule ausgebessert.",
    ],
    "Japanese": [
        "水門が開くと水車が回り、二組の石臼を動かします。",
        "多い月には、有志が四十袋ほどのライ麦を挽きます。",
        "雨の少ない夏は昼に池が空になるので、作業は早朝に始まります。",
        "最初の水路を誰が掘ったかは不明ですが、古い地図に載っています。",
        "屋根は昨年の春、古い学校の石板で修理されました。",
    ],
}
MARK = re.compile(r"(body|shown|beside|lost)\d+x")
# Whether each sort of line is in the text and in the Markdown. None allows either.
_FATES = {
    "body": (True, True),
    "shown": (None, True),
    "beside": (False, True),
    "lost": (False, False),
}
_SLOT = re.compile(r"\{(?:(body|shown|beside|lost|any) )?(\w+)\}")
_LENGTHS = {"name": 0, "label": 8, "title": 34}
_SENTENCE_COUNTS = {"sentence": 1, "paragraph": 3}


def fill(template, language):
    """Put fresh text into each `{fate size}` of the template, and a number into each `{n}`."""
    sentences, numbers = cycle(SENTENCES[language]), count(1)

    def text(slot):
        fate, size = slot.groups()
        if size == "n":
            return str(next(numbers))
        if size in _LENGTHS:
            letters = _LENGTHS[size] // (3 if language == "Japanese" else 1)
            words = re.sub("[,、]", "", next(sentences))[:letters]
        else:
            words = " ".join(islice(sentences, _SENTENCE_COUNTS[size]))
        return f"{fate}{next(numbers)}x {words}".strip()

    return _SLOT.sub(text, template)


def ill_fated(marks, html, document):
    """The markup up to each mark that is not where it should be."""
    return [
        html[mark.start() - 40 : mark.end()]
        for mark in marks.finditer(html)
        for is_due, output in zip(_FATES[mark[1]], (document.text, document.markdown), strict=True)
        if is_due is not None and (mark[0] in output) != is_due
    ]


def links(number, fate="lost"):
    return "<ul>" + f'<li><a href="/topics/{{n}}">{{{fate} label}}</a></li>' * number + "</ul>"


def framed(content, head=""):
    """The site around a page. Nothing in it is plain enough to be removed unscored."""
    return (
        f"<!DOCTYPE html><html><head><title>The old mill | Weir Post</title>{head}</head><body>"
        f'<div class="top"><div class="brand"><a href="/">{{lost name}}</a></div><div class="sections">{links(12)}</div></div>'
        f'<div class="page">{content}</div>'
        f'<div class="bottom">{("<div><h4>{lost label}</h4>" + links(6) + "</div>") * 3}<p>© {{lost sentence}}</p></div>'
        "</body></html>"
    )


PARAGRAPH = "<p>{body paragraph}</p>"
TEASER = '<div class="card"><a href="/story/{n}"><img src="/{n}.jpg" alt=""></a><h3><a href="/story/{n}">{lost title}</a></h3><p>{lost sentence}</p></div>'
COMMENT = '<li class="comment"><div class="comment-author">{lost name}</div><div class="comment-content"><p>{lost paragraph}</p><p>{lost paragraph}</p></div><a href="#respond">{lost name}</a></li>'
STORY = '<meta property="og:type" content="article">'

NEWS = framed(
    '<main><article><header><h1>The old mill</h1><div class="intro">{shown sentence}</div></header>'
    '<div class="share"><a href="https://social.example/s">{lost label}</a></div><div class="article-body">'
    + PARAGRAPH * 3
    + '<figure><img src="/wheel.jpg" alt="{shown label}"><figcaption>{beside sentence}</figcaption><div class="credit">{lost label}</div></figure>'
    + '<p>{lost name}: <a href="/story/9">{lost sentence}</a></p>'
    + "<h2>{body title}</h2>" + PARAGRAPH + "<p>{body name}</p>"
    + '<p>{body paragraph}<sup><a href="#note">1</a></sup></p>'
    + '<div class="newsletter"><h3>{lost title}</h3><p>{lost sentence}</p><button>{lost name}</button></div>'
    + "<table><tr><th>{body name}</th><th>{body name}</th></tr>" + '<tr><td>{body title}</td><td><a href="/r/{n}">{body name}</a></td></tr>' * 3 + "</table>"
    + PARAGRAPH * 3
    + '<div class="box"><b>{lost label}</b>' + links(3) + "</div>"
    + PARAGRAPH
    + "<h2>{shown label}</h2><ul>" + '<li><a href="https://archive.example/{n}">{shown title}</a></li>' * 3 + "</ul>"
    + f'</div><footer><ol><li id="note">{{shown title}}</li></ol><div class="tags">{links(4)}</div></footer>'
    + '<div class="author-box"><h4>{lost name}</h4><p>{lost paragraph}</p></div></article>'
    + f"<section><h2>{{lost label}}</h2>{TEASER * 6}</section></main>",
    STORY,
)  # fmt: skip

BLOG = framed(
    '<div id="content"><div class="post hentry"><h1>The old mill</h1><div class="entry-content">'
    + PARAGRAPH * 2
    + f'</div><p class="postmetadata">{{lost title}} <a href="/c">{{lost label}}</a></p></div><div id="comments"><h3>{{lost label}}</h3><ol class="commentlist">{COMMENT * 9}</ol></div></div>'
    + f'<div class="widgets"><div class="widget"><h3>{{lost label}}</h3><p>{{lost paragraph}}</p></div><div class="widget">{links(8)}</div></div>'
)  # fmt: skip

NAMELESS = re.sub(r' class="[^"]*"', "", framed(
    f"<div><div><h1>The old mill</h1><div>{PARAGRAPH * 4}<h2>{{body title}}</h2>{PARAGRAPH * 4}</div></div>"
    f"<div><h2>{{lost label}}</h2>{TEASER * 6}</div></div>"
))  # fmt: skip

_SECTION = '<section id="{0}"><h2>{{body label}}</h2><p>{{body sentence}}</p><pre>{{body name}}()</pre></section>'
_ENTRY = '<dl><dt id="mill.share{n}"><code>{body name}</code></dt><dd><p>{body paragraph}</p><p><a href="other.html">{body name}</a></p></dd></dl>'
_MANUAL_TEXT = (
    "<h1>The old mill</h1>" + PARAGRAPH
    + "".join(map(_SECTION.format, ["setup", "cookies", "related", "comments", "navigation"]))
    + _ENTRY * 4
    + '<div class="sidebar"><p>{body label}</p><p>{body sentence}</p></div>' + PARAGRAPH
    + '<h2 class="section-header">{body label}</h2><ul>' + '<li><a href="part{n}.html">{body label}</a></li>' * 8 + "</ul>"
    + '<div class="sidebar"><p>{body label}</p><p>{body paragraph}</p></div>'
    + '<aside class="footnote"><p>{body title}</p></aside>'
)  # fmt: skip
_TRAIL = (
    '<ul class="breadcrumbs">' + '<li><a href="../{n}.html">{lost label}</a></li>' * 3 + "</ul>"
)
MANUAL = framed(f'<div role="main">{_TRAIL}{_MANUAL_TEXT}<div class="feedback"><p>{{lost title}}</p></div></div>')  # fmt: skip

_BUTTON_ROW = (
    '<table class="header"><tr>'
    + '<td>[<a href="n{n}.html">{lost name}</a>]</td>' * 4
    + "</tr></table>"
)
UNMARKED_MANUAL = (
    "<title>The old mill</title><div>" + '<p><a href="c{n}.html">{lost label}</a></p>' * 20 + "</div><h1>The old mill</h1>"
    + (PARAGRAPH * 2 + _BUTTON_ROW + "<h2>{body label}</h2><p>{body name}</p>") * 4
    + '<p><a href="more.html">{body label}</a></p><div class="footer">{lost title}</div>'
)  # fmt: skip

_POST = (
    '<article class="message"><div class="message-cell"><h4><a class="username" href="/u/{{n}}">{{shown name}}</a></h4><h5>lost0x Member</h5>'
    "<dl><dt>lost0x Posts</dt><dd>{{lost name}}</dd></dl></div>"
    '<div class="message-main"><div class="message-body"><div class="bbWrapper">{0}</div></div><div class="signature">{{lost sentence}}</div>'
    '<ul class="bar"><li><a href="/quote/{{n}}">lost0x Quote</a></li><li><a href="/report/{{n}}">lost0x Report</a></li></ul></div></article>'
)
_REPLIES = ["{body paragraph}", "{body paragraph}", "{shown label}", "{body paragraph}"] * 2
THREAD = framed(
    '<main class="thread"><h1>The old mill</h1><div class="posts">' + "".join(map(_POST.format, _REPLIES)) + "</div></main>",
    '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>',
)  # fmt: skip

_GOODS = '<li class="product-card"><a href="/p/{{n}}"><img src="/{{n}}.jpg" alt=""></a><h3><a href="/p/{{n}}">{{{0} title}}</a></h3><div class="price">£{{n}} {{{0} name}}</div><a class="btn" href="/cart/{{n}}">lost0x Add</a></li>'
PRODUCT = framed(
    f'<main class="product"><div class="breadcrumb">{links(3)}</div><div class="product-info"><h1>The old mill</h1><div class="price">£24.00 {{shown name}}</div>'
    '<div class="stock">{shown label}</div><button>{lost name}</button></div>'
    f'<div class="product-description">{PARAGRAPH * 3}<table>' + "<tr><th>{shown label}</th><td>{shown name}</td></tr>" * 5 + "</table></div>"
    f'<section class="recommendations"><h2>{{lost label}}</h2><ul>{_GOODS.format("lost") * 6}</ul></section></main>',
    '<meta property="og:type" content="product">',
)  # fmt: skip

COLLECTION = framed(
    '<main class="collection"><h1>The old mill</h1><p>{body paragraph}</p><div class="filters">'
    + "<details><summary>{any name}</summary><label>{any name}</label></details>" * 3
    + f'</div><ul class="product-grid">{_GOODS.format("shown") * 16}</ul>'
    + '<div class="pagination"><div><a href="?page=1">{lost name}</a></div><div><a href="?page=2">{shown name} Next</a></div></div></main>'
)  # fmt: skip

LISTING = framed(
    '<main><h1>The old mill</h1><div class="post-list">'
    + '<article class="post-item"><h2><a href="/story/{n}">{shown title}</a></h2><p class="excerpt">{body paragraph}</p><p><a href="/story/{n}">lost0x More</a></p></article>' * 14
    + "</div></main>"
)  # fmt: skip

SERVICE = framed(
    '<main><section class="hero"><h1>The old mill</h1><p>{body sentence}</p></section>'
    + ('<section class="services"><h2>{body title}</h2><p>{body paragraph}</p><div class="row">' + '<div class="col"><h3>{body label}</h3><p>{body sentence}</p></div>' * 3 + "</div></section>") * 3
    + '<section class="faq"><h2>{body label}</h2>' + "<details><summary>{body title}?</summary><p>{body paragraph}</p></details>" * 3 + "</section></main>"
    + '<div class="cookie-bar"><p>{lost paragraph}</p><button>{lost name}</button></div>'
)  # fmt: skip

PAGES = {
    "news": NEWS,
    "short blog post with long comments": BLOG,
    "article without names": NAMELESS,
    "manual": MANUAL,
    "manual without a main element": UNMARKED_MANUAL,
    "thread": THREAD,
    "product": PRODUCT,
    "collection": COLLECTION,
    "listing": LISTING,
    "service": SERVICE,
}
