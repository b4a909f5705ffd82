"""Pages of real size keep their content and lose their clutter, whatever their language."""

import pytest

from tests.extract.real_size import MARK, PAGES, SENTENCES, fill, ill_fated
from tests.extract.sample_site import URL, table
from webseam.extract import extract
from webseam.extract._scoring.survey import SMALL_PAGE_BLOCKS


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("template", **table(PAGES))
def test_each_line_meets_its_fate(template, language):
    html = fill(template, language)
    assert len(MARK.findall(html)) > SMALL_PAGE_BLOCKS
    assert ill_fated(MARK, html, extract(html, url=URL)) == []
