"""Measure what real manuals lose: `make bench-manuals`.

Each manual marks its own main element. A page fails if the Markdown lacks any paragraph, heading,
code sample, term, item or cell from inside it. The manuals are Debian's packages, which are
fetched with `apt-get download` into the folder given, unless they are there already.
"""

# ruff: noqa: E501 - a manual is one row

import re
import sys
from pathlib import Path
from statistics import mean

import attrs
from selectolax.lexbor import LexborHTMLParser

from tests.benchmarks.debian import unpacked
from tests.benchmarks.extraction.plain import plain
from tests.benchmarks.extraction.scores import score
from webseam.extract import extract

PAGES_PER_MANUAL = 40
MAX_PAGE_BYTES = 400_000

CONTENT = "p, h1, h2, h3, h4, h5, h6, pre, dt, dd, li, td, th, div.para, div.line"
# What a main element holds besides content.
CONTROLS = "script, style, nav, button, [role=navigation], [hidden], a.headerlink"


@attrs.frozen
class Manual:
    """`main` selects its main element, and `menus` the navigation that it puts in there."""

    generator: str
    package: str
    pattern: str
    main: str
    menus: str = "nav"


DOCBOOK_MENUS = ".navheader, .navfooter, .toc"
MANUALS = [
    Manual("Sphinx", "python3.11-doc", "html/[cfhlrtuw]*/*.html", "[role=main]"),
    Manual("Sphinx", "python-django-doc", "html/[hirt]*/**/*.html", "#yui-main"),
    Manual("DocBook", "postgresql-doc-15", "html/*.html", "body", DOCBOOK_MENUS),
    Manual("DocBook, Japanese", "debian-reference-ja", "*.ja.html", "body", DOCBOOK_MENUS),
    Manual("Apache's, French", "apache2-doc", "fr/*/*.html", "#page-content", "#quickview, .toplang"),
    Manual("AsciiDoc", "git-doc", "git-doc/*.html", "#content"),
    Manual("Javadoc", "libcommons-lang3-java-doc", "api/org/**/[A-Z]*.html", "main"),
    Manual("Doxygen", "libeigen3-doc", "html/[cgT]*[a-z].html", ".contents", ".toc"),
    Manual("MkDocs", "mkdocs-doc", "html/*/*.html", "[role=main]"),
    Manual("Node's", "nodejs-doc", "api/*.html", "#apicontent", "a.mark"),
    Manual("SQLite's", "sqlite3-doc", "sqlite3/*.html", "body", ".nosearch, .rightsidebar, [style*=none]"),
    Manual("Texinfo", "zsh-doc", "zsh-common/html/[A-Z]*.html", "body > div", ".header"),
    Manual("rustdoc", "rust-doc", "html/std/*/[fst]*.html", "#main-content", ".anchor, .src, .srclink, .out-of-band, .tooltip"),
    Manual("mdBook", "rust-doc", "html/book/ch*.html", "main"),
    Manual("Erlang's", "erlang-doc", "lib/[ks]*/doc/html/*.html", "#content", ".footer"),
    Manual("Haddock", "ghc-doc", "libraries/base*/[A-Z]*.html", "#content", "#synopsis, #table-of-contents, a.link, a.selflink"),
    Manual("GTK-Doc", "libglib2.0-doc", "html/gio/*.html", "body", ".navigation, .footer, .toc"),
    Manual("DocBook, German", "gimp-help-de", "de/*.html", "body", DOCBOOK_MENUS),
    Manual("Texinfo, German", "lilypond-doc-html-de", "notation/*.html", "#main", ".nav_table, #footer"),
    Manual("Publican, Russian", "debian-handbook", "ru-RU/*.html", "body", "#banner, #title, .docnav, .toc"),
    Manual("MkDocs", "python-markdown-doc", "docs/*/*.html", "[role=main]"),
    Manual("Doxygen", "libjsoncpp-doc", "class*[a-z].html", ".contents"),
    Manual("Sphinx", "cmake-doc", "html/[cgm]*/*.html", "[role=main]"),
    Manual("Sphinx, German", "developers-reference-de", "de/*.html", "[role=main]"),
    Manual("Postfix's", "postfix-doc", "html/*.html", "body"),
    Manual("DocBook, Russian", "maint-guide-ru", "html/*.html", "body", DOCBOOK_MENUS),
    Manual("Texinfo", "octave-doc", "octave.html/[A-W]*.html", "div.section, div.subsection", ".header"),
    Manual("BoostBook", "libasio-doc", "asio/*/*.html", "div.section"),
    Manual("Scribble", "racket-doc", "racket/[gr]*/*.html", "div.main", ".navsettop, .navsetbottom, .versionbox"),
]  # fmt: skip


@attrs.frozen
class Outcome:
    lost: list[str]
    precision: float


def main(folder):
    print("| Manual | Generator | Pages | Losing a block | Output from the main element |")
    print("| --- | --- | ---: | ---: | ---: |")
    everything = []
    for manual in MANUALS:
        outcomes = [measure(html, manual) for _, html in pages(manual, Path(folder))]
        _print_row(manual.package, manual.generator, outcomes)
        everything += outcomes
    _print_row("**All**", "", everything)


def _print_row(name, generator, outcomes):
    losing = mean(bool(outcome.lost) for outcome in outcomes)
    precision = mean(outcome.precision for outcome in outcomes)
    print(
        f"| {name} | {generator} | {len(outcomes)} | {losing:.1%} | {precision:.1%} |", flush=True
    )


def pages(manual, folder, count=PAGES_PER_MANUAL):
    """Pages that have the main element, spread evenly through the manual, with their paths."""
    paths = sorted(unpacked(manual.package, folder).rglob(manual.pattern))
    paths = [path for path in paths if path.is_file() and path.stat().st_size < MAX_PAGE_BYTES]
    found = [path for path in paths if LexborHTMLParser(path.read_bytes()).css_first(manual.main)]
    picks = sorted({len(found) * number // count for number in range(count)})
    return [(found[pick], found[pick].read_text("utf-8", "replace")) for pick in picks]


def measure(html, manual):
    document = extract(html, url="https://manual.example/page.html")
    text = plain(document.markdown)
    element = LexborHTMLParser(html).css_first(manual.main)
    for node in element.css(f"{CONTROLS}, {manual.menus}"):
        node.decompose(recursive=False)
    innermost = [node for node in element.css(CONTENT) if len(node.css(CONTENT)) == 1]
    title = _letters(document.title or "")
    blocks = [node.text() for node in innermost if _letters(node.text()) not in title]
    precision = score(" ".join(_letters(text)), " ".join(_letters(element.text()))).precision
    return Outcome(_missing(blocks, text), precision)


def _missing(blocks, text):
    """The blocks that `text` does not hold in their order."""
    letters, position, missing = _letters(text), 0, []
    for block in blocks:
        found = letters.find(_letters(block), position)
        if found < 0:
            missing.append(block)
        else:
            position = found + len(_letters(block))
    return missing


def _letters(text):
    """Spacing, punctuation and the numbers of items and lines are the renderer's to change."""
    return re.sub(r"[\W\d_]+", "", text)


if __name__ == "__main__":
    main(sys.argv[1])
