import re

import pytest

from tests.support.servers import reply

FILLER = "The harbour office keeps the usual hours, and the staff are glad to help.\n\n" * 150
MANUAL = f"""# Manual

{FILLER}## Limits

### Uploads

Each token may retry a failed upload three times. Set it like this:

```toml
# Not a heading

max_retries = 3
```

{FILLER}## 会员

借阅期限届满后，系统将自动顺延十四天。

图书馆每周一闭馆。

{FILLER}## Café

Soup is served from noon; follow the sign -> upstairs.
"""


@pytest.mark.parametrize(
    ("find", "heading", "passage"),
    [
        ("how are the failed UPLOADS retried", "Manual > Limits > Uploads", "max_retries = 3\n```"),
        ("max_retries", "Manual > Limits > Uploads", "Each token"),
        ("借阅顺延多少天", "Manual > 会员", "自动顺延十四天"),
        ("馆", "Manual > 会员", "每周一闭馆"),
        ("cafe", "Manual > Café", "Soup"),
        ("->", "Manual > Café", "Soup"),
    ],
)
async def test_the_best_passage_comes_with_its_heading_and_offset(find, heading, passage, read):
    content = (await read(reply(MANUAL, type="text/markdown"), find=find)).data["content"]
    [(title, offset, text)] = re.findall(r"\A## (.*)\n\[offset=(\d+)\]\n\n((?s:.*))", content)
    assert title == heading
    assert passage in text
    assert MANUAL[int(offset) :].startswith(text)


async def test_many_matches_stay_within_4000_characters(read):
    result = await read(reply(MANUAL, type="text/markdown"), find="harbour")
    assert 3000 < len(result.text) <= 4000


async def test_a_match_deep_in_one_long_block_is_found(read):
    result = await read(reply("hay " * 50_000 + "needle" + " hay" * 9000, type=None), find="needle")
    assert "needle" in result.data["content"]


async def test_no_match_says_what_to_do(read):
    result = await read(reply(MANUAL, type="text/markdown"), find="zebra")
    assert (result.data["content"], result.is_error) == ("", False)
    assert "Try other words" in result.text


async def test_an_address_is_found_and_full_is_carried_on(read):
    page = reply(f"{FILLER}See [the code](https://forge.test/acme/widget).", type="text/markdown")
    result = await read(page, find="forge.test/acme/widget", full=True)
    assert result.data["content"].endswith("(https://forge.test/acme/widget).")
    assert "full=true" in result.text
