"""Pages of real size keep their content and lose their clutter, whatever their language."""

import pytest

from tests.extract.real_size import MARK, PAGES, SENTENCES, fill
from tests.extract.sample_site import URL, table
from webseam.extract import extract
from webseam.extract._scoring.survey import SMALL_PAGE_BLOCKS

# Whether each sort of line is in the text and in the Markdown. None allows either.
FATES = {
    "body": (True, True),
    "shown": (None, True),
    "beside": (False, True),
    "lost": (False, False),
}


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("template", **table(PAGES))
def test_each_line_meets_its_fate(template, language):
    html = fill(template, language)
    document = extract(html, url=URL)
    marks = list(MARK.finditer(html))
    assert len(marks) > SMALL_PAGE_BLOCKS
    wrong = [
        html[mark.start() - 40 : mark.end()]
        for mark in marks
        for is_due, output in zip(FATES[mark[1]], (document.text, document.markdown), strict=True)
        if is_due is not None and (mark[0] in output) != is_due
    ]
    assert wrong == []
