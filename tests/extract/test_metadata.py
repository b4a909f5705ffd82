"""A page's title, author, date, language and address are what it states, and never invented."""

# ruff: noqa: E501 - a case is one row

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extract.sample_site import CLOSING, OPENING, URL, table
from webseam.extract import extract

BODY = f"<p>{OPENING} {CLOSING}</p>"
LONG_BODY = BODY + "".join(f"<p>Sack {n} was ground. {OPENING} {CLOSING}</p>" for n in range(20))
SITE = '<meta property="og:site_name" content="Weir Trust">'
COMMENT = '<div class="comment"><span class="author">Bob Baker</span> <time datetime="2026-09-09">9 September 2026</time><p>Good.</p></div>'
PIXEL = '<noscript><img src="/seen.gif" width="1" height="1"></noscript>'
CARD = '<div><h3><a href="/weir">How the weir was rebuilt in oak</a></h3><p>By Bob Baker, 9 September 2026</p></div>'


def read(head="", top="", end="", *, lang="en", url=URL):
    """An article with `top` under its headline and `end` far below."""
    attribute = f' lang="{lang}"' if lang else ""
    html = f"<html{attribute}><title>The old mill</title>{head}<article><h1>The old mill</h1>{top}{LONG_BODY}{end}</article>"
    return extract(html, url=url)


def linked(*records):
    return f'<script type="application/ld+json">{json.dumps({"@graph": records})}</script>'


def post(**fields):
    return linked({"@type": "NewsArticle", **fields})


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


AUTHORS = {
    "linked data": ({"head": post(author={"@type": "Person", "name": "Ada Miller"})}, "Ada Miller"),
    "several": ({"head": post(author=[{"name": "Ada Miller"}, "Bo Weir"])}, "Ada Miller, Bo Weir"),
    "by reference": ({"head": linked({"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ada Miller"})}, "Ada Miller"),
    "wrapped linked data": ({"head": '<script type="application/ld+json">//<![CDATA[\n{"@type":"Article","author":"Ada Miller"};//]]></script>'}, "Ada Miller"),
    "meta tag": ({"head": meta("Author", "Von Jürgen von der Mühle")}, "Jürgen von der Mühle"),
    "citation": ({"head": meta("citation_author", "Miller, Ada") + meta("citation_author", "Weir, Bo")}, "Ada Miller, Bo Weir"),
    "social card": ({"head": meta("twitter:label1", "Verfasst von") + meta("twitter:data1", "Ada Miller")}, "Ada Miller"),
    "with degree and post": ({"head": meta("author", "Ada Miller, PhD, Senior Editor")}, "Ada Miller"),
    "microdata": ({"top": '<span itemprop="author"><meta itemprop="name" content="Ada Miller"></span>'}, "Ada Miller"),
    "class": ({"top": '<p class="ArticleAuthor"><a href="/a">Ada Miller</a> Mill Correspondent</p>'}, "Ada Miller"),
    "one relation of several": ({"top": '<p><a rel="author external">Ada Miller</a></p>'}, "Ada Miller"),
    "with a long title": ({"head": meta("author", "Prof. Dr. Ada Müller")}, "Prof. Dr. Ada Müller"),
    "with a particle that also opens dates": ({"head": meta("author", "Ada le Meunier")}, "Ada le Meunier"),
    "german class": ({"top": '<p class="autor">Ada Müller</p>'}, "Ada Müller"),
    "two links": ({"top": '<p><a rel="author">Ada Miller</a> + <a rel="author">Bo Weir</a></p>'}, "Ada Miller, Bo Weir"),
    "link to a profile": ({"top": '<p><a href="/people/ada">Ada Miller</a></p><p>3 May 2026</p>'}, "Ada Miller"),
    "portrait": ({"top": '<img src="/a.png" alt="Photo of Ada Miller"><p>Ada Miller</p><p>3 May 2026</p>'}, "Ada Miller"),
    "box at the end": ({"end": '<div class="author-box"><b class="name">Ada Miller</b><p>Ada grinds rye.</p></div>'}, "Ada Miller"),
    "signed at the end": ({"end": "<p>Dieser Beitrag wurde am 3. Mai 2026 von ada in Mühle veröffentlicht.</p>"}, "ada"),
    "person over admin": ({"head": post(author="admin"), "top": "<p>By Ada Miller</p>"}, "Ada Miller"),
    "person over site": ({"head": SITE + post(author="Weir Trust"), "top": "<p>By Ada Miller</p>"}, "Ada Miller"),
    "person over login": ({"head": meta("author", "amiller2"), "top": "<p>By Ada Miller</p>"}, "Ada Miller"),
    "writer over uploader": ({"head": post(author="Bob Baker"), "top": "<p>Von Ada Miller</p>"}, "Ada Miller"),
    "handle that is shown": ({"head": meta("author", "ada"), "top": '<p>ada</p><p class="author">Bob Baker</p>'}, "ada"),
    "site that signs an article": ({"head": SITE + post(author="Weir Trust")}, "Weir Trust"),
    "site on any page": ({"head": SITE + meta("author", "Weir Trust")}, None),
    "host on any page": ({"head": meta("author", "site.example")}, None),
    "admin": ({"head": meta("author", "Administrator")}, None),
    "address": ({"head": meta("article:author", "https://social.example/ada")}, None),
    "reviewer of a product": ({"head": linked({"@type": "Product", "review": {"author": "Bob Baker"}})}, None),
    "reviewer in microdata": ({"end": '<div itemscope itemtype="//schema.org/Review"><meta itemprop="author" content="Bob Baker"></div>'}, None),
    "commenter": ({"top": COMMENT, "end": COMMENT}, None),
    "teaser": ({"top": CARD}, None),
    "photographer": ({"top": '<figure><img src="/a.png"><figcaption>By Bob Baker</figcaption></figure>'}, None),
    "hidden": ({"top": '<p class="author" hidden>Bob Baker</p>'}, None),
    "portrait of a product": ({"top": '<img src="/a.png" alt="Rye Flour"><p>Rye Flour</p>'}, None),
    "reading time": ({"top": '<p class="author-info">4 min read</p>'}, None),
    "in a wrapper named for its side bar": ({"top": '<div class="has-sidebar"><p>By Ada Miller</p>'}, "Ada Miller"),
    "authority": ({"top": '<p class="authority">River Board</p>'}, None),
    "none": ({}, None),
}  # fmt: skip

