"""API entries of real manuals that come whole by `#fragment` and by `find`: `make bench-manuals`.

The entries are taken from each manual's own markup. One comes whole if a single `web_fetch` gives
every paragraph and code sample of it.
"""

import asyncio
import random
import re
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import attrs
from selectolax.lexbor import LexborHTMLParser

from tests.benchmarks.extraction.manuals import MANUALS, pages
from tests.benchmarks.extraction.plain import plain
from tests.support.services import service
from webseam.tools import WebTools
from webseam.web.testing import FakeFetch

ENTRIES_PER_MANUAL = 100
URL = "https://manual.example/page.html"


@attrs.frozen
class Entry:
    fragment: str
    name: str
    paragraphs: list[str]


def terms(tree):
    """Sphinx: a term whose id is its full name."""
    for term in tree.css("dt.sig[id], dl.function > dt[id], dl.method > dt[id]"):
        yield term.id, term.id.removeprefix("c."), [_next(term, "dd")]


def options(tree):
    """DocBook: a term that begins with its name."""
    for term in tree.css("dt[id]"):
        if name := term.css_first("code.varname, code.option, code.literal"):
            yield term.id, name.text(), [_next(term, "dd")]


def headings(tree):
    """Node's: a heading that is a signature, with what follows it."""
    for heading in tree.css("section > h4, section > h5"):
        code, mark = heading.css_first("code"), heading.css_first("a.mark")
        if code and mark and "(" in code.text():
            body, node = [], heading.next
            while node and not re.fullmatch(r"h\d", node.tag):
                body.append(node)
                node = node.next
            yield mark.id, re.split(r"[(\[]", code.text())[0], body


def members(tree):
    """Javadoc: a section with a heading."""
    for section in tree.css("section.detail[id]"):
        if heading := section.css_first("h3"):
            yield section.id, heading.text(), [section]


def methods(tree):
    """rustdoc: a signature that sums up its description."""
    for section in tree.css("details > summary > section.method[id^='method.']:not(.trait-impl)"):
        yield section.id, section.id.split(".")[1].split("-")[0], [section.parent.parent]


def functions(tree):
    """GTK-Doc: an anchor and a heading in a wrapper."""
    for wrapper in tree.css("div.refsect2"):
        anchor, heading = wrapper.css_first("a[name]"), wrapper.css_first("h3")
        if anchor and heading and "()" in heading.text():
            yield anchor.attributes["name"], heading.text().split()[0], [wrapper]


FINDERS = {
    "python3.11-doc": terms,
    "python-django-doc": terms,
    "postgresql-doc-15": options,
    "nodejs-doc": headings,
    "libcommons-lang3-java-doc": members,
    "rust-doc": methods,
    "libglib2.0-doc": functions,
}


def _next(node, tag):
    while node and node.tag != tag:
        node = node.next
    return node


def entries(html, finder):
    """Those whose name no other entry on the page shares."""
    found = list(finder(LexborHTMLParser(html)))
    names = Counter(name for _, name, _ in found)
    for fragment, name, body in found:
        elements = [node for node in body if node and node.is_element_node]
        paragraphs = [each.text() for node in elements for each in node.css("p, pre, div.block")]
        if names[name] == 1 and paragraphs:
            yield Entry(fragment, name, paragraphs)


def is_whole(entry, result):
    shown = _letters(plain(result.data.get("content", "")))
    return all(_letters(paragraph) in shown for paragraph in entry.paragraphs)


def _letters(text):
    return re.sub(r"[\W_]+", "", text)


async def measure(manual, folder):
    """Yield each sampled entry with its results by fragment and by `find`."""
    finder = FINDERS[manual.package]
    served = {f"{URL}?{n}": html for n, (_, html) in enumerate(pages(manual, folder, count=150))}
    everything = [(url, entry) for url, html in served.items() for entry in entries(html, finder)]
    sample = random.Random(1).sample(everything, min(ENTRIES_PER_MANUAL, len(everything)))
    async with WebTools(service(FakeFetch(pages=served))) as tools:
        for url, entry in sample:
            by_fragment = await tools.call("web_fetch", {"url": f"{url}#{quote(entry.fragment)}"})
            by_name = await tools.call("web_fetch", {"url": url, "find": entry.name})
            yield entry, by_fragment, by_name


def manuals():
    first_of_package = {manual.package: manual for manual in reversed(MANUALS)}
    return [first_of_package[package] for package in FINDERS]


async def main(folder):
    print("| Manual | Generator | Entries | By fragment | By `find` |")
    print("| --- | --- | ---: | ---: | ---: |")
    total = []
    for manual in manuals():
        outcomes = [
            (is_whole(entry, by_fragment), is_whole(entry, by_name))
            async for entry, by_fragment, by_name in measure(manual, Path(folder))
        ]
        _print_row(manual.package, manual.generator, outcomes)
        total += outcomes
    _print_row("**All**", "", total)


def _print_row(name, generator, outcomes):
    by_fragment, by_name = (sum(column) / len(outcomes) for column in zip(*outcomes, strict=True))
    print(f"| {name} | {generator} | {len(outcomes)} | {by_fragment:.0%} | {by_name:.0%} |")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
