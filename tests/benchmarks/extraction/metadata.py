"""Measure titles, authors and dates beside trafilatura on a WCXB split.

    python -m tests.benchmarks.extraction.metadata path/to/wcxb/dev

A value is right if it has the label's words in order, "and" aside. Dates are compared by the day.
The labels and trafilatura have one date of either kind, so a change counts if it is alone.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import trafilatura

from packages.extract.training.wcxb import load, words
from webseam.extract import extract

FIELDS = ("title", "author", "publish_date")
DAY = len("2026-05-03")


def main(folder):
    samples = [sample for sample in load(folder) if not sample.writing]
    labels = [_labels(folder, sample) for sample in samples]
    answers = [list(map(tool, samples)) for tool in (_webseam, _trafilatura)]
    print(f"| Share of pages | webseam | trafilatura {version('trafilatura')} |\n|---|---|---|")
    for field in FIELDS:
        for is_labelled, row in ((True, "right"), (False, "left empty where the label is")):
            pages = [n for n, label in enumerate(labels) if bool(label[field]) == is_labelled]
            if pages:
                right = [sum(_agree(a[n][field], labels[n][field]) for n in pages) for a in answers]
                cells = " | ".join(f"{count / len(pages):.3f}" for count in right)
                print(f"| `{field}` {row} ({len(pages):,}) | {cells} |")
    print("\nPages and labels: WCXB, by Murrough Foley (CC BY 4.0).")


def _labels(folder, sample):
    path = Path(folder, "ground-truth", f"{sample.name}.json")
    truth = json.loads(path.read_text(encoding="utf-8"))["ground_truth"]
    return {field: truth.get(field) for field in FIELDS}


def _webseam(sample):
    document = extract(sample.html, url=sample.url)
    day = (document.published_at or document.modified_at or "")[:DAY]
    return dict(zip(FIELDS, (document.title, document.author, day), strict=True))


def _trafilatura(sample):
    found = trafilatura.extract_metadata(sample.html, default_url=sample.url)
    return dict(zip(FIELDS, (found.title, found.author, found.date), strict=True))


def _agree(answer, label):
    found, wanted = ([w for w in words(text or "") if w != "and"] for text in (answer, label))
    return found == wanted


if __name__ == "__main__":
    main(sys.argv[1])