# A line under the headline, with the author and the date that it gives.
BYLINES = [
    ("By Ada Miller and Bo Weir | May 3rd, 2026", "Ada Miller, Bo Weir", "2026-05-03"),
    ("Posted on Sept. 3, 2026 by ada in Milling", "ada", "2026-09-03"),
    ("Written by: Ada Miller Updated 9 June 2026, published 3 May 2026", "Ada Miller", "2026-05-03"),
    ("Ada Miller · 3 May 2026 · 4 min read", "Ada Miller", "2026-05-03"),
    ("Von Ada Müller, Berlin", "Ada Müller", None),
    ("Von Ada Müller und Bo van Wehr 03.05.2026, 09:30 Uhr", "Ada Müller, Bo van Wehr", "2026-05-03"),
    ("Veröffentlicht am 3. März 2026 von Ada", "Ada", "2026-03-03"),
    ("Geschrieben von Dr. Ada Müller am Sonntag, 3. Mai 2026", "Dr. Ada Müller", "2026-05-03"),
    ("3. Jänner 2026 um 9:30 Uhr von Ada Müller | 2 Kommentare", "Ada Müller", "2026-01-03"),
    ("Ein Gastbeitrag von Hans-Peter Müller", "Hans-Peter Müller", None),
    ("Text: Ada Müller, Fotos: Bo Wehr", "Ada Müller", None),
    ("Autorin: Ada Müller Datum: 03.05.26", "Ada Müller", "2026-05-03"),
    ("Pressemitteilung vom 3.5.2026", None, "2026-05-03"),
    ("Stand: 3. Okt. 2026", None, "2026-10-03"),
    ("Par Ada Meunier, le 1er août 2026", "Ada Meunier", "2026-08-01"),
    ("Por Ada Molina — 3 de mayo de 2026", "Ada Molina", "2026-05-03"),
    ("di Ada Molinari, 3 giugno 2026", "Ada Molinari", "2026-06-03"),
    ("Автор: Ада Мельник, 3 мая 2026", "Ада Мельник", "2026-05-03"),
    ("作者：水磨 2026年5月3日", "水磨", "2026-05-03"),
    ("2026. 5. 3.", None, "2026-05-03"),
    ("By Ada Osborn, 3 May 2026", "Ada Osborn", "2026-05-03"),
    ("Trends | 3 May 2026", None, "2026-05-03"),
    ("Par Ada Meunier le Lundi 3 août 2026", "Ada Meunier", "2026-08-03"),
    ("The university opens on 2024-03-01.", None, None),
    ("Die Mühle öffnet am 3. Mai 2026!", None, None),
    ("Last updated on 3 May 2026.", None, "2026-05-03"),
    ("Offer ends 3 May 2026", None, None),
    ("Von Berlin nach Rom", None, None),
    ("By the river, under the oak", None, None),
    ("The wheel last stopped on 3 May 2026 for repairs.", None, None),
    ("Anmeldung bis 3. Mai 2026", None, None),
    ("Version 3.11.20", None, None),
    ("2026-03-12 作者：张三 责任编辑：李四", "张三", "2026-03-12"),
    ("来源：港务报作者：张三、王小五编辑：李四", "张三, 王小五", None),
    ("本报记者 张小三 李 四", "张小三, 李四", None),
    ("文/张三", "张三", None),
    ("本报讯（记者张三）三月的泊位已经排定。", "张三", None),
    ("記者王小明／台北報導", "王小明", None),
    ("記者：山田 太郎", "山田 太郎", None),
    ("홍길동 기자 입력 2026.03.12", "홍길동", "2026-03-12"),
    ("Текст: Иван Петров Фото: Анна Орлова", "Иван Петров", None),
    ('<span class="author">作者：张三 责任编辑：李四</span>', "张三", None),
    ('<span class="author">责编：李四</span>', None, None),
    ('<span class="author">查看更多</span>', None, None),
    ('<span class="author">Все статьи автора</span>', None, None),
    ("新华社记者 张三 摄", None, None),
    ("记者：请问泊位何时开放？", None, None),
    ("오늘 신입 기자 모집", None, None),
    ("김훈 기자", "김훈", None),
    ("みなと便り 文：佐藤 花子", "佐藤 花子", None),
    ("作者：佚名", None, None),
    ("记者从港务处获悉", None, None),
    ("港务处于2026年3月12日开会，排定了泊位。", None, None),
    ("令和8年3月12日", None, "2026-03-12"),
    ("令和元年５月１日", None, "2019-05-01"),
    ("民國115年3月12日", None, "2026-03-12"),
    ("二〇二六年三月十二日", None, "2026-03-12"),
    ("12 Μαρτίου 2026", None, "2026-03-12"),
    ("١٢ مارس ٢٠٢٦", None, "2026-03-12"),
    ("12 tháng 3, 2026", None, "2026-03-12"),
    ("31 February 2026", None, None),
]  # fmt: skip

