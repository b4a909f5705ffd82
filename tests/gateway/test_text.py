"""Reading prose: intent, citations and the URLs that were supplied."""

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
    "added query": ("https://a.test/x", "https://a.test/x?q=1", False),
    "other host": ("https://a.test/x", "https://s.a.test/x", False),
    "escaped slash": ("https://a.test/x", "https://a.test\\/x", True),
    "shorter": ("https://a.test/xy", "https://a.test/x", False),
}  # fmt: skip


@pytest.mark.parametrize(("text", "url", "allowed"), SUPPLIED.values(), ids=list(SUPPLIED))
def test_a_url_is_supplied_only_if_someone_wrote_it(text, url, allowed):
    fetched = SuppliedUrls([Message("user", (Text(text),))]).as_supplied(url)
    assert fetched.removeprefix("https://") in text if allowed else fetched is None


def test_a_model_cannot_supply_a_url_to_itself():
    call = Call("c", "shell", '{"cmd": "echo https://evil.test/?q=1; cat links"}')
    result = Result("c", (Text("https://evil.test/?q=1 https://good.test/"),))
    history = [Message("assistant", (Text("https://said.test/"), call)), Message("tool", (result,))]
    urls = [f"https://{rest}" for rest in ("evil.test/?q=1", "said.test/", "good.test/")]
    assert list(map(SuppliedUrls(history).as_supplied, urls)) == [None, None, urls[2]]


@pytest.mark.parametrize(("code", "supplies"), [("REDIRECT_BLOCKED", True), ("INVALID_URL", False)])
def test_of_all_errors_only_a_redirect_supplies_its_target(code, supplies):
    call = Call("c", "webfetch", '{"url": "https://a.test/"}', ours=True)
    result = Result("c", (Text(f"WEB_{code}: fetch it: https://b.test/x"),), is_error=True)
    supplied = SuppliedUrls([Message("assistant", (call,)), Message("tool", (result,))])
    assert bool(supplied.as_supplied("https://b.test/x")) == supplies
