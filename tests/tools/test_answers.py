"""What `find` and `read` give for a question, for an exact hit, and beyond their first answer."""

import re

import pytest

from tests.support.servers import redirect, reply
from tests.tools.test_search import finding
from webseam.extract import Anchor
from webseam.read import WebPage
from webseam.read._meaning import ByWords
from webseam.tools import WebTools
from webseam.tools._page_text import passage_texts

pytestmark = pytest.mark.usefixtures("shared_workers")

FILLER = "<p>The harbour office keeps the usual hours, and the staff are glad to help." * 80
OPTIONS = "".join(
    f"<p>The option {name} is told of at length. {'And so on. ' * 40}" for name in "abcdefgh"
)
MANUAL = f"""<main><h1>The harbour's manual</h1><p>To call the pilot, see hail and moor.
<dl><dt id=hail>hail(name, channel=16, repeat=3, urgent=False, language=None, timeout=None)
<dd><p>Calls a ship.<p>The reply is captured as text.{OPTIONS}<p>A captured reply is kept.
<dt id=moor>moor(berth)<dd><p>Ties up.</dl>
<h2>Fees</h2><p>Some berths are dear.{FILLER}<p>Berths cost 14 crowns a night, and berths are few.
</main><footer><p>Ring the harbour master on 555 0134.</p></footer>"""


def next_offset(result):
    found = re.search(r"keep find and pass offset=(\d+)", result.text)
    return found and int(found[1])


@pytest.mark.parametrize(
    ("page", "question", "answer"),
    [
        (
            "<p>Refunds are easy to get.<p>Write to us.<p>Wait a week.",
            "how do I get a refund",
            "week",
        ),
        ("<p>退款的办法很简单。<p>给我们写信。<p>再等一个星期。", "怎么退款", "星期"),
        (
            "<p>Die Häuser sind in der Stadt, und es gibt sie auf dem Land.",
            "Wo ist das Haus",
            "Stadt",
        ),
    ],
)
async def test_a_question_gets_its_matches_and_what_follows_them(page, question, answer, read):
    assert answer in (await read(reply(page), find=question)).data["content"]


async def test_a_named_entry_comes_alone_and_its_mentions_come_next(read, site):
    result = await read(reply(MANUAL), find="moor")
    assert result.data["content"].endswith("]\n\nmoor(berth)\n\nTies up.")
    assert ": 1 of 2." in result.text
    more = await read(reply(MANUAL), find="moor", offset=next_offset(result))
    assert more.data["content"].endswith("see hail and moor.")


async def test_the_pieces_of_a_definition_are_one_passage_that_opens_as_it_does(read):
    content = (await read(reply(MANUAL), find="captured")).data["content"]
    assert content.count("[offset=") == 1
    assert re.search(r"(?s)hail\(name.*Calls a ship.*as text\.\n\n\[…\]\n\nA captured", content)


async def test_passages_come_in_reading_order_under_one_heading(read):
    content = (await read(reply(MANUAL), find="berths")).data["content"]
    assert content.index("Ties up") < content.index("are dear") < content.index("14 crowns")
    assert re.findall("## .*", content) == ["## The harbour's manual", "## … > Fees"]


async def test_every_matching_row_comes_once_and_is_counted(read):
    rows = (f"{n},Town number {n},{'TX' if n % 3 else 'OK'}\n" for n in range(600))
    table = reply("id,town,state\n" + "".join(rows), type="text/csv")
    seen, offset = [], 0
    while offset is not None:
        result = await read(table, find="TX", offset=offset)
        shown = re.findall(r"\| (\d+) \|", result.text)
        assert f": {len(shown)} of 400." in result.text
        assert result.text.count("| state |") == 1
        assert len(result.text) <= 4000
        seen, offset = seen + shown, next_offset(result)
    assert seen == [str(n) for n in range(600) if n % 3]


@pytest.mark.parametrize("question", ["state TX", "which towns are in TX"])
async def test_a_question_of_a_table_gets_no_rows_that_do_not_match(question, read):
    rows = (f"{n},Town number {n},{'OK' if n % 5 else 'TX'}\n" for n in range(1000))
    table = reply("id,town,state\n" + "".join(rows), type="text/csv")
    seen, offset = [], 0
    while offset is not None:
        result = await read(table, find=question, offset=offset)
        seen, offset = seen + re.findall(r"\| (\d+) \|", result.text), next_offset(result)
    assert sorted(map(int, seen)) == list(range(0, 1000, 5))


async def test_the_next_matches_of_a_question_come_once_and_with_no_filling(read):
    notes = (f"<p>Berth {n} is {'very ' * (n * 37 % 90)}dear.<p>Gulls fly." for n in range(60))
    page, seen, offset = reply("<main>" + "".join(notes)), [], 0
    while offset is not None:
        result = await read(page, find="which berth is dear", offset=offset)
        assert not offset or "Gulls" not in result.text
        seen, offset = seen + re.findall(r"Berth (\d+)", result.text), next_offset(result)
    assert sorted(map(int, seen)) == list(range(60))