DATES = {
    "linked data": ({"head": post(datePublished="2026-05-03T09:30:00.000+0200", dateModified="2026-06-09")}, "2026-05-03T09:30:00+02:00"),
    "meta tag": ({"head": meta("article:published_time", "2026-05-03T09:30:00Z")}, "2026-05-03T09:30:00+00:00"),
    "as in mail": ({"head": meta("date", "Sun, 03 May 2026 09:30:00 GMT")}, "2026-05-03"),
    "as in c": ({"head": meta("DC.date", "Sun May 03 09:30:00 CEST 2026")}, "2026-05-03"),
    "compact": ({"head": meta("pubdate", "20260503")}, "2026-05-03"),
    "seconds": ({"head": meta("published_at", "1777800600")}, "2026-05-03T09:30:00+00:00"),
    "placeholder": ({"head": post(datePublished="1970-01-01T00:00:00Z"), "top": "<p>3 May 2026</p>"}, "2026-05-03"),
    "time element": ({"top": '<time class="updated" datetime="2026-06-09">Today</time> <time datetime="2026-05-03">Last month</time>'}, "2026-05-03"),
    "microdata": ({"end": '<meta itemprop="datePublished" content="2026-05-03">'}, "2026-05-03"),
    "address": ({"url": "https://site.example/2026/05/03/mill/"}, "2026-05-03"),
    "compact address": ({"url": "https://site.example/news/mill-20260503.html"}, "2026-05-03"),
    "shown over changed": ({"head": post(dateModified="2026-06-09"), "top": "<p>3 May 2026</p>"}, "2026-05-03"),
    "changed alone": ({"head": meta("article:modified_time", "2026-06-09")}, None),
    "dateline": ({"top": f"<p>Berlin, 3. Mai 2026 – {OPENING} {CLOSING}</p>"}, "2026-05-03"),
    "labelled at the end": ({"end": "<p>9 June 2026</p><p>Published 3 May 2026</p>"}, "2026-05-03"),
    "alone at the end": ({"end": "<p>3 May 2026</p>"}, "2026-05-03"),
    "marked at the end": ({"end": '<p>9 June 2026</p><p class="entry-date">3 May 2026</p>'}, "2026-05-03"),
    "in the address's month": ({"end": "<p>9 June 2026</p><p>3 May 2026</p>", "url": "https://site.example/2026/05/mill"}, "2026-05-03"),
    "signed off": ({"end": "<p>Dieser Beitrag wurde am 3. Mai 2026 von ada in Mühle, Wehr, Roggen und Hafer veröffentlicht.</p>"}, "2026-05-03"),
    "shown over vague": ({"head": meta("date", "2026-06-09"), "top": "<p>3 May 2026</p>"}, "2026-05-03"),
    "broken linked data": ({"head": '<script type="application/ld+json">{"@type":"Article","name":"A "b"","datePublished":"2026-05-03"}</script>'}, "2026-05-03"),
    "event in the opening": ({"top": f"<p>On 3 May 2026 the mill burned. {OPENING} {CLOSING}</p>"}, None),
    "of another work": ({"end": "<p>The report of the river board was published on 3 May 2026.</p>"}, None),
    "month first": ({"top": "<p>05/03/2026</p>", "lang": "en-US"}, "2026-05-03"),
    "day first": ({"top": "<p>03/05/2026</p>", "lang": "en-GB"}, "2026-05-03"),
    "only one way round": ({"top": "<p>23/05/2026</p>", "lang": None}, "2026-05-23"),
    "either way round": ({"top": "<p>03/05/2026</p>", "lang": None}, None),
    "public events": ({"end": "<p>Public tour: 9 June 2026</p><p>Public vote: 3 May 2026</p>"}, None),
    "one of many": ({"end": "<p>9 June 2026</p><p>3 May 2026</p>"}, None),
    "comment": ({"top": COMMENT, "end": COMMENT}, None),
    "teaser": ({"top": CARD}, None),
    "code": ({"top": "<pre>2026-05-03</pre>"}, None),
    "copyright": ({"end": "<p>© 2026 Weir Trust</p>"}, None),
    "number in the address": ({"url": "https://site.example/item/920260503"}, None),
}  # fmt: skip

