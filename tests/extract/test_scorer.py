"""The scorer's arithmetic is right, and its weights fit its code."""

import numpy as np
import pytest

from packages.extract.training.weights import save
from tests.extract.real_size import PAGES, fill
from tests.extract.sample_site import URL
from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._metadata.titles import find_headline
from webseam.extract._scoring import weights
from webseam.extract._scoring.arrays import near
from webseam.extract._scoring.boxes import candidates
from webseam.extract._scoring.context import describe_context, describe_place
from webseam.extract._scoring.features import describe
from webseam.extract._scoring.forest import Forest
from webseam.extract._scoring.names import MARKER, Names, number
from webseam.extract._scoring.survey import take_survey
from webseam.extract._scoring.texts import Link


def survey_of(html, url=URL):
    tree = parse(html)
    metadata = read_metadata(tree, url)
    layout = walk(tree)
    return take_survey(layout, find_headline(layout, metadata), metadata)


# Five blocks, of lengths 5, 10, 20, 5 and 10, with the chances below.
SMALL = (
    "<title>Mill</title><main><article><h1>Mill</h1><div class='text'><p>Yes, a £1</p>"
    "<p>One. Two, or three.</p></div></article></main>"
    "<ul><li><a href='/'>Mill</a></li><li><a href='//b.example'>a|b</a> other</li></ul>"
)
CHANCES = np.array([0.4, 1, 0.8, 0.2, 0])
FEATURES = {
    "length": [5, 10, 20, 5, 10],
    "linked": [0, 0, 0, 1, 1 / 3],
    "commas": [0, 1, 1, 0, 0],
    "colons": [0] * 5,
    "links from headline": [0, 0, 0, 0, 1],
    "look length": [5, 15, 15, 7.5, 7.5],
    "stops": [0, 0, 2, 0, 0],
    "separators": [0, 0, 0, 0, 1],
    "depth": [3, 4, 4, 2, 2],
    "position": [0, 0.1, 0.3, 0.7, 0.8],
    "since copy": [0, 0, 0, 3, 0],
    "copies": [2, 1, 1, 2, 1],
    "since heading": [0, 1, 2, 3, 4],
    "text from headline": [-5, 0, 10, 30, 35],
    "share with headline": [0.1, 0.7, 0.7, 1, 1],
    "boxes from headline": [0, 1, 1, 3, 3],
    "in headline's article": [1, 1, 1, 0, 0],
    "in main": [1, 1, 1, 0, 0],
    "flow size": [3, 2, 2, 2, 2],
    "flow mean length": [35 / 3, 15, 15, 7.5, 7.5],
    "second box share": [1, 0.7, 0.7, 1, 1],
    "path share": [0.1, 0.6, 0.6, 0.3, 0.3],
    "look size": [1, 2, 2, 2, 2],
    "chance of copies": [0.2, 0, 0, 0.4, 0],
    "waste since headline": [0, 3, 3, 7, 11],
    "deepest fall": [0, 0, 0, 3, 13],
    "best fit": 52 / 59,
    "blocks from main flow": [-1, 0, 0, 1, 2],
    "boxes up from main flow": [1, 0, 0, 3, 3],
    "boxes down from main flow": [1, 1, 1, 2, 2],
    "look density": [0.4, 26 / 30, 26 / 30, 1 / 15, 1 / 15],
    "third box images": [0, 0, 0, 0, 0],
    "third box prices": [0.2] * 5,
    "fourth box mass": [1] * 5,
    "main flow's mass": 26 / 29,
    "path mass": [2 / 29, 26 / 29, 26 / 29, 1 / 29, 1 / 29],
}


@pytest.mark.parametrize(("name", "values"), FEATURES.items(), ids=list(FEATURES))
def test_a_feature_is_what_its_name_says(name, values):
    survey = survey_of(SMALL)
    features = describe(survey) | describe_context(survey, CHANCES)
    assert features[name] == pytest.approx(values, abs=1e-5)


LATE_HEADLINE = {
    "blocks from headline": [-2, -1, 0, 1],
    "since heading": [0, 1, 0, 1],
    "mass since headline": [-5, -2.5, 0, 2.5],
    "waste since headline": [5, 2.5, 0, 2.5],
}


@pytest.mark.parametrize(("name", "values"), LATE_HEADLINE.items(), ids=list(LATE_HEADLINE))
def test_distances_run_both_ways_from_the_headline(name, values):
    survey = survey_of("<title>Mill</title><p>Home</p><p>News</p><h1>Mill</h1><p>Text</p>")
    features = describe(survey) | describe_context(survey, np.full(4, 0.5))
    assert features[name] == pytest.approx(values)


def test_text_echoes_the_title_in_any_script():
    for title, own, other in (
        ("Harbour closes", "The harbour is shut.", "Fares rise."),
        ("大潮将至", "本周有大潮。", "地铁年底通车。"),
    ):
        survey = survey_of(f"<title>{title}</title><h1>{title}</h1><p>{other}</p><p>{own}</p>")
        assert (survey.echoes > 0).tolist() == [False, False, True]