VARIANTS = [
    ("email",            "Send an e-mail.",         True),
    ("wi-fi",            "The WiFi is free.",       True),
    ("is there wifi",    "The Wi-Fi is free.",      True),
    ("which datasets",   "We use one data set.",    True),
    ("how do I log in",  "The login is below.",     True),
    ("1250",             "It costs $1,250.00.",     True),
    ("1,250",            "It costs $1250.",         True),
    ("15kg",             "It weighs 15 kg.",        True),
    ("1042",             "See error E1042.",        True),
    ("element",          "Call getElementById.",    True),
    ("steuer",           "Die Umsatzsteuer.",       True),
    ("1250",             "Not 31,250 or 1,250,000", False),
    ("1.5",              "It weighs 15 kg.",        False),
    ("\u093e",           "A vowel sign alone.",     False),
    ("cat",              "The location.",           False),
    ("themes",           "It is the mean.",         False),
    ("assess",           "There are two classes.",  False),
    ("stable",           "See this table.",         False),
    ("what is the rate", "They are separate.",      False),
]  # fmt: skip


@pytest.mark.parametrize(("query", "text", "is_found"), VARIANTS)
async def test_a_word_is_found_however_the_page_joins_it(query, text, is_found, reader):
    page = WebPage(url="https://a.org/", status_code=200, markdown=text)
    assert bool(await reader.find(page, query)) == is_found


async def test_a_compound_is_found_in_both_ways_that_a_page_writes_it(reader):
    markdown = "# Old\n\nSome datasets are lost.\n\n# New\n\nOur data set is of tides."
    page = WebPage(url="https://a.org/", status_code=200, markdown=markdown)
    text = "".join(each.text for each in await reader.find(page, "dataset"))
    assert ("are lost" in text, "of tides" in text) == (True, True)


PAPER = f"""<h2>Method</h2><p>This is a study of the tides in the harbour, which took nine years
of work, and rests on<p>gauges of brass.<h2>Thanks</h2>{FILLER}<h2>References</h2>
{"".join(f"<p>Moon A ({1900 + n}). A Study of Tides. Sea Letters 4, 1-9." for n in range(200))}"""


async def test_a_bibliography_does_not_crowd_out_the_text(read):
    result = await read(reply(PAPER), find="how were the tides studied", full=True)
    assert "rests on\n\ngauges of brass." in result.text


async def test_a_section_on_references_is_no_bibliography(read):
    loan = "<h2>Loan {0}</h2><p>You may borrow a value or {0} books, as the house allows."
    loans = "".join(map(loan.format, range(99)))
    page = f"{loans}<h2>References</h2><p>To borrow a value, write an ampersand."
    assert "ampersand" in (await read(reply(page), find="how do I borrow a value", full=True)).text


async def test_a_row_is_found_under_a_header_that_is_too_wide_to_come_with_it(read):
    header = ",".join(f"measurement_number_{n}" for n in range(200))
    rows = (",".join([name] * 200) for name in ("OK", "TX"))
    result = await read(reply("\n".join([header, *rows]), type="text/csv"), find="TX")
    assert "| TX | TX |" in result.text


async def test_an_offset_left_over_from_reading_is_ignored(read):
    plain, later = [await read(reply(MANUAL), find="berths", offset=n) for n in (None, 2)]
    assert later.data["content"] == plain.data["content"]


async def test_a_passage_of_a_pdf_names_its_page(reader):
    first, second = "(Page 1)\n\nTide tables\n\n", "(Page 2)\n\nThe tide turns.\n\n"
    anchors = (Anchor("page=1", 0, len(first)), Anchor("page=2", len(first), len(first + second)))
    page = WebPage(url="https://a.org/", status_code=200, markdown=first + second, anchors=anchors)
    passages = await reader.find(page, "tide")
    assert [passage.page for passage in passages] == [1, 2]
    assert passage_texts(passages)[1].startswith(f"[offset={len(first)}] (page 2)\n")


async def test_what_lies_outside_the_main_content_is_found_and_marked(tools, site):
    url = site.add("/", reply(MANUAL))
    assert "555" not in (await tools.call("web_fetch", {"url": url})).text
    result = await tools.call("web_fetch", {"url": url, "find": "how do I ring the master"})
    assert "[Outside the main content]\n\nRing the harbour master on 555 0134." in result.text
    other = await tools.call("web_fetch", {"url": url, "find": "harbour office"})
    assert "Outside" not in other.text
    assert len(site.heard) == 1


@pytest.mark.parametrize("now", [reply("<p>Ring later.", status=404), redirect("/login")])
async def test_a_page_whose_html_cannot_be_had_again_says_what_was_not_searched(now, tools, site):
    url = site.add("/", reply(MANUAL))
    await tools.call("web_fetch", {"url": url})
    tools.reader.finder.outsides._held.clear()
    site.add("/", now)
    site.add("/login", reply("<p>Ring the harbour master for a password."))
    result = await tools.call("web_fetch", {"url": url, "find": "ring the harbour master"})
    assert result.data["content"]
    assert "For its menus and footer, pass full=true" in result.data["hint"]


