import json
import re

import pytest

from tests.extract import composed
from tests.support.command import ROOT
from tests.support.servers import redirect, reply

pytestmark = pytest.mark.usefixtures("shared_workers")

PAGES = ROOT / "tests/extract/pages"


async def test_every_page_case_passes_at_default_settings(tools, site):
    faults, cases = [], sorted(PAGES.glob("*/case.json"))
    for file in cases:
        case = json.loads(file.read_text(encoding="utf-8"))
        route = reply(file.with_name("page").read_bytes(), type=case["content_type"])
        text = (await tools.call("web_fetch", {"url": site.add(case["path"], route)})).text
        patterns = (each.replace("{origin}", re.escape(site.url)) for each in case["matches"])
        missed = [
            each for each in case["contains"] if each.replace("{origin}", site.url) not in text
        ]
        missed += [each for each in case["absent"] if each in text]
        missed += [each for each in patterns if not re.search(each, text, re.M)]
        faults += [(file.parent.name, each) for each in missed]
    assert len(cases) >= 30
    assert faults == []


async def test_a_page_is_headed_by_its_final_url_and_status(read, site):
    result = await read(redirect("/gone"))
    assert result.text == f"Fetched <{site.url}/gone> (HTTP 404)\n\nNot found"
    assert not result.is_error


async def test_full_keeps_the_menus(read):
    page = reply((PAGES / "article-among-chrome/page").read_bytes())
    assert "Puzzles and games" not in (await read(page)).text
    assert "Puzzles and games" in (await read(page, full=True)).text


@pytest.mark.parametrize(
    ("type", "body"),
    [
        ("text/markdown", "# A *title*\n\n<b>as written</b>\n"),
        ("text/plain", "  a_b\r\n\r\n\r\n```\n"),
        ("application/json", '{"n":  9007199254740993}'),
        ("application/xml", "<a><b>not a feed</b></a>"),
    ],
)
async def test_text_passes_unchanged(type, body, read):
    assert (await read(reply(body, type=type))).data["content"] == body


async def test_a_feed_gives_its_items_even_when_served_as_html(read):
    result = await read(reply((PAGES / "rss-feed/page").read_bytes()))
    assert "(https://canal.example.org/notices/towpath)" in result.text


async def test_a_pdf_has_a_page_count(read):
    result = await read(reply((PAGES / "pdf-two-pages/page").read_bytes(), type=None))
    assert result.data["page_count"] == 2
    assert "PDF of 2 pages" in result.text


def report():
    padding = "%" + "0" * 250_000 + "\n"
    return composed.pdf(*(padding + composed.lines(f"Entry {n}.") for n in range(120)))


def rows(row):
    return "".join(row.format(n, "tide " * 20_000) for n in range(120))


LARGE = {
    "a PDF of 30 MB": ("application/pdf", report),
    "a page of 12 MB": ("text/html", lambda: rows("<p>{1} Entry {0}.")),
    "a CSV file of 12 MB": ("text/csv", lambda: "note,name\n" + rows("{1},Entry {0}.\n")),
}


@pytest.mark.parametrize(("type", "body"), LARGE.values(), ids=list(LARGE))
async def test_a_large_document_is_read_whole_and_kept(type, body, reader, site):
    url = site.add("/", reply(body(), type=type))
    page = await reader.read(url)
    assert ("Entry 119." in page.markdown, page.truncated) == (True, False)
    await reader.read(url)
    assert len(site.heard) == 1


BLANK_PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>> endobj
4 0 obj <</Length 52>> stream
99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""
LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/ID[(a)(a)]" % (b"o" * 32, b"u" * 32)
CHALLENGE = "<title>Just a moment...</title><p>Checking your browser before accessing the site."
EXPLAINED = {
    "script shell": (reply('<div id="root"></div><script src="/app.js"></script>'), "JavaScript"),
    "bot challenge": (reply(CHALLENGE, 403), "bot challenge"),
    "scanned PDF": (reply(BLANK_PDF, type=None), "scanned"),
    "encrypted PDF": (
        reply(BLANK_PDF.replace(b"<</Root", b"<<%s/Root" % LOCK), type=None),
        "encrypted",
    ),
    "damaged PDF": (reply(b"%PDF-1.7\nrubbish", type=None), "WEB_UNREADABLE"),
    "429": (reply("Slow down", 429, retry_after=120), "Wait 120 seconds"),
    "nothing": (reply(""), "no readable text"),
    "cut": (reply("a " * 10_100_000, type="text/plain"), "truncated"),
}


@pytest.mark.parametrize(("route", "phrase"), EXPLAINED.values(), ids=list(EXPLAINED))
async def test_a_failure_is_explained(route, phrase, read):
    assert phrase in (await read(route)).text
