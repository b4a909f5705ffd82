"""The providers page's table of who can do what is true of the code."""

import re

import pytest

from tests.support.command import ROOT
from tests.support.surface import installed_offers
from webseam.web._providers.catalogue import IDS
from webseam.web._providers.plugins import key_variables

PAGE = (ROOT / "docs/providers.md").read_text("utf-8")
LINES = PAGE.partition("## Who can do what")[2].partition("\n## ")[0].splitlines()
HEAD, _, *CELLS = [re.split(r" *\| *", line)[1:-1] for line in LINES if line.startswith("|")]
ROWS = {cells[0].strip("`"): dict(zip(HEAD, cells, strict=True)) for cells in CELLS}
# A route, such as GitHub's, is no provider, and has its own page.
CLASSES = {(each.kind, each.cls.id): each.cls for each in installed_offers() if each.kind in IDS}
FILTERS = {
    "After": "published_after",
    "Before": "published_before",
    "Language": "language",
    "Country": "country",
}


def test_every_provider_has_a_row():
    assert ROWS.keys() == {name for _, name in CLASSES} == {*IDS["search"], *IDS["fetch"]}


@pytest.mark.parametrize("name", ROWS)
def test_a_row_is_what_its_provider_declares(name):
    row, searcher, fetcher = ROWS[name], CLASSES.get(("search", name)), CLASSES.get(("fetch", name))
    for column, provider in (("Searches", searcher), ("Reads", fetcher)):
        use = "when named" if getattr(provider, "named_only", False) else "yes"
        assert row[column] == (use if provider else "")
    passed_on = {name for column, name in FILTERS.items() if row[column]}
    assert passed_on == set(getattr(searcher, "search_filters", ()))
    keys = re.findall(r"`(\w+_API_KEY)`", row["Set up with"])
    assert keys == list(key_variables(searcher or fetcher))[:1]
    is_bundled = name in ("local", "tavily", "tavily-keyless")
    assert row["Extra"] == ("included" if is_bundled else f"`{name}`")
