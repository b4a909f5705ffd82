"""Measure what each group of the selection's rules is worth: `make bench-rules DATA=…`.

Each row takes one group out by patching it here, so the product has no switch for this. A rule
earns its place by moving a column on real pages, or by mending a whole kind in the tests.
"""

import io
import sys
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
import pytest

from packages.extract.training.wcxb import CREDIT, load
from tests.benchmarks.extraction import manuals
from tests.benchmarks.extraction.folds import train_folds
from tests.benchmarks.extraction.plain import plain
from tests.benchmarks.extraction.scores import score, score_runs
from webseam.extract._formats import html
from webseam.extract._selection import body, choice, kinds

EVERY_NTH_PAGE = 4
PAGES_PER_MANUAL = 12
MANUALS = {
    "python3.11-doc", "postgresql-doc-15", "git-doc", "libcommons-lang3-java-doc", "mkdocs-doc",
    "nodejs-doc", "sqlite3-doc", "zsh-doc",
}  # fmt: skip
TESTS = [
    Path(__file__).parents[2] / "extract" / f"test_{name}.py"
    for name in ("belonging", "choosing", "pages", "short_pages")
]


def _no_blocks(page, *_):
    """A mask of nothing, for a rule that is given the evidence or only its survey."""
    return np.zeros(len(getattr(page, "survey", page).blocks), np.bool_)


def _finding_nothing(module, names):
    return {f"{module}.{name}": _no_blocks for name in names.split()}


def _guessed_kind(survey, scores, *_):
    return kinds._GUESSES[max(scores.kinds, key=scores.kinds.get)]


def _one_cut(layout, headline, metadata, byline, scorer):
    survey = choice.take_survey(layout, headline, metadata)
    if survey is None:
        return choice.Choice([], [], [])
    page = choice.Evidence(survey, scorer.score(survey).chance, None, kinds.Kind.ARTICLE, None)
    kept = survey.in_layout[page.chance >= body._threshold(page)].tolist()
    return choice.Choice(kept, kept, survey.in_layout.tolist())


# For each row, the stand-ins by their names in `_selection`.
WITHOUT = {
    "Nothing": {},
    "All rules, which leaves the scorer and one cut": {"choice.choose": _one_cut},
    "`manuals`": {"body.whole_manual": lambda page, kept: kept},
    "`kinds`": {"choice.settle_kind": _guessed_kind},
    "`articles`": {
        "articles.without_comments": lambda survey, chance, roles: chance,
        "articles.surroundings": lambda page, kept: [],
        "articles.settle_byline": lambda page, kept, shown, byline: (kept, shown),
        **_finding_nothing(
            "articles", "closing_teasers companions opening_sentences named_clutter"
        ),
    },
    "`clutter`": _finding_nothing(
        "clutter", "named_furniture unnamed_furniture forms second_copies closing_cards teasers"
    ),
    "`openings`": _finding_nothing("openings", "rankings notices around_thread"),
    "`endings`": {
        "endings.colophon": lambda layout, page, kept: _no_blocks(page),
        "endings.signature": _no_blocks,
    },
    "`headings`": {
        "headings.without_bare_ending": lambda layout, page, shown: shown,
        **_finding_nothing("headings", "of_shown announced_lists promoted_lists"),
    },
    "`threads`": {
        "threads.surroundings": lambda page, kept: [],
        **_finding_nothing("threads", "companions missed_replies"),
    },
    "`shops`": _finding_nothing(
        "shops",
        "own_offer order_forms specifications twins_of_body titles_and_prices next_page_links",
    ),
    "`insets`": {"choice.insets": _no_blocks},
    "`small_pages`": _finding_nothing("small_pages", "unmarked_text"),
    "`body.STRICTNESS`": {"body.STRICTNESS": dict.fromkeys(kinds.Kind, 1.0)},
}


class Page:
    """A page's figure, which is measured again only where other blocks are chosen."""

    def __init__(self, measure):
        self._measure = measure
        with patch.object(html, "choose", wraps=html.choose) as choose:
            self._figure = measure()
        self._arguments = choose.call_args_list[0].args
        self._choice = html.choose(*self._arguments)

    def figure(self):
        is_same = html.choose(*self._arguments) == self._choice
        return self._figure if is_same else self._measure()


def main(folder, manuals_folder):
    samples = load(folder)
    scorers = train_folds(samples)
    of_wcxb = [sample for sample in samples if not sample.writing][::EVERY_NTH_PAGE]
    sets = {"WCXB": of_wcxb, "Multilingual": [sample for sample in samples if sample.writing]}
    labelled = {
        name: [Page(partial(_f1, sample, scorers[sample.fold])) for sample in members]
        for name, members in sets.items()
        if members
    }
    of_manuals = [
        Page(partial(manuals.measure, source, manual))
        for manual in manuals.MANUALS
        if manual.package in MANUALS
        for _, source in manuals.pages(manual, Path(manuals_folder), PAGES_PER_MANUAL)
    ]
    titles = [f"{name} ({len(pages)}): F1 of text, Markdown" for name, pages in labelled.items()]
    titles += [f"Manuals' pages that lose a block, of {len(of_manuals)}", "Tests that fail"]
    print(f"| Without | {' | '.join(titles)} |\n|---|{'---:|' * len(titles)}")
    for name, stand_ins in WITHOUT.items():
        with _patched(stand_ins):
            cells = [*map(_mean_f1, labelled.values())]
            cells += [sum(bool(page.figure().lost) for page in of_manuals), _count_failing_tests()]
        print(f"| {name} | {' | '.join(map(str, cells))} |", flush=True)
    print(f"\n{CREDIT}")


def _patched(stand_ins):
    patches = ExitStack()
    for name, stand_in in stand_ins.items():
        # The pipeline holds `choose` under a name of its own.
        target = "_formats.html.choose" if name == "choice.choose" else f"_selection.{name}"
        patches.enter_context(patch(f"webseam.extract.{target}", stand_in))
    return patches


def _f1(sample, scorer):
    """That of the text and that of the Markdown, by the measure of the page's set."""
    document = html.convert(sample.html, sample.url, scorer)
    compare = score_runs if sample.writing else score
    return [compare(text, sample.truth).f1 for text in (document.text, plain(document.markdown))]


def _mean_f1(pages):
    columns = zip(*(page.figure() for page in pages), strict=True)
    return ", ".join(f"{mean(column):.3f}" for column in columns)


def _count_failing_tests():
    with redirect_stdout(io.StringIO()) as report:
        pytest.main(["-q", "-rf", "--tb=no", "-p", "no:cacheprovider", *map(str, TESTS)])
    return report.getvalue().count("\nFAILED ")


if __name__ == "__main__":
    main(*sys.argv[1:])
