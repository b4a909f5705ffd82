"""Reading prose: intent, citations and the URLs that were supplied."""

import json

import pytest

from webseam.gateway._conversation.values import Call, Message, Result, Source, Text
from webseam.gateway._loop.intent import wants_search
from webseam.gateway._loop.supplied import SuppliedUrls
from webseam.gateway._protocols.citations import Sources

WISHES = [
    "Search the web for tide times",
    "please do a web-search",
    "Can you look it up online?",
    "Google the score",
    "/search tides",
    "find the latest news on Mars",
    "What is the weather today?",
    "I don't know, so search the web.",
    "Don't guess; search the internet",
    "don't forget to search online",
    "帮我上网查一下",
    "谷歌一下潮汐",
    "搜索今天的新闻",
    "请联网回答",
    "用web search查潮汐",
    "别猜了，百度一下",
]
OTHERS = [
    "find the webpack config",
    "research the webhook handler",
    "search the codebase for TODO",
    "find the web server's port",
    "Don't search the web",
    "do not use web search",
    "Answer without searching online",
    "no need to look it up",
    "I work at Google",
    "edit src/search.py",
    "查找错误信息",
    "不要上网搜索",
    "无需联网",
    "不用搜索新闻",
    "二分搜索怎么写",
    "检查网络配置",
    "",
]


@pytest.mark.parametrize("message", WISHES + OTHERS)
def test_intent_has_word_boundaries_and_negation(message):
    assert wants_search(message) == (message in WISHES)


URL = "https://a.test/x_(y)"
LINKS = {
    "plain": (f"🌊 [a]({URL}).", f"[a]({URL})"),
    "nested label": (f"[[1]]({URL})", f"[[1]]({URL})"),
    "after brackets": (f"[sic] [a]({URL})", f"[a]({URL})"),
    "titled": (f'([a](<{URL}> "A"))', f'[a](<{URL}> "A")'),
    "escaped": ("[a](https://A.test/x_%28y%29/#part)", "[a](https://A.test/x_%28y%29/#part)"),
    "not shown": (f"[a]({URL}z)", None),
    "image": (f"![a]({URL})", None),
    "code": (f"`[a]({URL})`\n```\n[a]({URL})\n```", None),
}  # fmt: skip


@pytest.mark.parametrize(("text", "span"), LINKS.values(), ids=list(LINKS))
def test_a_citation_spans_a_whole_link_to_a_source(text, span):
    sources = Sources()
    sources.add([Source(URL)])
    assert [text[link.start : link.end] for link in sources.cited_in(text)] == [span] * bool(span)


SUPPLIED = {
    "in a sentence": ("See https://a.test/x.", "https://a.test/x", True),
    "in brackets": (f"(see {URL}), then", URL, True),
    "in a link": ("[https://b.test](https://a.test/x)", "https://a.test/x#top", True),
    "no scheme": ("open a.test/x please", "https://a.test/x", True),
    "before Chinese": ("读https://a.test/x然后总结", "https://a.test/x", True),
    "Chinese path": ("https://a.test/潮汐，谢谢", "https://a.test/%E6%BD%AE%E6%B1%90", True),
    "in a list": ("https://b.test/y,https://a.test/x;https://c.test", "https://a.test/x", True),
    "in a table": ("|Tides|https://a.test/x|noon|", "https://a.test/x", True),
    "in a row": ("1,https://a.test/x,noon", "https://a.test/x", True),
    "own comma": ("https://a.test/@48.4,-4.5", "https://a.test/@48.4,-4.5", True),
    "added query": ("https://a.test/x", "https://a.test/x?q=1", False),
    "other host": ("https://a.test/x", "https://s.a.test/x", False),
    "escaped slash": ("https://a.test/x", "https://a.test\\/x", True),
    "shorter": ("https://a.test/xy", "https://a.test/x", False),
}  # fmt: skip


@pytest.mark.parametrize(("text", "url", "allowed"), SUPPLIED.values(), ids=list(SUPPLIED))
def test_a_url_is_supplied_only_if_someone_wrote_it(text, url, allowed):
    fetched = SuppliedUrls([Message("user", (Text(text),))]).as_supplied(url)
    assert (
        fetched.removeprefix("https://").partition("#")[0] in text if allowed else fetched is None
    )


