import pytest
from hypothesis import given
from hypothesis import strategies as st

from webseam.read import WebPage
from webseam.read._views import part


def page(markdown):
    return WebPage(url="https://a.org/", status_code=200, markdown=markdown)


@pytest.mark.parametrize(
    ("markdown", "bare"),
    [
        ("See [the Moon](https://a.org/Moon_(body)).", "See the Moon."),
        ('[a](</x y> "Title") ![A buoy](b.png)![](c.png)', "a A buoy"),
        ("[![A buoy](b.png)](/buoys)", "A buoy"),
        ("[`a[0]`](/a) and [[1]](/notes)", "`a[0]` and [1]"),
        ("[`a`](/a)[`b`](/b) `c`![](d)`e`", "`a` `b` `c` `e`"),
        ("`f[0](x)` \\[a\\](b) [c] <https://a.org/>", None),
        ("```\ncalls[0](x)\n```\n", None),
        ("[a\n\nb](c)", None),
    ],
)
def test_only_the_addresses_of_links_and_images_go(markdown, bare):
    assert part(page(markdown), 0, len(markdown), 500, links=False).text == (bare or markdown)


PIECES = ["[a b](c)", "![](d)", "[", "](e)", "word ", "\n", "\n\n", "`", "\\", "x" * 30]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.integers(20, 100))
def test_parts_without_addresses_lose_nothing(markdown, size):
    whole = part(page(markdown), 0, len(markdown), 10_000, links=False).text
    texts, offset = [], 0
    while offset < len(markdown):
        found = part(page(markdown), offset, len(markdown), size, links=False)
        assert found.end > offset
        texts.append(found.text)
        offset = found.end
    assert "".join(texts).replace("`", "").replace("\n", "").count("word") == whole.count("word")
    assert "```" in markdown or "".join(texts) == whole  # Each part of a fence opens it again.