CHANGES = {
    "alone": ({"head": meta("article:modified_time", "2026-06-09")}, None, "2026-06-09"),
    "linked data": ({"head": post(datePublished="2026-05-03", dateModified="2026-06-09")}, "2026-05-03", "2026-06-09"),
    "shown": ({"top": "<p>Published 3 May 2026. Updated 9 June 2026</p>"}, "2026-05-03", "2026-06-09"),
    "shown under a stated date": ({"head": post(datePublished="2026-05-03"), "top": "<p>Updated 9 June 2026</p>"}, "2026-05-03", "2026-06-09"),
    "footer": ({"end": "</article><footer>Zuletzt geändert: 09.06.2026</footer>"}, None, "2026-06-09"),
    "build": ({"end": "<address>Generated on Tue Jun 9 2026 10:12:01 for Mill by doxygen</address>"}, None, "2026-06-09"),
    "in russian": ({"top": "<p>Изменено 09.06.2026</p>"}, None, "2026-06-09"),
    "in polish": ({"top": "<p>Zaktualizowano 09.06.2026</p>"}, None, "2026-06-09"),
    "stamp of a build": ({"top": '<p class="pubdate">2026-06-09 03:52:48 UTC</p>'}, None, "2026-06-09"),
    "before the publication": ({"head": post(datePublished="2026-05-03", dateModified="2026-05-01")}, "2026-05-03", None),
}  # fmt: skip


@pytest.mark.parametrize(("parts", "published", "modified"), CHANGES.values(), ids=list(CHANGES))
def test_a_change_is_no_publication(parts, published, modified):
    document = read(**parts)
    assert (document.published_at, document.modified_at) == (published, modified)


