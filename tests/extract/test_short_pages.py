"""A short text is told from a crowded site, in any language and whatever its parts are called."""

# ruff: noqa: E501 - a case is one row

import re
from itertools import cycle, islice

import pytest

from tests.extract.real_size import SENTENCES
from tests.extract.sample_site import table
from webseam.extract import extract

URL = "https://site.example/2026/0312/4711.html"
# A headline, sentences on its subject, a teaser, a sentence of the site's own, and a short reply.
LANGUAGES = {
    "Chinese": ("大潮将至", ["受天文大潮影响，本周五沿海将出现今年以来的最高潮位。", "港务处提醒，小型船只应在周四傍晚前回港避风。", "届时滨海步道将临时封闭，请市民不要前往观潮。"], "地铁三号线年底通车沿线房价上涨", "本站严禁发布广告和违法信息，违者将被永久封禁账号。", "大约六点。"),
    "English": ("The old mill", SENTENCES["English"][:3], "Ferry fares are to rise again next year", "Please read the house rules before you post, and be kind to others.", "About six."),
    "Russian": ("Мельница снова работает", ["Старая мельница на реке снова работает: волонтёры заменили колесо.", "Муку будут продавать по субботам, а деньги пойдут на ремонт крыши.", "Летом мельница откроется для экскурсий, сообщили в управе."], "Цены на проезд снова вырастут с января", "Перед отправкой сообщения прочитайте правила, реклама запрещена.", "Около шести."),
}  # fmt: skip
SLOT = re.compile(r"\{(\w+)\}")

TEXT = "<p>{text}</p>" * 3
LINK = '<a href="/2026/{n}.html">{teaser}</a>'
RANKING = f"<div><h2>{{label}}</h2><ul>{f'<li>{LINK}</li>' * 12}</ul></div>"
ROWS = f'<div class="box"><div class="hd">{{label}}</div>{f"<div>{LINK} <span>03-12</span></div>" * 10}</div>'  # fmt: skip
CARDS = f'<div class="tj">{f"<div class=k><h3>{LINK}</h3><p>{{notice}}</p></div>" * 8}</div>'
MENU = "<div>" + '<a href="/c{n}">{label}</a> ' * 8 + "</div>"
NOTICE = '<div class="notice">' + "{notice} " * 8 + "</div>"
POSTS = '<div class="post">{text}</div>' + '<div class="post">{reply}</div>' * 2
SIGNED_POSTS = '<div class="post"><div class="by"><a href="/u/{n}">u{n}</a></div><div class="msg">{reply}</div></div>' * 3  # fmt: skip

PAGES = {
    "a ranking after the text": f"<h1>{{headline}}</h1>{TEXT}{RANKING}",
    "a ranking after lines parted by breaks": f"<h1>{{headline}}</h1><div>{{text}}<br>{{text}}<br>{{text}}</div>{RANKING}",
    "rankings on both sides": f'{MENU}<div class="left">{RANKING}</div><div class="mid"><h1>{{headline}}</h1><div>{TEXT}</div></div><div class="right">{RANKING * 2}{ROWS * 2}</div>',
    "rows of links in the text's column": f'{MENU}<div class="left"><h1>{{headline}}</h1><div class="zw">{TEXT}</div>{ROWS * 3}</div>',
    "teasers with summaries": f'{MENU}<div class="w"><div><h1>{{headline}}</h1><div class="nr">{TEXT}</div></div>{CARDS}</div>{RANKING * 3}',
    "a table for a layout": f"<table><tr><td>{ROWS}</td><td><b>{{headline}}</b><br><br>{{text}}<br><br>{{text}}<br><br>{{text}}</td><td>{RANKING}</td></tr></table>",
    "a notice above a thread": f"{NOTICE}<h1>{{headline}}</h1>{POSTS}",
    "a notice above terse posts": f"{NOTICE}<h1>{{headline}}</h1>" + '<div class="post">{reply}</div>' * 3,
    "a nameless notice above signed posts": f"{MENU}<div class=gg>{'<p>{notice} {notice}</p>' * 4}</div><div><h1>{{headline}}</h1>{SIGNED_POSTS}</div>",
    "house rules above terse replies": f"<div class=rules>{'<p>{notice}</p>' * 8}</div><h1>{{headline}}</h1>" + '<div class="reply">{reply}</div>' * 3,
    "a notice on a crowded forum": f"{MENU}{NOTICE}<div><h1>{{headline}}</h1>{SIGNED_POSTS}</div>{RANKING * 4}",
    "a notice below a thread": f"<div><h1>{{headline}}</h1>{POSTS}</div>{NOTICE}",
    "a cookie notice above one sentence": '<div class="cookie-banner"><p>' + "{notice} " * 5 + "</p></div><h1>{headline}</h1><p>{reply}</p>",
    "a cookie notice below one sentence": '<h1>{headline}</h1><p>{reply}</p><div id="cookieConsent"><p>' + "{notice} " * 12 + "</p><button>OK</button></div>",
}  # fmt: skip


