"""Measure extraction beside its peers on a WCXB split: `make bench DATA=path/to/wcxb/dev`.

Each page is scored with weights trained without its site. The packaged weights have seen these
pages, so they are only timed.
"""

import sys
import time
from importlib.metadata import version
from pathlib import Path
from statistics import mean

import attrs
import trafilatura
from resiliparse.extract.html2text import extract_plain_text

from packages.extract.training.fit import Trainer
from packages.extract.training.wcxb import FOLDS, load, score
from tests.benchmarks.extraction.chart import draw
from webseam.extract import extract
from webseam.extract._formats.html import convert
from webseam.extract._scoring.scorer import KINDS

CHART = Path(__file__).parents[3] / "docs" / "extraction.svg"
TURN = 50

# Each is timed on its way to Markdown, or to the nearest that it offers.
TIMED = {
    "webseam": lambda sample: extract(sample.html, url=sample.url),
    "trafilatura": lambda sample: _trafilatura(sample, "markdown"),
    "resiliparse": lambda sample: extract_plain_text(sample.html, main_content=True),
}


@attrs.frozen
class Result:
    name: str
    scores: list
    milliseconds: float

    @property
    def f1(self):
        return mean(page.f1 for page in self.scores)


def main(folder):
    samples = load(folder)
    times = _time(samples)
    print(
        f"Timed {len(samples)} pages. Training {FOLDS} scorers takes a few minutes.\n", flush=True
    )
    texts = {
        "webseam": _cross_validate(samples),
        "trafilatura": [_trafilatura(sample, "txt") for sample in samples],
        "resiliparse": [TIMED["resiliparse"](sample) for sample in samples],
    }
    truths = [sample.truth for sample in samples]
    results = [Result(name, list(map(score, texts[name], truths)), times[name]) for name in texts]
    _print_table(results, samples)
    draw(results, len(samples), CHART)
    print(f"\nPages and labels: WCXB, by Murrough Foley (CC BY 4.0). Wrote {CHART}.")


def _trafilatura(sample, form):
    text = trafilatura.extract(sample.html, sample.url, include_comments=False, output_format=form)
    return text or ""


def _cross_validate(samples):
    trainer = Trainer(samples)
    scorers = [trainer.fit(held_out=fold) for fold in range(FOLDS)]
    return [convert(sample.html, sample.url, scorers[sample.fold]).text for sample in samples]


def _time(samples):
    """Mean CPU milliseconds a page. The tools take turns, so that other load falls on all alike."""
    seconds = dict.fromkeys(TIMED, 0.0)
    for run in TIMED.values():
        run(samples[0])
    for start in range(0, len(samples), TURN):
        for name, run in TIMED.items():
            began = time.process_time()
            for sample in samples[start : start + TURN]:
                run(sample)
            seconds[name] += time.process_time() - began
    return {name: 1000 * total / len(samples) for name, total in seconds.items()}


def _print_table(results, samples):
    rows = {
        "": [r.name if r.name == "webseam" else f"{r.name} {version(r.name)}" for r in results],
        "---": ["---"] * len(results),
        f"Word F1, all {len(samples):,} pages": [f"{r.f1:.3f}" for r in results],
    }
    for kind in KINDS:
        if places := [index for index, sample in enumerate(samples) if sample.kind == kind]:
            means = [mean(r.scores[index].f1 for index in places) for r in results]
            rows[f"F1, {kind} ({len(places)})"] = [f"{value:.3f}" for value in means]
    rows["Precision"] = [f"{mean(s.precision for s in r.scores):.3f}" for r in results]
    rows["Recall"] = [f"{mean(s.recall for s in r.scores):.3f}" for r in results]
    rows["Pages half lost"] = [f"{mean(s.recall < 0.5 for s in r.scores):.1%}" for r in results]
    rows["CPU a page"] = [f"{r.milliseconds:.1f} ms" for r in results]
    for label, cells in rows.items():
        print(f"| {' | '.join([label, *cells])} |")


if __name__ == "__main__":
    main(sys.argv[1])
