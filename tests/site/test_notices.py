"""A notice is told from an edit, whatever kind of text the site has."""

import uuid

import pytest

from tests.site.troubles import IN_CHINESE, LONG, catalogue, chinese, name_of, prose
from webseam.site._keeping.notices import Text, examine, template_of

pytestmark = pytest.mark.usefixtures("many_runs")

FOOTER = prose("footer", 150)


def with_a_line_added(seed):
    path, edition = seed.split()
    return prose(path) + " We checked all of this today." * (edition == "2")


def shortened(seed):
    return prose(seed, 200 if seed.endswith("1") else 30)


def halved(seed):
    return prose(seed.split()[0], 200 if seed.endswith("1") else 100)


def by_name(seed):
    path, edition = seed.split()
    old, new = "All about the {} is on this page.", "We wrote of the {} anew, and much better."
    return (old if edition == "1" else new).format(name_of(path))


def by_mark(seed):
    path, edition = seed.split()
    old, new = "The first text has the mark oak{}.", "A second edition, known by iron{}."
    return (old if edition == "1" else new).format(path[-1])


WRITERS = [prose, chinese, catalogue, with_a_line_added, shortened, halved, by_name, by_mark]
NOTICES = {
    "short":         ("Mill", "Back soon"),
    "an id":         ("Mill", "Back soon. Request id {id}"),
    "long":          ("Mill", LONG + " {path} {id}"),
    "an echo":       ("No {path} here", "Sorry, {path} was not found"),
    "an echo of the name": ("Mill", "Sorry, we have no {name} in our shop just now."),
    "Chinese":       ("维护中", IN_CHINESE),
    "its own title": ("{name}", "Only members may read this page. Reference {id}"),
}  # fmt: skip


async def findings(size, write, now, footer=""):
    def text(title, words):
        return Text(title, f"# {title}\n\n{words}\n\n{footer}")

    paths = {f"https://e.org/parts/{number}": f"/parts/{number}" for number in range(size)}
    old = {url: text(name_of(path), write(f"{path} 1")) for url, path in paths.items()}
    return await examine(old, lambda url: (old[url], text(*now(paths[url]))), template_of(old))


@pytest.mark.parametrize("size", [1, 2, 5, 10])
@pytest.mark.parametrize("write", WRITERS)
async def test_an_edit_of_every_page_is_no_notice(write, size):
    for footer in ("", FOOTER):
        found = await findings(
            size, write, lambda path: (name_of(path), write(f"{path} 2")), footer
        )
        assert found.notices | found.emptied == set()


@pytest.mark.parametrize(("title", "words"), NOTICES.values(), ids=list(NOTICES))
@pytest.mark.parametrize("write", [prose, chinese, catalogue, by_name])
async def test_each_copy_of_a_notice_is_found(write, title, words):
    def notice(path):
        facts = {"path": path, "name": name_of(path), "id": uuid.uuid5(uuid.NAMESPACE_URL, path)}
        return title.format(**facts), words.format(**facts)

    for size in (2, 5, 10):
        for footer in ("", FOOTER):
            assert len((await findings(size, write, notice, footer)).notices) == size
