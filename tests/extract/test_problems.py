"""Shells and challenges are named, and pages that only talk of them are not."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.sample_site import CLOSING, OPENING, site, table
from webseam.extract import extract

SCRIPT = '<script src="/app.js"></script>'

PAGES = {
    "empty mount point": (f'<title>App</title><div id="root"></div>{SCRIPT}', "script-shell"),
    "notice in noscript": (site(f"<noscript>You need to enable JavaScript to run this app.</noscript><app-root></app-root>{SCRIPT}"), "script-shell"),
    "only a cookie notice": (f'<div id="cookie-bar">We use cookies. <button>OK</button></div><div id="root"></div>{SCRIPT}', "script-shell"),
    "spinner": (site(f"<main><p>Loading…</p></main>{SCRIPT}"), "script-shell"),
    "visible notice": (f"<h1>Shop</h1><p>Please enable JavaScript to see our goods.</p>{SCRIPT}", "script-shell"),
    "spinner in spanish": (f"<p>Cargando...</p>{SCRIPT}", "script-shell"),
    "spinner in german": (f"<p>Die Seite wird geladen, einen Moment.</p>{SCRIPT}", "script-shell"),
    "redirect by script": (f"<p>Redirecting...</p>{SCRIPT}", "script-shell"),
    "menu in plain boxes": (f'<div><div>Home.</div><div>Shop</div><div>About</div></div><div id="app"> <!-- app --> </div>{SCRIPT}', "script-shell"),
    "raw template": (f"<h1>{{{{ title }}}}</h1><p>By {{{{ post.author }}}}.</p>{SCRIPT}", "script-shell"),
    "heading above an empty list": (f'<h1>Our flours</h1><ul id="flours"></ul>{SCRIPT}', "script-shell"),
    "sentence above a table of headings": (f"<p>These are today's prices.</p><table><tr><th>Flour<th>Price</table>{SCRIPT}", "script-shell"),
    "box that a request fills": ('<p>Our flours.</p><div id="x7"></div><script>fetch("/f").then(r => x7.append(r))</script>', "script-shell"),
    "short page with empty trimmings": (f'<p>Closed today.</p><div id="fb-root"></div><div class="clear"></div><div id="map"></div><ul></ul>{SCRIPT}', None),
    "short page with a list": (f'<p>Open on:</p><ul id="list"><li>Monday</ul><table><tr><th>From<td>9</table>{SCRIPT}', None),
    "short page with a box that a script names": ('<p>Closed today.</p><div id="x7"></div><script>x7.hidden = true</script>', None),
    "paragraph above an empty list": (f'<p>{OPENING}</p><ul id="comments"></ul>{SCRIPT}', None),
    "announcement": (f"<h1>Coming soon...</h1>{SCRIPT}", None),
    "note on templates": (f"<p>Write <code>{{{{ name }}}}</code> there.</p>{SCRIPT}", None),
    "empty list without scripts": ('<h1>Our flours</h1><ul id="flours"></ul>', None),
    "placeholder that scripts left": (site('<div id="app">Loading...</div>'), "script-shell"),
    "spinner that scripts left": (site('<div id="app"><i class="spinner"></i></div>'), "script-shell"),
    "placeholder among unnamed furniture": (f'<div>{OPENING}</div><div id="app">Loading your orders…</div><div>{CLOSING}</div>{SCRIPT}', "script-shell"),
    "short page about loading": ("<h1>Loading bay</h1><p>Closed today.</p>", None),
    "waiting room": (f"<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>{SCRIPT}", "bot-challenge"),
    "puzzle": (f'<title>shop.example</title><h1>One more step</h1><p>Please complete the security check to go on. {OPENING}</p><div class="g-recaptcha"></div>', "bot-challenge"),
    "press and hold": ("<title>Access to this page has been denied</title><p>Press &amp; Hold to confirm you are a human.</p>", "bot-challenge"),
    "frame only": ('<iframe src="https://geo.captcha-delivery.com/c"></iframe>', "bot-challenge"),
    "in chinese": ("<title>安全验证</title><p>请完成下方验证后继续访问</p>", "bot-challenge"),
    "strange surroundings": ("<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p>", "bot-challenge"),
    "in russian": ("<title>Вы не робот?</title><p>Подтвердите, что вы не робот</p>", "bot-challenge"),
    "in japanese": ("<p>あなたがロボットではないことを確認してください。</p>", "bot-challenge"),
    "in korean": ("<p>로봇이 아님을 확인해 주세요.</p>", "bot-challenge"),
    "short chinese note on challenges": (f"<h1>验证码</h1><p>{'不少网站要求访客先证明身份，用户对此颇有怨言。' * 5}页面常写着请完成安全验证。</p>", None),
    "traffic, in chinese": ("<title>提示</title><p>您的访问过于频繁，请输入验证码后继续。</p>", "bot-challenge"),
    "traffic, in korean": ("<p>비정상적인 접근이 감지되었습니다.</p>", "bot-challenge"),
    "traffic, in russian": ("<p>Запросы с вашего устройства похожи на автоматические.</p>", "bot-challenge"),
    "waiting room in spanish": ("<title>Un momento…</title><p>shop.example</p>", "bot-challenge"),
    "check under a site's name": ("<title>港务安全验证</title><p>网络不给力</p>", "bot-challenge"),
    "entry on a moment": ("<title>Un momento - Traducción</title><p>A short while.</p>", None),
    "chinese manual on checks": ("<title>数据安全验证 - 文档</title><p>本接口返回校验结果。</p>", None),
    "saying on being human": ("<p>Dicen que es humano errar.</p><p>Помните, что вы человек.</p>", None),
    "korean contact form": ("<h1>문의하기</h1><p>자동입력방지 문자를 입력하세요.</p>", None),
    "entry on loading": ("<main><h1>Loading</h1><p>Putting cargo on a ship.</p></main>", None),
    "russian downloads": ("<main><h1>Загрузка</h1><p>Версия 2.1 для Windows.</p></main>", None),
    "heading above a bare word": ("<main><h1>Orders</h1><p>加载中</p></main>", "script-shell"),
    "article on challenges": (site(f"<h1>Just a moment</h1><p>Sites ask you to verify you are human.</p>{f'<p>{OPENING} {CLOSING}</p>' * 3}{SCRIPT}", title="Just a moment"), None),
    "short note on challenges": (site(f"<h1>Captchas</h1><p>Sites ask you to verify you are human. {OPENING}</p>{SCRIPT}"), None),
    "short note on scripts": (site(f"<h1>Maps</h1><p>Our map requires JavaScript. {OPENING}</p>{SCRIPT}"), None),
    "contact form": (site(f'<h1>Write to us</h1><p>We reply in a day.</p><div class="g-recaptcha"></div>{SCRIPT}'), None),
    "short page of an app": (f'<div id="root"><p>Closed today.</p></div>{SCRIPT}', None),
    "picture alone": (f'<img src="/comic.png" alt="A comic">{SCRIPT}', None),
    "no permission": ("<title>Access denied</title><p>Ask the owner to share this folder.</p>", None),
    "empty without scripts": ("", None),
}  # fmt: skip


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("html", "problem"), **table(PAGES))
def test_a_page_without_content_says_why(html, problem, full):
    assert extract(html, full=full).problem == problem
