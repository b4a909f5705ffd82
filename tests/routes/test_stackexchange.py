"""Stack Exchange's questions, from composed replies."""

import asyncio
import gzip
import json
import time

import httpx
import pytest

SITE = "https://stackoverflow.com"
API = "https://api.stackexchange.com/2.3"
POST = {"creation_date": 1773477000, "content_license": "CC BY-SA 4.0"}
QUESTION = POST | {
    "title": "What&#39;s a &lt;b&gt; tide?",
    "body": "<p>Why?</p>",
    "link": f"{SITE}/questions/1/tide",
    "score": 5,
    "owner": {"display_name": "A &amp; B", "link": f"{SITE}/users/1"},
}
ANSWERS = [
    POST | {"answer_id": 2, "score": 9, "body": "<p>The Sun.</p>"},
    POST | {"answer_id": 3, "score": 4, "body": "<pre>a &lt; b</pre>", "is_accepted": True},
]


def question_url(number=1, host="stackoverflow.com"):
    return f"{API}/questions/{number}?site={host}&filter=withbody"


def answers_url(host="stackoverflow.com"):
    return (
        f"{API}/questions/1/answers?site={host}&filter=withbody&sort=votes&order=desc&pagesize=100"
    )


@pytest.fixture(autouse=True)
def _thread(internet):
    internet.add(question_url(), {"items": [QUESTION]})
    internet.add(answers_url(), {"items": ANSWERS})
    internet.add(f"{API}/answers/2?site=stackoverflow.com", {"items": [{"question_id": 1}]})


@pytest.mark.parametrize("path", ["/questions/1", "/questions/1/tide?rq=3", "/q/1/2"])
async def test_a_question_has_its_answers_and_credits_each_author(path, reader):
    page = await reader().read(SITE + path)
    assert page.markdown == (
        "# What's a \\<b> tide?\n\n"
        f"[Source: Stack Exchange, stackoverflow.com]({SITE}/questions/1/tide) · 2 answers · "
        "comments are left out\n\n"
        "## Question by A & B, score 5\n\n"
        f"[A & B]({SITE}/users/1) · 2026-03-14 · CC BY-SA 4.0\n\nWhy?\n\n"
        "## Accepted answer by a deleted user, score 4\n\n"
        f"a deleted user · 2026-03-14 · CC BY-SA 4.0 · [link]({SITE}/a/3)\n\n```\na < b\n```\n\n"
        "## Answer by a deleted user, score 9\n\n"
        f"a deleted user · 2026-03-14 · CC BY-SA 4.0 · [link]({SITE}/a/2)\n\nThe Sun."
    )
    assert (page.url, page.title, page.author) == (SITE + path, "What's a <b> tide?", "A & B")


@pytest.mark.parametrize("path", ["/a/2", "/a/2/77", "/questions/1/tide/2#2"])
async def test_an_answer_that_is_linked_to_comes_first(path, reader):
    page = await reader().read(SITE + path)
    assert page.outline[2].title == "Answer by a deleted user, score 9"
    assert page.section("2").start == page.outline[2].offset


@pytest.mark.parametrize(
    "host", ["ru.stackoverflow.com", "unix.stackexchange.com", "askubuntu.com"]
)
async def test_each_site_is_named_by_its_host(host, internet, reader):
    unlabelled = gzip.compress(json.dumps({"items": [QUESTION | {"answer_count": 0}]}).encode())
    internet.add(question_url(host=host), unlabelled, headers={"content-type": "application/json"})
    assert (await reader().read(f"https://{host}/q/1")).provider == "stackexchange"


async def test_answers_are_paged_until_a_backoff(internet, reader):
    internet.add(answers_url(), {"items": ANSWERS[:1], "has_more": True})
    internet.add(f"{answers_url()}&page=2", {"items": ANSWERS[1:], "has_more": True, "backoff": 9})
    page = await reader().read(f"{SITE}/q/1")
    assert (len(internet.heard), page.truncated) == (3, True)
    assert page.notice == "Only the 2 answers with most votes were read."


THROTTLE = {"error_id": 502, "error_message": "more requests available in 7200 seconds"}


@pytest.mark.parametrize(
    ("body", "status", "provider"),
    [({"items": [QUESTION], "backoff": 90}, 200, "stackexchange"), (THROTTLE, 400, "local")],
)
async def test_a_backoff_or_a_spent_quota_is_remembered(body, status, provider, internet, reader):
    reading = reader()
    internet.add(question_url(), body, status)
    assert (await reading.read(f"{SITE}/q/1")).provider == provider
    internet.heard.clear()
    assert "rate limited" in (await reading.read("https://superuser.com/q/5")).notice
    assert internet.hosts == ["superuser.com"]


async def test_no_request_is_repeated_within_a_minute(internet, reader):
    reading = reader()
    await reading.read(f"{SITE}/q/1")
    assert (await reading.read(f"{SITE}/questions/1", full=True)).provider == "stackexchange"
    assert len(internet.heard) == 2
    page = await reading.read(f"{SITE}/q/1", blocked_domains=["api.stackexchange.com"])
    assert page.provider == "local"


async def test_no_second_has_thirty_requests(internet, reader):
    reading, times = reader(), []
    for number in range(100, 130):
        internet.replies[question_url(number)] = lambda: (
            times.append(time.monotonic()) or httpx.Response(200, json={"items": []})
        )
    await asyncio.gather(*(reading.read(f"{SITE}/q/{number}") for number in range(100, 130)))
    assert times[29] - times[0] > 1


async def test_a_missing_question_leaves_the_plain_page_to_say_so(internet, reader):
    internet.add(question_url(4), {"items": []})
    internet.add(f"{SITE}/q/4", "Gone", 404)
    page = await reader().read(f"{SITE}/q/4")
    assert (page.status_code, page.notice) == (404, None)
