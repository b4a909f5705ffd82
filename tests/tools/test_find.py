# ruff: noqa: E501
import re

import pytest

from tests.support.servers import reply
from webseam.extract import extract_any
from webseam.read import WebPage
from webseam.read._views import relevance
from webseam.read._views.matching import matches_in

pytestmark = pytest.mark.usefixtures("shared_workers")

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


SCRIPTS = {
    "a Russian ending": ("установка", "Порядок установки прост.", "Море спокойно."),
    "a Greek ending": ("εγκατάσταση", "Οδηγός εγκατάστασης.", "Η θάλασσα."),
    "Hindi vowel signs": ("भाषा", "यह भाषा सरल है।", "भीषण आग लगी।"),
    "Arabic vowel points": ("كتاب", "هذا كِتَاب.", "هذا بحر."),
    "Khmer without spaces": ("ភាសា", "ខ្ញុំរៀនភាសាខ្មែរ.", "សួស្តី."),
}


@pytest.mark.parametrize(("find", "match", "other"), SCRIPTS.values(), ids=list(SCRIPTS))
def test_words_are_told_apart_in_other_scripts(find, match, other):
    page = WebPage(url="https://a.org/", status_code=200, markdown=f"{other}\n\n{match}")
    assert [piece.text for piece in matches_in(page, "", find, 4000, False).pieces] == [match]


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


REFERENCE = f"""<main><h1>Reference</h1>
<p>Call os.path.join to join paths: join joins, and os.path.join is the usual join.
{"<p>The harbour office keeps the usual hours." * 40}
<dl><dt id=os.path.join>os.path.join(path, *paths)<dd><p>Glues segments.<p>It never fails.
<dt id=os.path.joined>os.path.joined(path)<dd><p>Another thing.
<dt id=Queue>class Queue(size)<dd><p>A line.
  <dl><dt id=Queue.put>put(item)<dd><p>Adds to the queue.</dl>
<dt id=Stack>class Stack(size)<dd><p>A pile.
  <dl><dt id=Stack.put>put(item)<dd><p>Adds to the stack.</dl>
<dt>-v, --verbose<dd><p>Says more.
<dt>long(x)<dd>{"<p>It goes on and on, as some entries do." * 200}</dl>
<h2>fs.read(path[, options])</h2><p>Reads a file.<h3>Example</h3><p>Try it.
<h2>new Boat(name)</h2><p>Builds one.<h2>new BoatYard()</h2><p>Builds a new Boat yard.
<h2>Operators</h2><p>Some compare, as a @> b does.
<table><tr><th>Operator<th>Meaning<tr><td>a &lt;@ b<td>Is contained
<tr><td>a @> b<td>Contains<tr><td>a || b<td>Is glued to</table>
<p>Anchoring takes two steps.<pre>drop(hook)\n\nwait(slack_water)</pre>"""

# fmt: off
UNITS = {
    "a definition, above a mention": ("os.path.join",    ["Glues segments.", "It never fails."], "Another"),
    "by its last name":              ("join()",          ["os.path.join(path", "never fails"],   "Another"),
    "inside a question":             ("why does os.path.join fail?", ["Glues", "never fails"],   "Another"),
    "a method, by its class":        ("Stack.put",       ["put(item)", "to the stack"],          "queue"),
    "an option":                     ("--verbose",       ["-v, --verbose", "Says more."],        "long"),
    "a heading's section":           ("fs.read",         ["Reads a file.", "Try it."],           "Operators"),
    "a name of two words":           ("new Boat",        ["Builds one."],                        "yard"),
    "an operator's row":             ("@>",              ["| Operator | Meaning |", "Contains"], "contained"),
    "a row, by another cell":        ("is glued to",     ["| Operator | Meaning |", "glued"],    "Contains"),
    "code, with its sentence":       ("slack_water",     ["Anchoring takes", "drop(hook)"],      "Operator |"),
    "a match inside a definition":   ("never fails",     ["os.path.join(path", "Glues"],         "Another"),
}
# fmt: on


@pytest.mark.parametrize(("find", "held", "absent"), UNITS.values(), ids=list(UNITS))
async def test_the_first_passage_is_a_whole_unit(find, held, absent, read):
    content = (await read(reply(REFERENCE), find=find)).data["content"]
    first = re.split(r"^(?:## .*\n)?\[offset=\d+\]$", content, flags=re.M)[1]
    assert [phrase for phrase in held if phrase not in first] == []
    assert absent not in first


async def test_an_entry_over_the_budget_says_where_it_goes_on(read):
    result = await read(reply(REFERENCE), find="long")
    assert 3500 < len(result.text) <= 4000
    [offset] = re.findall(r"It goes on at offset=(\d+)", result.text)
    assert result.part.page.markdown[int(offset) :].startswith("It goes on and on")


async def test_an_entry_that_fits_only_without_its_addresses_comes_whole(read):
    links = "".join(f"See [this](https://a.org/{'x' * 80}/{n}).\n\n" for n in range(60))
    result = await read(reply(f"## run()\n\n{links}The end.", type="text/markdown"), find="run")
    assert result.data["content"].endswith("See this.\n\nThe end.")


async def test_headings_are_read_once_however_many_passages_lie_under_them(monkeypatch):
    long = "".join(f"{'#' * n} {'潮汐' * 500}\n\n" for n in range(1, 6))
    markdown = long + "###### a\n\nb\n\n" * 2000
    outline = extract_any(markdown, content_type="text/markdown").outline
    page = WebPage(url="https://a.org/", status_code=200, markdown=markdown, outline=outline)
    read_chars = []
    monkeypatch.setattr(relevance, "folded", lambda text: read_chars.append(len(text)) or text)
    assert matches_in(page, "", "潮汐", 4000, False).pieces
    assert sum(read_chars) < 2 * len(markdown)