TITLES = {
    "headline": ("<title>Mill news</title><h1>The old mill</h1>", "The old mill"),
    "under the site's name": ("<title>Rye bread | Weir Trust</title><h1>Weir Trust</h1><h2>Rye bread</h2>", "Rye bread"),
    "under the site's name, which comes first": (f"{SITE}<title>Weir Trust: Rye</title><h1>Weir Trust</h1><h3>Rye</h3>", "Rye"),
    "after the site's name, with an anchor": ('<title>Granary -- rye</title><h1 id="rye">rye</h1>', "rye"),
    "under a logo": ('<title>Rye bread</title><h1><a href="https://site.example/">Mill</a></h1><h2>Rye bread</h2>', "Rye bread"),
    "above sections that are all h1": ("<title>The file format</title><div>The file format</div><h1>1. The file</h1><h1>2. The log</h1>", "The file format"),
    "short, under a manual's name": ("<title>Net | Mill 2.0 Documentation</title><h1>Mill 2.0 documentation</h1><h2>Net</h2>", "Net"),
    "with a link inside": ('<title>Wheel (Mill API)</title><h1>Interface Wheel of some kind that extends <a href="/g">Gear</a></h1>', "Interface Wheel of some kind that extends Gear"),
    "one segment of many": ("<title>Baking rye bread » Recipes » Kitchen notes » Mill</title><h2>Baking rye bread</h2>", "Baking rye bread"),
    "beside an unrelated headline": (f"<title>Mill</title>{post(headline='Rye bread')}<h1>Newsletter</h1>", "Rye bread"),
    "without the site's name": (f"{SITE}<title>Rye - a history - Weir Trust</title>", "Rye - a history"),
    "without the host": ("<title>Rye bread – site.example</title>", "Rye bread"),
    "after the last bar": ("<title>Baking rye bread | Mill</title>", "Baking rye bread"),
    "with its own dash": ("<title>Rye - a history</title>", "Rye - a history"),
    "above questions and answers": (f"<title>Rye bread</title>{linked({'@type': 'FAQPage', 'mainEntity': {'@type': 'Question', 'name': 'Why rye?'}})}", "Rye bread"),
    "after a drawing's title": ("<svg><title>Icon</title></svg><title>Rye bread</title>", "Rye bread"),
    "under a logo that a class names": ("<title>新闻动态--港务处官网</title><h1 class=logo>港务处</h1><div class=title>三月泊位安排</div><p>三月份的泊位安排已经确定，请各位船主按时到港务处办理手续。</p>", "三月泊位安排"),
    "without its trail": ("<title>三月泊位安排_通知公告_港务处</title>", "三月泊位安排"),
    "without a trail of dashes": ("<title>三月泊位安排（修订）--通知公告--港务处</title>", "三月泊位安排（修订）"),
    "without its sections": ("<title>Выпечка ржаного хлеба — Рецепты — Мельница</title>", "Выпечка ржаного хлеба"),
    "with a hyphen of its own": ("<title>北京-上海高铁今日开通</title>", "北京-上海高铁今日开通"),
    "without the date beside it": ("<title>Baking rye bread | Mill</title><h1><time>3 May</time> <span>Baking rye bread</span></h1>", "Baking rye bread"),
    "over a slogan": (f"{meta('og:title', 'Miller’s guide')}<h1>Taste the difference</h1>", "Miller’s guide"),
    "under the whole site's title": (f"{meta('og:title', 'Flour and more')}<h1>The old mill</h1>", "The old mill"),
    "home page": (f"{SITE}<title>Weir Trust</title><h1>Weir Trust</h1>", "Weir Trust"),
    "none": ("", None),
}  # fmt: skip

LANGUAGES = {
    "attribute": ({"lang": "de"}, "de"),
    "region": ({"lang": "ZH_hant_tw"}, "zh-Hant-TW"),
    "header": ({"lang": None, "head": '<meta http-equiv="Content-Language" content="fr, en">'}, "fr"),
    "locale": ({"lang": "{{lang}}", "head": '<meta property="og:locale" content="pt_BR">'}, "pt-BR"),
    "linked data": ({"lang": None, "head": post(inLanguage="nl")}, "nl"),
    "none": ({"lang": None}, None),
}  # fmt: skip