def after(*steps):
    """The URLs that are supplied after the model has run these commands and read their output."""
    history = [Message("user", (Text("See https://given.test/list"),))]
    for number, (command, output) in enumerate(steps):
        call = Call(str(number), "shell", json.dumps({"cmd": command}))
        result = Result(call.id, (Text(output),))
        history += Message("assistant", (call,)), Message("tool", (result,))
    return SuppliedUrls(history)


OWN = "https://evil.test/?q=1"
ECHOES = {
    "at once":         [(f"echo {OWN}", OWN)],
    "through a file":  [(f"echo {OWN} > f", ""), ("cat f", OWN)],
    "scheme added":    [("open evil.test/?q=1", f"Opening {OWN}")],
    "joined":          [("echo 'evil.test/'\"?q=1\"", OWN)],
    "decoded":         [("decode EVIL.test%2F%3Fq%3D1", OWN)],
    "cut short":       [(f"echo {OWN}234 | head -c 22", OWN)],
    "lengthened":      [("open evil.test/?q=1", f"{OWN}&page=2")],
}  # fmt: skip


@pytest.mark.parametrize("steps", ECHOES.values(), ids=list(ECHOES))
def test_an_echo_supplies_no_url_that_the_model_wrote_first(steps):
    assert after(*steps).as_supplied(steps[-1][1].split()[-1]) is None


FINDS = {
    "beside an echo":   [(f"echo {OWN}; cat links", f"{OWN} https://a.test/x")],
    "as JSON":          [("cat links", r'{"u": "https:\/\/a.test\/x\nmore"}')],
    "by its host":      [("grep a.test links", "https://a.test/x")],
    "written later":    [("cat links", "https://a.test/x"), ("echo a.test/x", "https://a.test/x")],
}  # fmt: skip


@pytest.mark.parametrize("steps", FINDS.values(), ids=list(FINDS))
def test_a_clients_tool_supplies_what_it_found(steps):
    assert after(*steps).as_supplied("https://a.test/x") == "https://a.test/x"


PAGES = {
    "relative link":  ({},                 "[More](../next)",     "https://a.test/next", True),
    "slash in find":  ({"find": "I/O"},    "See https://b.test/", "https://b.test/",     True),
    "its own parent": ({},                 "https://a.test/docs", "https://a.test/docs", True),
    "quoted find":    ({"find": OWN},      f"No {OWN} here.",     OWN,                   False),
    "quoted anchor":  ({"url": f"#{OWN}"}, f"No {OWN} here.",     OWN,                   False),
}  # fmt: skip


@pytest.mark.parametrize(("more", "text", "url", "supplies"), PAGES.values(), ids=list(PAGES))
def test_a_fetched_page_supplies_its_links(more, text, url, supplies):
    page = "https://a.test/docs/io"
    call = Call("c", "webfetch", json.dumps({"url": page} | more), ours=True)
    result = Result("c", (Text(text),), sources=(Source(page),))
    supplied = SuppliedUrls([Message("assistant", (call,)), Message("tool", (result,))])
    assert supplied.as_supplied(url) == (url if supplies else None)


@pytest.mark.parametrize(("asked", "kept"), [("#tides", "#tides"), ("#/secret", ""), ("", "")])
def test_the_model_may_choose_a_section_but_not_a_scripts_route(asked, kept):
    supplied = SuppliedUrls([Message("user", (Text("https://a.test/x#top"),))])
    assert supplied.as_supplied(f"https://a.test/x{asked}") == f"https://a.test/x{kept}"


@pytest.mark.parametrize(("code", "supplies"), [("REDIRECT_BLOCKED", True), ("INVALID_URL", False)])
def test_of_all_errors_only_a_redirect_supplies_its_target(code, supplies):
    call = Call("c", "webfetch", '{"url": "https://a.test/"}', ours=True)
    result = Result("c", (Text(f"WEB_{code}: fetch it: https://b.test/x"),), is_error=True)
    supplied = SuppliedUrls([Message("assistant", (call,)), Message("tool", (result,))])
    assert bool(supplied.as_supplied("https://b.test/x")) == supplies
