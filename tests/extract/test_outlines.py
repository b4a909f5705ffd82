"""Markdown that is already written gets its outline and anchors as GitHub would give them."""

import pytest

from tests.extract.sample_site import table
from webseam.extract._markdown.outline import index_markdown

OUTLINES = {
    "hashes": ("# A\n\n### B ##\n#no", [(1, "A"), (3, "B")]),
    "underlines": ("A\n===\n\nB\n---\n\n---\n\n- c\n---", [(1, "A"), (2, "B")]),
    "windows line ends": ("# A\r\n```\r\n# no\r\n```\r\n## B\r\n", [(1, "A"), (2, "B")]),
    "fences": ("````\n```\n# no\n````\n~~~sh\n# no\n~~~\n# A", [(1, "A")]),
    "fence in a list": ("- ```\n  # no\n  ```\n# A", [(1, "A")]),
    "fence never closed": ("# A\n```\n# no", [(1, "A")]),
    "code span is no fence": ("```a```\n# A", [(1, "A")]),
    "front matter": ("---\ntitle: x\n# no\n---\n# A", [(1, "A")]),
    "comment": ("<!--\n# no\n-->\n# A", [(1, "A")]),
    "markup": (r"# [`__a__`](/x) **b** c_d \[e\] &amp;", [(1, "__a__ b c_d [e] &")]),
}


@pytest.mark.parametrize(("markdown", "headings"), **table(OUTLINES))
def test_outline_has_the_headings_outside_code(markdown, headings):
    outline, _ = index_markdown(markdown)
    assert [(heading.level, heading.title) for heading in outline] == headings


def test_anchors_give_sections_with_their_subsections():
    markdown = "## Set up!\n\na\n\n### Use {#usage}\n\nb\n\n## Set up\n\nc"
    _, anchors = index_markdown(markdown)
    assert {anchor.name: markdown[anchor.start : anchor.end] for anchor in anchors} == {
        "set-up": "## Set up!\n\na\n\n### Use {#usage}\n\nb",
        "use": "### Use {#usage}\n\nb",
        "usage": "### Use {#usage}\n\nb",
        "set-up-1": "## Set up\n\nc",
    }
