import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.servers import reply
from webseam.read._views.paging import Pager

pytestmark = pytest.mark.usefixtures("shared_workers")


def parts(text, size, is_markdown=True):
    pager, found = Pager(text, is_markdown), []
    while not found or found[-1].end < len(text):
        found.append(pager.part(found[-1].end if found else 0, size))
        assert found[-1].end > found[-1].start or not text
    return found


def lines(template, count):
    return "".join(template.format(n) for n in range(count))


async def test_a_model_can_read_to_the_end_on_one_download(tools, site):
    paragraphs = [
        f"Paragraph {n} tells of the tides at some length, as they all do." for n in range(900)
    ]
    url = site.add("/", reply("<article><p>" + "<p>".join(paragraphs)))
    seen, offset = [], 0
    while offset is not None:
        result = await tools.call("web_fetch", {"url": url, "offset": offset})
        offset = result.data["next_offset"]
        assert len(result.data["content"]) <= 20_000
        assert (f"offset={offset}" if offset else "This is the end") in result.text
        seen += result.data["content"].strip().split("\n\n")
    assert seen == paragraphs
    assert len(site.heard) == 1


def test_a_block_that_fits_a_part_is_not_split_and_keeps_its_heading():
    code = "## Use\n\n```py\n" + lines("a = {}\n\n", 40) + "```\n"
    assert [part.text for part in parts("word " * 80 + "\n\n" + code, 500)][1] == code


@pytest.mark.parametrize(("first", "margin"), [("", ""), ("> ", "> "), ("- ", "  ")])
def test_a_longer_code_block_is_closed_and_reopened(first, margin):
    body = lines("line {}\n```\n\n", 200)
    fenced = "".join(margin + line for line in f"{body}````\n".splitlines(keepends=True))
    found = parts(f"Before.\n\n{first}````md\n{fenced}\nAfter.", 500)
    tokens = [token for part in found for token in MarkdownIt().parse(part.text + "\n\nPlain.")]
    fences = [token for token in tokens if token.type == "fence"]
    assert {fence.info for fence in fences} == {"md"}
    assert "".join(fence.content for fence in fences).split() == body.split()


def test_a_longer_table_repeats_its_header():
    header, rows = "| n | name |\n| --- | --- |\n", lines("| {} | row |\n", 300)
    found = [part.text for part in parts(header + rows, 500)]
    assert all(text.startswith(header) for text in found)
    assert "".join(text.removeprefix(header) for text in found) == rows


@pytest.mark.parametrize(("unit", "pause"), [("tide{} ", " "), ("潮汐{}是月亮引起的。", "。")])
def test_a_longer_paragraph_is_cut_between_words(unit, pause):
    found = parts(lines(unit, 400), 500)
    assert len(found) > 5
    assert all(part.text.endswith(pause) and len(part.text) > 450 for part in found[:-1])


@pytest.mark.parametrize(
    "text",
    [
        "# Title\n\n" + "word " * 400,
        "Title\n" + "word " * 400,
        "第1章 " + "潮" * 2000,
        "```\n" + "x" * 2000,
    ],
    ids=["heading", "line", "early space", "code"],
)
def test_an_early_pause_does_not_make_a_part_tiny(text):
    assert all(len(part.text) > 450 for part in parts(text, 500)[:-1])


PIECES = [
    "\n",
    "\n\n",
    " ",
    "word",
    "x" * 70,
    "```",
    "```py\n",
    "~~~\n",
    "> ",
    "- ",
    "# h\n\n",
    "\r\n",
]
PIECES += ["| a | b |\n", "| --- | --- |\n", "潮。", "`" * 40]


@given(
    st.lists(st.sampled_from(PIECES), max_size=80).map("".join), st.integers(40, 200), st.booleans()
)
def test_parts_are_bounded_and_lose_nothing(text, size, is_markdown):
    found = parts(text, size, is_markdown)
    assert all(a.end == b.start for a, b in itertools.pairwise(found))
    for part in found:
        assert len(part.text) <= size
        assert text[part.start : part.end] in part.text
    if not is_markdown:
        assert "".join(part.text for part in found) == text
