"""How much of a PDF's structure is found, beside the Markdown that liteparse writes itself.

    python -m tests.benchmarks.pdfs FOLDER

The files are the PDFs in some of Debian's packages, which are fetched into FOLDER, and pages of
Python's manual that Chromium prints. Each figure is a mean over them, on their first 40 pages.

- headings: F1 against the file's bookmarks, which are removed first.
- tables: F1 of neighbouring cells, against the HTML that the file was printed from.
- order: the share of PDFium's pairs of successive words that are still successive.
- kept: the share of PDFium's words.
"""

import io
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import liteparse
import pypdfium2
from selectolax.lexbor import LexborHTMLParser

from tests.benchmarks.debian import unpacked
from webseam.extract import extract_pdf

PACKAGES = (
    "r-doc-pdf", "r-cran-lme4", "r-cran-sandwich", "r-cran-survival", "r-cran-zoo", "gnuplot-doc",
    "libtasn1-doc", "debian-reference-en", "debian-reference-zh-cn", "maint-guide",
)  # fmt: skip
PRINTED = (
    "asyncio-api-index", "codecs", "dbm", "http", "locale", "select", "string", "struct", "time",
)  # fmt: skip
PAGES = 40
NUMBER = re.compile(r"^((chapter|appendix) ?)?([\d.]+|[a-z](\.\d+)*[. ])")
CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
ADDRESS = re.compile(r"\]\([^)]*\)")


def files(folder):
    """Yield each PDF, with the HTML that it was printed from or None."""
    for package in PACKAGES:
        found = sorted(unpacked(package, folder).rglob("*.pdf"))
        yield from ((file.read_bytes(), None) for file in found if not file.is_symlink())
    library = unpacked("python3.11-doc", folder) / "usr/share/doc/python3.11/html/library"
    for name in PRINTED:
        page = library / f"{name}.html"
        yield printed(page), page


def printed(page):
    with TemporaryDirectory() as scratch:
        flags = "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"
        places = f"--user-data-dir={scratch}", f"--print-to-pdf={scratch}/page.pdf"
        command = "chromium", *flags, *places, "--no-pdf-header-footer", page.absolute().as_uri()
        subprocess.run(command, check=True, capture_output=True)
        return Path(scratch, "page.pdf").read_bytes()


def ours(data):
    return extract_pdf(data).markdown


def liteparse_alone(data):
    parser = liteparse.LiteParse(
        output_format="markdown",
        image_mode="off",
        ocr_enabled=False,
        keep_headers_footers=True,
        quiet=True,
    )
    return "\n\n".join(page.markdown for page in parser.parse(data).pages)


def words(text):
    return re.findall(r"[^\W_]+", re.sub("[\x02\ufffe]|<br>", "", text).lower())


def title_key(title):
    return "".join(words(NUMBER.sub("", title.lower().replace("*", ""))))


def f1(found, wanted):
    return 2 * (found & wanted).total() / (found.total() + wanted.total())


def neighbours(tables):
    pairs = Counter()
    for table in tables:
        rows = [["".join(words(cell)) for cell in row] for row in table]
        for row in rows:
            pairs.update(("beside", *pair) for pair in pairwise(filter(None, row)))
        for index in range(max(map(len, rows), default=0)):
            column = (row[index] for row in rows if index < len(row))
            pairs.update(("below", *pair) for pair in pairwise(filter(None, column)))
    return pairs


def markdown_tables(markdown):
    for table in re.findall(r"(?:^\|.*\n?)+", markdown, re.MULTILINE):
        yield [re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines()]


def html_tables(file):
    for table in LexborHTMLParser(file.read_text(encoding="utf-8")).css("table"):
        yield [[cell.text() for cell in row.css("td, th")] for row in table.css("tr")]


def prepare(file):
    """The file's first pages without bookmarks, those bookmarks, and the words."""
    pdf, copy, data = pypdfium2.PdfDocument(file), pypdfium2.PdfDocument.new(), io.BytesIO()
    copy.import_pages(pdf, list(range(min(len(pdf), PAGES))))
    copy.save(data)
    entries = [entry for entry in pdf.get_toc() if entry.get_dest()]
    titles = [entry.get_title() for entry in entries if entry.get_dest().get_index() < PAGES]
    text = "\n".join(page.get_textpage().get_text_bounded() for page in copy)
    return data.getvalue(), Counter(map(title_key, titles)), words(text)


def score(markdown, source, titles, wanted):
    markdown = ADDRESS.sub("]", markdown)
    found, prose = words(markdown), CODE.sub("", markdown)
    yield "kept", (Counter(found) & Counter(wanted)).total() / len(wanted)
    yield "order", (Counter(pairwise(found)) & Counter(pairwise(wanted))).total() / len(wanted)
    if titles:
        headings = re.findall(r"^#{1,6} (?!Page \d+$)(.*)", prose, re.MULTILINE)
        yield "headings", f1(Counter(map(title_key, headings)), titles)
    if source and (cells := neighbours(html_tables(source))):
        yield "tables", f1(neighbours(markdown_tables(prose)), cells)


def main(folder):
    readers = {"webseam": ours, "liteparse": liteparse_alone}
    scores = {name: defaultdict(list) for name in readers}
    for file, source in files(Path(folder)):
        data, titles, wanted = prepare(file)
        for name, read in readers.items() if wanted else ():
            started = time.process_time()
            markdown = read(data)
            scores[name]["CPU seconds"].append(time.process_time() - started)
            for measure, value in score(markdown, source, titles, wanted):
                scores[name][measure].append(value)
    for name, measures in scores.items():
        figures = (f"{key} {mean(values):.3f} ({len(values)})" for key, values in measures.items())
        print(f"{name:10}", *figures, sep="  ")


if __name__ == "__main__":
    main(sys.argv[1])