def fill(template, language):
    """The page, and the lines in it that are content."""
    headline, sentences, teaser, notice, reply = LANGUAGES[language]
    numbers, sentences, content = iter(range(1, 999)), cycle(sentences), []

    def text(slot):
        number = next(numbers)
        if slot[1] in ("text", "reply"):
            content.append(next(sentences) if slot[1] == "text" else f"{number} {reply}")
            return content[-1]
        clutter = {"teaser": teaser, "notice": notice, "label": teaser[: len(teaser) // 4]}
        if slot[1] in clutter:
            return f"§{number} {clutter[slot[1]]}"
        return headline if slot[1] == "headline" else str(number)

    return f"<title>{headline}</title>{SLOT.sub(text, template)}", content


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("template", **table(PAGES))
def test_a_short_text_is_given_without_the_site_around_it(template, language):
    html, content = fill(template, language)
    document = extract(html, url=URL)
    for output in (document.markdown, document.text):
        assert [line for line in content if line not in output] == []
        assert "§" not in output


COLOPHONS = {
    "Chinese": ["（责任编辑：李四）", "声明：本文仅代表作者本人观点。", "分享到："],
    "Chinese, in square brackets": ["【纠错】", "[责编：王五]", "免责声明：本站转载此文出于传递信息之目的，并不意味着赞同其观点。"],
    "Chinese, on one line": ["编辑：李四 审核：王五 校对：赵六", "版权所有，未经授权不得转载。"],
    "the label of teasers that a script adds": ["相关新闻"],
    "Japanese": ["（編集：山田太郎）", "この記事をシェアする："],
    "Korean": ["저작권자 © 항구일보 무단전재 및 재배포 금지"],
    "Russian": ["Редактор: Иван Петров", "Поделиться:"],
    "English": ["(Editing by Ada Reed)", "Disclaimer: The views expressed are the author's own.", "Share this:"],
}  # fmt: skip
ENDINGS = {
    "a remark in brackets": ["（潮位以当天的公告为准。）"],
    "an answer": ["问：什么时候恢复开放？", "答：周六上午。"],
    "a place and a time": ["地点：港务处三楼", "Time: 9.30"],
    "a note": ["Note: the stairs are steep."],
    "a sentence about an editor": ["编辑部昨天收到了三十封读者来信。"],
    "an author's disclaimer": ["Disclaimer: I own shares in the mill, and this is no advice to buy them."],
    "a statement": ["声明：港务处从未委托任何机构收取观潮费用。"],
    "a paragraph on copyright": ["The court held that the words all rights reserved add nothing."],
    "a paragraph on copyright, in Chinese": ["法院认定，照片的版权所有者已经注明不得转载，被告应当赔偿。"],
    "an editor's reply": ["Editor: We got the date wrong, and are sorry."],
    "keywords": ["关键词：潮汐；港口"],
    "a signature": ["Yours sincerely,", "Ada Reed"],
}  # fmt: skip


def ending_in(lines=(), markup=""):
    paragraphs = [*islice(cycle(LANGUAGES["Chinese"][1]), 8)]
    text = "".join(f"<p>{number}，{line}</p>" for number, line in enumerate(paragraphs))
    ending = "".join(f"<p>{line}</p>" for line in lines) + markup
    return extract(f"<title>大潮将至</title><h1>大潮将至</h1><div>{text}{ending}</div>", url=URL)


@pytest.mark.parametrize("lines", **table(COLOPHONS))
def test_a_colophon_is_dropped(lines):
    document = ending_in(lines)
    assert document.markdown.endswith(f"7，{LANGUAGES['Chinese'][1][1]}")
    assert document.text.endswith(f"7，{LANGUAGES['Chinese'][1][1]}")


@pytest.mark.parametrize("lines", **table(ENDINGS))
def test_an_ending_that_looks_like_a_colophon_stays(lines):
    assert ending_in(lines).markdown.endswith("\n\n".join(lines))


LAST_THINGS = {
    "code": ("<pre>tags: [rye, oats]</pre>", "tags: [rye, oats]"),
    "a list of credits": ("<ul><li>Camera: Bo Weir</li><li>Editor: Ada Reed</li></ul>", "Editor: Ada Reed"),
    "a picture under its label": ('<p>如下图所示：</p><p><img src="/tide.png" alt="潮位"></p>', "如下图所示："),
}  # fmt: skip


@pytest.mark.parametrize(("ending", "kept"), **table(LAST_THINGS))
def test_code_lists_and_labels_of_pictures_are_no_colophon(ending, kept):
    assert kept in ending_in(markup=ending).markdown
