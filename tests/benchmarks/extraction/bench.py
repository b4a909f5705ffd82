"""Measure extraction beside its peers on labelled pages: `make bench-extract DATA=…`.

Each page is scored with weights trained without its site. The packaged weights have seen these
pages, so they are only timed.
"""

import math
import re
import sys
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from statistics import mean

from packages.extract.training.wcxb import CREDIT, load, words
from tests.benchmarks.extraction.chart import draw
from tests.benchmarks.extraction.folds import convert_unseen, train_folds
from tests.benchmarks.extraction.plain import plain
from tests.benchmarks.extraction.scores import score, score_runs
from tests.benchmarks.extraction.speed import TOOLS, print_speeds, time_tools, with_trafilatura
from webseam.extract._scoring.linear import KINDS

CHART = Path(__file__).parents[3] / "docs" / "extraction.svg"
TIMED_EVERY = 5

WRITINGS = {
    "zh": "Articles in Chinese",
    "en": "Articles in English",
    "latin": "Articles in other languages with Latin letters",
}
OTHER_SCRIPTS = "Articles in other scripts"
LENGTHS = {
    150: "Articles of both sets, under 150 words",
    300: "Articles of both sets, 150 to 299 words",
    math.inf: "Articles of both sets, longer",
}
GROUPS = ["All multilingual pages", *WRITINGS.values(), OTHER_SCRIPTS, "Threads", *LENGTHS.values()]


def main(folder):
    samples = load(folder)
    of_wcxb = [sample for sample in samples if not sample.writing]
    milliseconds = time_tools(of_wcxb[::TIMED_EVERY])
    print_speeds(milliseconds)
    documents = convert_unseen(samples, train_folds(samples))
    peer = f"trafilatura {version('trafilatura')}"
    texts = {
        "webseam `text`": [document.text for document in documents],
        "webseam `markdown`": [plain(document.markdown) for document in documents],
        peer: [_with_peer(sample) for sample in samples],
    }
    in_wcxb = [not sample.writing for sample in samples]
    wcxb_texts = {name: list(compress(found, in_wcxb)) for name, found in texts.items()}
    wcxb_texts[f"resiliparse {version('resiliparse')}"] = list(map(TOOLS["resiliparse"], of_wcxb))
    _report_wcxb(of_wcxb, wcxb_texts, milliseconds)
    _print_table({name: by_group(samples, found) for name, found in texts.items()})
    bare = mean(map(ends_in_heading, documents))
    print(f"The Markdown of {bare:.1%} of all pages ends in a heading.\n\n{CREDIT} Wrote {CHART}.")


def _with_peer(sample):
    """The multilingual set's threads are labelled whole, so there it is told to keep comments."""
    return with_trafilatura(sample, "txt", bool(sample.writing) and sample.kind == "forum")


def _report_wcxb(samples, texts, milliseconds):
    columns, points = {}, {}
    for name, found in texts.items():
        tool, scores = name.split()[0], _scores(samples, found)
        speed = {"CPU a page": f"{milliseconds[tool]:.1f} ms"}
        columns[name] = measures(samples, found, scores) | speed
        points.setdefault(tool, (milliseconds[tool], mean(s.f1 for s in scores)))
    _print_table(columns)
    draw(points, len(samples), CHART)


def by_group(samples, texts):
    """A column of F1 over runs of words: by language, and for articles by length."""
    f1 = {group: [] for group in GROUPS}
    for sample, text in zip(samples, texts, strict=True):
        for group in _groups_of(sample):
            f1[group].append(score_runs(text, sample.truth).f1)
    return {f"{group} ({len(found)})": f"{mean(found):.3f}" for group, found in f1.items() if found}


def _groups_of(sample):
    if sample.writing:
        yield "All multilingual pages"
        yield "Threads" if sample.kind == "forum" else WRITINGS.get(sample.writing, OTHER_SCRIPTS)
    if sample.kind == "article":
        count = len(words(sample.truth))
        yield next(group for most, group in LENGTHS.items() if count < most)


def ends_in_heading(document):
    return bool(re.match(r"#{1,6} ", document.markdown.rstrip().rpartition("\n")[2]))


def measures(samples, texts, scores):
    """One column of the table, by the names of its rows."""
    column = {f"Word F1, all {len(samples):,} pages": f"{mean(s.f1 for s in scores):.3f}"}
    for kind in KINDS:
        if f1 := [s.f1 for s, sample in zip(scores, samples, strict=True) if sample.kind == kind]:
            column[f"F1, {kind} ({len(f1)})"] = f"{mean(f1):.3f}"
    return column | {
        "Precision": f"{mean(s.precision for s in scores):.3f}",
        "Recall": f"{mean(s.recall for s in scores):.3f}",
        "Pages half lost": f"{mean(s.recall < 0.5 for s in scores):.1%}",
        "Phrase F1, articles": f"{_phrase_f1(samples, texts):.3f}",
    }


def _scores(samples, texts):
    return [score(text, sample.truth) for sample, text in zip(samples, texts, strict=True)]


def _phrase_f1(samples, texts):
    """Over the phrases that each article must hold and must not, all pooled."""
    found = missed = stray = 0
    for sample, text in zip(samples, texts, strict=True):
        if sample.kind == "article":
            line = " ".join(text.split())
            found += sum(phrase in line for phrase in sample.wanted)
            missed += sum(phrase not in line for phrase in sample.wanted)
            stray += sum(phrase in line for phrase in sample.unwanted)
    return 2 * found / (2 * found + missed + stray)


def _print_table(columns):
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    for label in next(iter(columns.values())):
        rows.append([label, *(column[label] for column in columns.values())])
    for cells in rows:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