def test_the_block_that_the_description_quotes_is_found():
    head = '<meta name="description" content="The wheel turns whenever the sluice is…">'
    html = "<h1>Mill</h1><p>Home</p><p>The wheel turns whenever the sluice is open.</p>"
    assert survey_of(head + html).described == 2
    assert survey_of(html).described is None


def test_a_block_is_within_the_content_by_the_boxes_that_fit_best():
    survey = survey_of(SMALL)
    boxes = candidates(survey, survey.length * CHANCES)
    is_text = np.array([survey.tree.boxes[box].classes == "text" for box in boxes])
    place = describe_place(survey, CHANCES, boxes, 0.9 * is_text)
    assert place["within"] == pytest.approx([0, 1, 1, 0, 0], abs=1e-3)
    assert place["blocks from content's box"].tolist() == [-1, 0, 0, 1, 2]
    assert place["content after"] == pytest.approx([26, 16, 0, 0, 0], abs=1e-3)


def test_only_boxes_of_several_blocks_are_records():
    cards = "<div><p>Rye</p><p>£3</p></div>" * 3
    features = describe(survey_of(f"{cards}<p>a</p><p>b</p><p>c</p>"))
    assert features["fellow records"].tolist() == [3] * 6 + [0] * 3


def test_a_bag_of_words_is_scored_by_its_sum_over_the_root_of_its_size():
    bags = Names.split(["post", "post body text"]).look_up(number([b"body", b"post"]))
    weights_by_row = np.array([[0.0, 0, 4, 2]])  # Unknown words, the marker, body, post.
    assert bags.score(weights_by_row)[0] == pytest.approx([2 / 2**0.5, 6 / 4**0.5])


def test_near_reaches_both_ways():
    assert near(np.arange(5) == 2, 1).tolist() == [False, True, True, True, False]


LINKS = {
    "#notes": Link.SAME_PAGE,
    "javascript:open()": Link.SAME_PAGE,
    "../api.html": Link.NEIGHBOUR,
    "view.php?t=1": Link.SAME_SITE,
    "/about": Link.SAME_SITE,
    "https://www.site.example/about": Link.SAME_SITE,
    "https://other.example/": Link.ELSEWHERE,
    "mailto:a@site.example": Link.ELSEWHERE,
}


def test_links_are_told_by_where_they_lead():
    html = "".join(f'<p><a href="{address}">there</a></p>' for address in LINKS)
    assert survey_of(html).link.tolist() == list(LINKS.values())


def test_without_an_address_the_site_is_the_host_linked_most():
    html = "".join(f'<p><a href="//{host}.example">there</a></p>' for host in "abb")
    assert survey_of(html, None).link.tolist() == [Link.ELSEWHERE, Link.SAME_SITE, Link.SAME_SITE]


def test_names_are_split_into_words():
    names = Names.split(["<div post-body", "shareBar2", "<div post-body"])
    assert names.words == [MARKER, b"<div", b"post", b"body", MARKER, b"share", b"bar"]
    assert names.bag_of.tolist() == [0, 1, 0]


def test_a_block_ends_in_the_leaf_that_the_splits_lead_to():
    # One tree: is the first feature above 1, and if so, is the second above 5?
    forest = Forest(
        thresholds=np.array([[1], [5]], np.float32),
        masks=np.array([[[0b111], [0b110]], [[0b111], [0b101]]], np.uint16),
        leaves=np.array([[10, 20, 30, *[0] * 13]], np.float32),
    )
    columns = np.array([[1, 2, 2, 0] * 200, [9, 5, 6, 0] * 200], np.float32)
    assert forest.predict(columns).tolist() == [10, 20, 30, 10] * 200


KINDS = {
    "article": "news",
    "documentation": "manual",
    "forum": "thread",
    "product": "product",
    "collection": "collection",
    "service": "service",
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_of_page_is_guessed(kind):
    guesses = weights.packaged_scorer().score(survey_of(fill(PAGES[KINDS[kind]], "German"))).kinds
    assert max(guesses, key=guesses.get) == kind


def test_the_trees_improve_on_the_linear_model(monkeypatch):
    surveys = [survey_of(fill(template, "German")) for template in PAGES.values()]

    def error():
        scorer, wrong = weights.packaged_scorer(), 0
        for survey in surveys:
            for block, chance in zip(survey.blocks, scorer.score(survey).chance, strict=True):
                due = {"body": 1, "lost": 0}.get(block.text[:4], chance)
                wrong += len(block.text) * abs(due - chance)
        return wrong

    with_trees = error()
    monkeypatch.setattr("webseam.extract._scoring.scorer.SURELY_NOT", 1)
    assert with_trees < 0.9 * error()


@pytest.mark.parametrize("html", [SMALL, "<p>No headline"])
def test_the_weights_were_trained_for_the_features_that_the_code_computes(html, tmp_path):
    save(weights.packaged_scorer(), survey_of(html), tmp_path / "weights.npz")
    with np.load(weights.WEIGHTS) as packaged, np.load(tmp_path / "weights.npz") as saved:
        assert saved["features"].tolist() == packaged["features"].tolist(), "Run `make train`."
        assert [name for name in packaged if not np.array_equal(packaged[name], saved[name])] == []
