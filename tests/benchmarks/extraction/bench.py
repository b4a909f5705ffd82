"""Measure extraction beside its peers on a WCXB split: `make bench DATA=path/to/wcxb/dev`.

Each page is scored with weights trained without its site. The packaged weights have seen these
pages, so they are only timed.
"""

import sys
from importlib.metadata import version
from pathlib import Path
from statistics import mean

from packages.extract.training.wcxb import load
from tests.benchmarks.extraction.chart import draw
from tests.benchmarks.extraction.folds import convert_unseen, train_folds
from tests.benchmarks.extraction.plain import plain
from tests.benchmarks.extraction.scores import score
from tests.benchmarks.extraction.speed import print_speeds, run_tools, with_trafilatura
from webseam.extract._scoring.linear import KINDS

CHART = Path(__file__).parents[3] / "docs" / "extraction.svg"


def main(folder):
    samples = load(folder)
    outputs, milliseconds = run_tools(samples)
    print_speeds(milliseconds)
    documents = convert_unseen(samples, train_folds(samples))
    texts = {
        "webseam `text`": [document.text for document in documents],
        "webseam `markdown`": [plain(document.markdown) for document in documents],
        f"trafilatura {version('trafilatura')}": [with_trafilatura(s, "txt") for s in samples],
        f"resiliparse {version('resiliparse')}": outputs["resiliparse"],
    }
    columns = {name: measures(samples, found) for name, found in texts.items()}
    tools = ["webseam", "webseam", "trafilatura", "resiliparse"]
    for tool, column in zip(tools, columns.values(), strict=True):
        column["CPU a page"] = f"{milliseconds[tool]:.1f} ms"
    _print_table(columns)
    points = {}
    for tool, found in zip(tools, texts.values(), strict=True):
        points.setdefault(tool, (milliseconds[tool], mean(s.f1 for s in _scores(samples, found))))
    draw(points, len(samples), CHART)
    print(f"\nPages and labels: WCXB, by Murrough Foley (CC BY 4.0). Wrote {CHART}.")


def measures(samples, texts):
    """One column of the table, by the names of its rows."""
    scores = _scores(samples, texts)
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


if __name__ == "__main__":
    main(sys.argv[1])