ADDRESSES = {
    "link": ('<link rel="canonical" href="/mill">', "https://site.example/mill"),
    "social": ('<meta property="og:url" content="https://site.example/mill">', "https://site.example/mill"),
    "after a pixel that ends the head": (f'{PIXEL}<link rel="canonical" href="/mill">', "https://site.example/mill"),
    "not on the web": ('<link rel="canonical" href="mailto:ada@site.example">', None),
    "none": ("", None),
}  # fmt: skip


@pytest.mark.parametrize(("page", "author"), **table(AUTHORS))
def test_the_author_is_who_the_page_says_wrote_it(page, author):
    assert read(**page).author == author


@pytest.mark.parametrize(("line", "author", "date"), BYLINES)
def test_a_byline_is_read_in_its_own_language(line, author, date):
    document = read(top=f"<p>{line}</p>")
    assert (document.author, document.published_at or document.modified_at) == (author, date)


@pytest.mark.parametrize(("page", "date"), **table(DATES))
def test_the_date_is_that_of_publication(page, date):
    assert read(**page).published_at == date


@pytest.mark.parametrize(("html", "title"), **table(TITLES))
def test_the_title_is_the_pages_and_not_the_sites(html, title):
    assert extract(html + BODY, url=URL).title == title


@pytest.mark.parametrize("top", ["<h1>Mill</h1><h2>Rye</h2>", "<h1 class=logo>M</h1><h2>Rye</h2>", "<h1>Rye</h1><h1>Rye</h1>"])  # fmt: skip
def test_the_markdown_opens_with_the_title_alone(top):
    assert extract(f"<title>Rye - Mill</title>{top}{BODY}").markdown.startswith(
        f"# Rye\n\n{OPENING}"
    )


@pytest.mark.parametrize(("page", "language"), **table(LANGUAGES))
def test_the_language_is_a_standard_tag(page, language):
    assert read(**page).language == language


@pytest.mark.parametrize(("head", "address"), **table(ADDRESSES))
def test_the_canonical_address_is_absolute(head, address):
    assert read(head).canonical_url == address


def test_a_base_holds_after_a_pixel_that_ends_the_head():
    document = read(f'{PIXEL}<base href="/docs/">', '<p><a href="rye">Rye</a></p>')
    assert document.links == ("https://site.example/docs/rye",)


@pytest.mark.parametrize("host", ["blog.mfg.com", "www.mfg.co.uk"])
def test_a_short_name_of_a_site_is_no_suffix(host):
    assert extract(f"<title>Rye - MFG</title>{BODY}", url=f"https://{host}/").title == "Rye"


def test_the_next_page_may_have_other_relations_too():
    document = read(
        end='</article><nav class="a"><a rel="next nofollow" href="?page=2">2</a></nav>'
    )
    assert document.markdown.endswith("?page=2)")


def product(name, price):
    return {"@type": "Product", "name": name, "offers": {"price": price, "priceCurrency": "EUR"}}


OFFERS = {
    "one product": ([product("Rye", "3.50")], "Price: 3.50 EUR"),
    "stated twice": ([product("Rye", "3.50")] * 2, "Price: 3.50 EUR"),
    "under one euro": ([product("Rye", "0.99")], "Price: 0.99 EUR"),
    "placeholder": ([product("Rye", "0.00")], OPENING),
    "list of products": ([product("Rye", "3.50"), product("Oats", "2.00")], OPENING),
    "among other products": ([product("Rye", "3.50"), product("The old mill", "9.00")], "Price: 9.00 EUR"),
}  # fmt: skip


@pytest.mark.parametrize(("records", "opening"), **table(OFFERS))
def test_a_stated_price_is_given_only_for_the_pages_own_product(records, opening):
    assert read(linked(*records)).markdown.startswith(f"# The old mill\n\n{opening}")


KEYS = st.sampled_from(
    ["author", "name", "@id", "@type", "headline", "datePublished", "inLanguage"]
)
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["Article", "", ",", "by ,", "2026-13-01T99:00", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)  # fmt: skip


@given(st.dictionaries(KEYS, JSON))
def test_linked_data_of_any_shape_is_passed_over_or_read(fields):
    document = extract(post(**fields) + BODY)
    assert f"{document.title}{document.author}{document.published_at}".isprintable()
