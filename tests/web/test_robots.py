import pytest

from webseam.web.robots import RobotsTxt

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
