"""What a search of the index finds by words, what it shows, and what it says."""

import asyncio

import pytest

from tests.site.indexes import ask, fill, paths
from webseam.site import SiteIndex
from webseam.site._ranking import corpus

MILL = {
    "": "<h1>Millwright documentation</h1><p>Millwright runs a water mill.</p>",
    "wheel": "<h1>The wheel</h1><p>Millwright stops the wheel if you lower the sluice.</p>",
    "api": """<h1>Reference</h1><p>These are the calls of Millwright.</p><dl>
        <dt id="grind"><code>stones.grind(msg, *args, **kwargs)</code></dt>
        <dd>Crushes <code>char **p</code> or <code>a\\|b</code> into flour.</dd>
        <dt id="format"><code>strftime(day)</code></dt><dd>Writes out a day.</dd></dl>
        <h2 id="hoist">Hoist</h2><h3 id="rope">Rope</h3><p>It lifts each sack to the loft.</p>
        <h2 id="script">Script</h2><pre># never oil it\nif dry:\n    soak(gears)</pre>""",
    "year": "<h1>The year</h1><p>"
    + "Grain comes in from the farms all through the autumn. " * 20
    + "In winter the pond may freeze. "
    + "Flour goes out to the bakers of the town. " * 20,
}
BAKERY = {
    "": "<h1>Bakehouse guide</h1><p>Bakehouse plans a night at the ovens.</p>",
    "wheel": "<h1>Stop the wheel</h1><p>To stop the wheel of the Bakehouse mixer, stop it.</p>",
    "rye": "<h1>Rye</h1><p>Its secret is sourdough, which takes a week to ripen.</p>",
}


@pytest.fixture(scope="module")
def manuals(tmp_path_factory):
    file = tmp_path_factory.mktemp("index") / "sites.db"
    return asyncio.run(fill(file, mill=MILL, bakery=BAKERY))


INFLECTED = {
    "ru": ("Мельники останавливают колесо зимой.", "мельник"),
    "de": ("Die Müller halten die Räder im Winter an.", "Wer hält das Rad?"),
    "tr": ("Değirmenciler kışın çarkları durdurur.", "çark"),
    "ar": ("يوقف الطحانون العجلة في الشتاء.", "عجلة"),
    "en": ("The miller dried the wheels.", "drying"),
}


async def test_each_page_of_one_index_is_stemmed_in_its_own_language(tmp_path):
    pages = {code: f"<html lang={code}><p>{text}</p>" for code, (text, _) in INFLECTED.items()}
    file = await fill(tmp_path / "sites.db", mill=pages)
    for code, (_, query) in INFLECTED.items():
        assert paths(await ask(file, query))[:1] == [f"mill/{code}"]


FIRST = {
    "how do I stop the wheel":              "bakery/wheel",
    "millwright how do I stop the wheel":   "mill/wheel",
    "how do I stop the wheel in Millwri?":  "mill/wheel",
    "millwright":                           "mill/",
    "stones.grind":                         "mill/api#grind",
    "grind()":                              "mill/api#grind",
    "stonse.grind":                         "mill/api#grind",
    "strf":                                 "mill/api#format",
    "when does sourdoguh get ripe":         "bakery/rye",
    "lower the sluice of `weir_7` in 'C:/North Pond/gates.toml'": "mill/wheel",
}  # fmt: skip


@pytest.mark.parametrize(("query", "path"), FIRST.items())
async def test_the_right_page_is_first(query, path, manuals):
    assert paths(await ask(manuals, query))[:1] == [path]


SHOWN = {
    "stones.grind": "stones.grind(msg, *args, **kwargs) Crushes char **p or a\\|b into flour.",
    "soak gears":   "# never oil it\nif dry:\n    soak(gears)",
    "hoist":        "It lifts each sack to the loft.",
    "frozen pond":  "The year: … In winter the pond may freeze. Flour",
}  # fmt: skip


@pytest.mark.parametrize(("query", "text"), SHOWN.items())
async def test_a_snippet_shows_why_it_matched_with_code_as_written(query, text, manuals):
    snippet = (await ask(manuals, query)).sources[0].snippet
    assert text in snippet
    assert len(snippet) < 450


async def test_the_first_page_also_shows_the_sections_that_match_nearly_as_well(tmp_path):
    page = """<h1>Care</h1><h2 id="wheel">Wheel</h2><p>Grease its bearing each week.</p>
        <h2 id="hoist">Hoist</h2><p>Grease its bearing each month.</p>
        <h2 id="roof">Roof</h2><p>Grease would ruin the thatch.</p>"""
    file = await fill(tmp_path / "sites.db", mill={"a": page, "b": page})
    first, second = (await ask(file, "when should I grease a bearing")).sources
    assert first.snippet.splitlines() == [
        "Wheel: Grease its bearing each week.",
        "Also at #hoist: Hoist: Grease its bearing each month.",
    ]
    assert "Also" not in second.snippet
    assert "Also" not in (await ask(file, "bearing")).sources[0].snippet


NOTICES = {
    "sluice":            None,
    "sluise":            'No page has "sluise", so "sluice" was sought.',
    "the lost sluice":   'No page has "lost".',
}  # fmt: skip


@pytest.mark.parametrize(("query", "notice"), NOTICES.items())
async def test_a_word_that_no_page_has_is_told_of(query, notice, manuals):
    found = await ask(manuals, query)
    assert (paths(found), found.notice) == (["mill/wheel"], notice)


