"""Each folder under `pages` is a page with what its Markdown must hold and must not."""

import json
import re
from pathlib import Path

import pytest
from w3lib.encoding import html_to_unicode

from webseam.extract import extract, extract_feed, extract_pdf

ORIGIN = "https://site.example"
CASES = {
    path.parent: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).parent.glob("pages/*/case.json"))
}
CONVERTED = [
    folder for folder, case in CASES.items() if re.search("ml|pdf", case["content_type"] or "")
]


def convert(data, content_type, url):
    if "pdf" in content_type:
        return extract_pdf(data)
    text = html_to_unicode(content_type, data)[1]
    return extract_feed(text, url=url) or extract(text, url=url)


@pytest.mark.parametrize("folder", CONVERTED, ids=lambda folder: folder.name)
def test_page_reads_as_its_case_says(folder):
    case = CASES[folder]
    document = convert((folder / "page").read_bytes(), case["content_type"], ORIGIN + case["path"])
    markdown = document.markdown
    patterns = [pattern.replace("{origin}", re.escape(ORIGIN)) for pattern in case["matches"]]
    wanted = [text.replace("{origin}", ORIGIN) for text in case["contains"]]
    assert [text for text in wanted if text not in markdown] == []
    assert [text for text in case["absent"] if text in markdown] == []
    assert [pattern for pattern in patterns if not re.search(pattern, markdown, re.M)] == []
    assert document.problem is None
