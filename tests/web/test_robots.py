import pytest

from tests.support.services import service
from webseam.web.robots import RobotsTxt, rules_in
from webseam.web.testing import FakeFetch

AGENT = "webseam/0.1 (reads pages for a language model)"
BAN, PERMIT = "\nDisallow: /\n", "\nAllow: /\n"
GROUPS = {
    "our token, in any case": (f"User-Agent: WebSeam{BAN}", False),
    "with a version": (f"useragent webseam/2 # us{BAN}", False),
    "one of several": (f"User-agent: a\nUser-agent: webseam\nUser-agent: b{BAN}", False),
    "a prefix of it": (f"User-agent: web{BAN}", True),
    "longer than it": (f"User-agent: webseam-images{BAN}", True),
    "a pattern": (f"User-agent: web*{BAN}", True),
    "another of our words": (f"User-agent: language{PERMIT}User-agent: webseam{BAN}", False),
    "ours over all": (f"User-agent: *{BAN}User-agent: webseam\nDisallow:", True),
    "past an unknown line": (f"User-agent: webseam\nNoindex: /x\nUser-agent: b{BAN}", False),
    "past a lookalike": (f"User-agent: webseam\nAllowance: 3\nUser-agent: b{BAN}", False),
    "past a sitemap": (f"User-agent: webseam\nSitemap: https://a.org/s\nUser-agent: b{BAN}", False),
    "a comment with U+0085": ("User-agent: *\n# no\x85Disallow: /", True),
    "a comment with U+2028": ("User-agent: *\n# no\u2028Disallow: /", True),
    "a misspelt rule": ("User-agent: *\rDissalow: /", False),
    "all, without ours": (f"User-agent: us{PERMIT}User-agent: *{BAN}", False),
}


@pytest.mark.parametrize(("text", "allowed"), GROUPS.values(), ids=list(GROUPS))
def test_only_the_group_of_our_product_token_counts(text, allowed):
    assert RobotsTxt(text.encode(), AGENT).allows("https://a.org/page") is allowed


def test_our_delay_and_all_sitemaps_are_read():
    text = (
        "User-agent: web\nCrawl-delay: 9\nUser-agent: *\nCrawl-delay: 2\nSitemap: https://a.org/s"
    )
    robots = RobotsTxt(text.encode(), AGENT)
    assert (robots.delay, robots.sitemaps) == (2, ("https://a.org/s",))


def test_a_rule_can_name_a_later_parameter():
    robots = RobotsTxt(b"User-agent: *\nDisallow: /*&sort=", AGENT)
    assert not robots.allows("https://a.org/s?x=1&sort=a")


async def test_any_fetcher_can_be_asked_for_a_sites_rules():
    web = service(FakeFetch(pages={"https://a.org/robots.txt": f"User-agent: *{BAN}"}))
    rules = await rules_in(await web.download_robots("https://a.org/docs/?a=1"), AGENT)
    assert not rules.allows("https://a.org/docs/")
