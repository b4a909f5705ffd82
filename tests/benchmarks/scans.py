"""How many characters of a scan are read wrongly, with the default settings.

    python -m tests.benchmarks.scans FOLDER

Pages of Debian's manuals, which are fetched into FOLDER, are drawn at 200 dots an inch and saved
as a PDF of JPEGs. A poor scan has 150, and is tilted and blurred. The figure is the share of the
page's own letters and digits that are wrong, missing, added or out of order.
"""

import io
import os
import re
import sys
import unicodedata
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import pypdfium2
from PIL import ImageFilter

from tests.benchmarks.debian import unpacked
from webseam.extract import extract_pdf

MANUALS = {
    "English": {"maint-guide": "*.en.pdf", "debian-reference-en": "*.en.pdf"},
    "Chinese": {"maint-guide-zh-cn": "*.zh-cn.pdf", "debian-reference-zh-cn": "*.zh-cn.pdf"},
}
PLACES = (0.2, 0.35, 0.5, 0.65, 0.8)  # Of the pages in each manual.


def scanned(page, is_poor):
    dpi = 150 if is_poor else 200
    image = page.render(scale=dpi / 72, grayscale=True).to_pil()
    if is_poor:
        image = image.rotate(1.2, resample=3, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
    file = io.BytesIO()
    image.save(file, "PDF", resolution=dpi, quality=40 if is_poor else 85)
    return file.getvalue()


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text))


def mistakes(wanted, found):
    changes = SequenceMatcher(None, wanted, found, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in changes if kind != "equal")


def pages(manuals, folder):
    for package, pattern in manuals.items():
        pdf = pypdfium2.PdfDocument(min(unpacked(package, folder).rglob(pattern)))
        yield from (pdf[int(place * len(pdf))] for place in PLACES)


def cpu_seconds():
    return sum(os.times()[:4])


def row(language, is_poor, folder):
    counts, seconds = [], 0
    for page in pages(MANUALS[language], folder):
        wanted, scan = letters(page.get_textpage().get_text_bounded()), scanned(page, is_poor)
        started = cpu_seconds()
        found = letters(extract_pdf(scan).text)
        seconds += cpu_seconds() - started
        counts.append((mistakes(wanted, found), len(wanted)))
    wrong, total = map(sum, zip(*counts, strict=True))
    shares = [each / length for each, length in counts]
    name = f"{language}, {'poor' if is_poor else 'clean'}"
    figures = f"{wrong / total:.1%} | {median(shares):.1%} | {max(shares):.1%}"
    return f"| {name} | {figures} | {seconds / len(counts):.1f} |"


if __name__ == "__main__":
    print("| Pages | Wrong | Median page | Worst page | CPU seconds a page |")
    for language in MANUALS:
        for is_poor in (False, True):
            print(row(language, is_poor, Path(sys.argv[1])), flush=True)