async def test_a_word_that_pages_hyphenate_is_found_without_its_hyphen(tmp_path):
    pages = {"a": "<p>Clear the tail-race yearly.", "b": "<p>Dogs race, and wag a tail."}
    found = await ask(await fill(tmp_path / "sites.db", mill=pages), "tailrace")
    assert paths(found)[0] == "mill/a"
    assert found.notice == 'No page has "tailrace", so "tail-race" was sought.'


async def test_with_nothing_on_the_subject_it_says_what_is_indexed(manuals):
    found = await ask(manuals, "kubernetes helm chart ingress values for the night")
    assert found.sources == ()
    assert "bakery.example (Bakehouse guide), mill.example (Millwright doc" in found.notice


MENTIONS = {
    "once, in a large index":  (1, 700,   [],         "Nothing in the index fits."),
    "once, in a smaller one":  (1, 2_000, ["mill/a"], 'No page has "helm". No page fits well'),
    "often, in a smaller one": (9, 2_000, ["mill/a"], 'No page has "helm".'),
}  # fmt: skip


@pytest.mark.parametrize(("uses", "large", "pages", "said"), MENTIONS.values(), ids=list(MENTIONS))
async def test_a_passing_mention_is_not_the_subject(
    uses, large, pages, said, tmp_path, monkeypatch
):
    monkeypatch.setattr(corpus, "LARGE", large)
    filler = "<p>The wheel turns the stones. " * 20
    site = {path: f"<p>Part {path}.{filler}" for path in "abcd"}
    site["a"] += "<p>Chart." * uses
    found = await ask(await fill(tmp_path / "sites.db", mill=site), "helm chart")
    assert paths(found) == pages
    assert found.notice.startswith(said)
    assert ("fits well" in found.notice) == ("fits well" in said)


async def test_a_question_of_one_name_with_a_digit_is_answered_in_any_language(tmp_path):
    pages = {"a": "<html lang=de><p>Internet2 verbindet die Hochschulen."}
    file = await fill(tmp_path / "sites.db", netz=pages)
    assert paths(await ask(file, "Was ist Internet2?")) == ["netz/a"]


async def test_a_listing_of_code_comes_after_the_page_that_explains_it(tmp_path):
    code = "def grind_flour(grain):\n    return grind(grain) or flour\n" * 9
    pages = {
        "source": f"<h1>mill.stones</h1><pre>{code}</pre>",
        "guide": "<h1>The stones</h1><p>To grind grain into flour, lower the upper stone.",
    }
    file = await fill(tmp_path / "sites.db", mill=pages)
    assert paths(await ask(file, "how do I grind flour")) == ["mill/guide", "mill/source"]


async def test_long_declarations_with_a_paragraph_on_them_are_no_listing(tmp_path):
    code = "".join(f"#define MILL_FAULT_{n} {n}\n" for n in range(120)) + "#define MILL_JAMMED 200"
    about = "Each call gives one of these codes, and later versions may add more of them. " * 3
    pages = {
        "codes": f"<h1>Result codes</h1><pre>{code}</pre><p>{about}",
        "notes": f"<h1>Notes</h1><p>{'The wheel turns daily. ' * 200}Once it gave MILL_JAMMED.",
    }
    file = await fill(tmp_path / "sites.db", mill=pages)
    assert paths(await ask(file, "MILL_JAMMED"))[0] == "mill/codes"


@pytest.mark.parametrize("query", ["sourdough", "sourdoguh", "bakehouse"])
async def test_a_site_that_was_not_named_leaves_no_trace(query, manuals, tmp_path):
    found = await ask(manuals, query, indexes=("MILL.example",))
    assert found.sources == ()
    alone = await fill(tmp_path / "sites.db", mill=MILL)
    assert found.notice == (await ask(alone, query, indexes=("MILL.example",))).notice
    assert found.notice.endswith(f'No page has "{query}".')


async def test_of_pages_that_match_alike_the_one_that_others_link_to_is_first(tmp_path):
    pages = dict.fromkeys("abc", "<p>Lower the sluice slowly.</p>")
    pages["d"] = '<p>Before you oil the gears of the mill, see <a href="b#top">this</a>.</p>'
    file = await fill(tmp_path / "sites.db", mill=pages)
    assert paths(await ask(file, "sluice"))[0] == "mill/b"


async def test_a_site_that_is_removed_leaves_the_index_as_if_it_had_never_been(tmp_path):
    both = await fill(tmp_path / "both.db", mill=MILL, bakery=BAKERY)
    one = await fill(tmp_path / "one.db", mill=MILL)
    SiteIndex(both).remove("https://bakery.example/")
    for query in (*FIRST, "sourdoguh"):
        assert await ask(both, query) == await ask(one, query)


async def test_past_the_limit_of_postings_the_best_page_is_still_found(tmp_path, monkeypatch):
    monkeypatch.setattr("webseam.site._ranking.by_words.MAX_POSTINGS", 5)
    pages = {str(n): f"<p>Sack {n} holds some flour, and is kept dry.</p>" for n in range(10)}
    file = await fill(tmp_path / "sites.db", mill=pages | {"z": "<h1>Flour</h1><p>Flour.</p>"})
    assert paths(await ask(file, "what is flour"))[0] == "mill/z"
    assert len((await ask(file, "sack")).sources) == 5
