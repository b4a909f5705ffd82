"""A .gitignore leaves out what git would. Each row's files are those that git lists."""

import pytest

from webseam.site._files.opening import path_of
from webseam.site._files.walk import walk
from webseam.site._patterns import Patterns

FILES = ["#n", "a/b/x.md", "a/k.yml", "a/x.md", "b", "x.md"]
LEFT = {
    "*\n!*/\n!*.md":          ["a/b/x.md", "a/x.md", "x.md"],
    "a/*\n!/a/":              ["#n", "b", "x.md"],
    "a/**\n!k.yml":           ["#n", "a/k.yml", "b", "x.md"],
    "a/\n!a/x.md":            ["#n", "b", "x.md"],
    "b/\n/x.md  \n#n":        ["#n", "a/k.yml", "a/x.md", "b"],
    "a/**/x.md\n\\#n\n**/b":  ["a/k.yml", "x.md"],
    "[^x]*\n!a\n!\n[":        ["a/x.md", "x.md"],
}  # fmt: skip


@pytest.mark.parametrize(("rules", "left"), LEFT.items())
def test_the_files_that_are_left_are_those_of_git(rules, left, tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    for name in FILES:
        (tmp_path / name).touch()
    (tmp_path / ".gitignore").write_text(rules)
    files = (path_of(each.url) for each in walk(tmp_path, Patterns(), ()) if not each.left_out)
    assert [file.relative_to(tmp_path).as_posix() for file in files] == left