async def test_a_page_cannot_feign_the_mark(read):
    result = await read(reply("[Outside the main content] tide", type=None), find="tide")
    assert "(the page says) [Outside" in result.text


async def test_a_misspelt_word_finds_its_near_spellings_and_says_so(read):
    result = await read(reply(MANUAL), find="crownes")
    assert "14 crowns" in result.text
    result = await read(reply(MANUAL), find="piloot")
    assert "call the pilot" in result.text
    assert "near spellings" in result.data["notice"]


async def test_a_question_of_another_subject_is_warned_of(read):
    result = await read(reply(MANUAL), find="kubernetes helm chart options")
    assert "lacks most of the query's words" in result.data["notice"]


async def test_a_quoted_sentence_comes_alone_whatever_its_quotes(read):
    page = reply(f"<main>{FILLER}<p>The harbour’s staff keep a boat.{FILLER}")
    result = await read(page, find="the harbour's staff keep a boat")
    assert result.data["content"].endswith("]\n\nThe harbour’s staff keep a boat.")


async def test_a_part_in_chinese_costs_about_as_much_as_one_in_english(read):
    result = await read(reply("<main>" + f"<p>{'潮汐每天涨落两次。' * 10}" * 400))
    assert 6000 < len(result.data["content"]) < 7500


async def test_the_page_that_answers_gets_most_of_the_budget(tools, site):
    urls = [site.add(f"/{n}", reply("<p>A night at sea.")) for n in range(4)]
    urls.append(site.add("/fees", reply("<p>A berth costs crowns by the night." * 200)))
    result = await finding(tools, *urls)({"query": "what does a berth cost a night", "read": 5})
    *others, fees = (len("".join(source["passages"])) for source in result.data["sources"])
    assert all(others)
    assert 3000 < fees <= 4000


async def test_a_page_that_was_read_in_vain_says_so(tools, site):
    result = await finding(tools, site.add("/", reply(MANUAL)))({"query": "helm", "read": 1})
    assert "Note: The page was read, and no passage" in result.text


async def test_a_command_that_looks_like_the_operator_is_looked_for_in_the_page(tools, site):
    url = site.add("/", reply("<p>Then run site:deploy."))
    result = await finding(tools, url)({"query": "mvn site:deploy", "read": 1})
    assert result.passages[url]


async def test_a_scan_among_the_hits_has_only_part_of_their_time(tools, site, monkeypatch):
    asked, read = {}, tools.reader.read
    monkeypatch.setattr(tools.reader, "read", lambda url, **k: asked.update(k) or read(url, **k))
    await finding(tools, site.add("/", reply(MANUAL)))({"query": "fees", "read": 1})
    assert 0 < asked["ocr_seconds"] < 15


async def test_a_page_that_is_not_read_says_why(site):
    async with WebTools.load() as tools:
        result = await finding(tools, site.add("/", reply(MANUAL)))({"query": "fees", "read": 1})
    assert re.search("Note: The page was not read: .*private", result.text)


@pytest.fixture
def models(tools, monkeypatch):
    """Stands in for the models. It keeps each pool, and knows only that dear means pricey."""
    pools = []

    async def order(query, candidates):
        pools.append(candidates)
        if "late" in query:
            raise ByWords("The models took too long.")
        return [n for n, each in enumerate(candidates) if "dear" in each.text]

    monkeypatch.setattr(tools.reader.finder.ranker, "is_on", True)
    monkeypatch.setattr(tools.reader.finder.ranker, "order", order)
    return pools


async def test_the_models_rank_a_question_and_never_a_name(models, read):
    assert "are dear" in (await read(reply(MANUAL), find="is anything pricey")).text
    assert "Ties up" in (await read(reply(MANUAL), find="moor")).text
    assert len(models) == 1


async def test_the_models_rank_all_pages_in_one_pool(models, tools, site):
    urls = [site.add("/a", reply("<p>Soup is cheap.")), site.add("/b", reply("<p>Fish is dear."))]
    result = await finding(tools, *urls)({"query": "what is pricey", "read": 2})
    assert [len(pool) for pool in models] == [2]
    assert [bool(result.passages[url]) for url in urls] == [False, True]


async def test_without_the_models_words_answer_and_say_so(models, read, tools, site):
    found = await read(reply(MANUAL), find="late berth cost")
    search = finding(tools, site.add("/fees", reply(MANUAL)))
    for result in (found, await search({"query": "late berth cost", "read": 1})):
        assert "14 crowns" in result.text
        assert result.text.count("Ranked by words alone.") == 1


async def test_a_page_is_downloaded_again_under_the_rules_of_its_latest_reader(reader, site):
    url = site.add("/", reply(MANUAL))
    short = site.add("/short", redirect(url))
    for each in (url, short):
        await reader.read(each)
    reader.finder.outsides._held.clear()
    await reader.read(short)
    page, heard = await reader.read(url), len(site.heard)
    assert (await reader.find(page, "ring the harbour master"))[-1].is_outside
    assert [each.path for each in site.heard[heard:]] == ["/"]
