"""Each page gets a file of its own, inside the folder."""

import re

import pytest

from webseam.read import WebPage
from webseam.site import save_page

PATHS = [
    "/", "/index.html", "/index", "/a", "/A", "/a/", "/a.html", "/a.md", "/a.md/b", "/a.md.md/b",
    "/a?x=1", "/a?x=2", "//a", "/..%2F..%2Fup", "/%2e%2e%5cup", "/.git/config", "/C:/a", "/con",
    "/%00", "/潮汐", "/" + "é" * 300, "/" + "é" * 301, "/d" * 500, "/mine", "/link/a", "/file/a",
]  # fmt: skip


def page(path, **fields):
    return WebPage(url=f"https://e.org{path}", status_code=200, markdown=path, **fields)


def test_no_url_names_a_file_outside_the_folder_or_that_of_another(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "link").symlink_to(tmp_path)
    for name in ("mine.md", "file"):
        (folder / name).write_text("Mine")
    files = [save_page(page(path), folder) for path in PATHS]
    assert [file.read_text("utf-8").splitlines()[-1] for file in files] == PATHS
    assert (list(tmp_path.iterdir()), (folder / "mine.md").read_text()) == ([folder], "Mine")
    assert [save_page(page(path), folder) for path in reversed(PATHS)] == files[::-1]


def test_a_file_has_its_pages_path_and_front_matter(tmp_path):
    file = save_page(page("/docs/Tides.html", title='Tides: "high"\n---', language="en"), tmp_path)
    assert file == tmp_path / "docs/tides.md"
    assert re.sub('digest: "[0-9a-f]{16}"', "digest", file.read_text()) == (
        '---\nurl: "https://e.org/docs/Tides.html"\ntitle: "Tides: \\"high\\"\\n---"\n'
        'language: "en"\ndigest\n---\n\n/docs/Tides.html\n'
    )


EDITS = {
    "other quotes":         ('digest: "(.*)"', r"digest: '\1'",      False),
    "a note":               (r"\Z",            "Mine",               True),
    "a note by the digest": ('(digest: ".*")', r"\1 # Checked",      True),
    "a second digest":      ('(digest: ".*")', r"digest: Tides\n\1", True),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "is_edit"), EDITS.values(), ids=list(EDITS))
def test_a_page_that_is_saved_again_loses_no_edit(old, new, is_edit, tmp_path):
    file = save_page(page("/a"), tmp_path)
    file.write_text(edited := re.sub(old, new, file.read_text()))
    assert save_page(page("/a"), tmp_path) == file
    assert [copy.read_text() for copy in tmp_path.glob("*~")] == [edited] * is_edit
