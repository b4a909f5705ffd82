"""Measure what each group of the selection's rules is worth: `make bench-rules DATA=…`.

Each row takes one group out by patching it here, so the product has no switch for this. A rule
earns its place by moving a column on real pages, or by mending a whole kind in the tests.
"""

import io
import sys
from contextlib import ExitStack, redirect_stdout
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
import pytest

from packages.extract.training.wcxb import FOLDS, load
from tests.benchmarks.extraction import manuals
from tests.benchmarks.extraction.folds import convert_unseen, train_folds
from tests.benchmarks.extraction.plain import plain
from tests.benchmarks.extraction.scores import score
from webseam.extract._selection import body, choice, kinds

EVERY_NTH_PAGE = 3
PAGES_PER_MANUAL = 12
MANUALS = {
    "python3.11-doc", "postgresql-doc-15", "git-doc", "libcommons-lang3-java-doc", "mkdocs-doc",
    "nodejs-doc", "sqlite3-doc", "zsh-doc",
}  # fmt: skip
TESTS = [Path(__file__).parents[2] / "extract" / f"test_{n}.py" for n in ("choosing", "pages")]


def _no_blocks(page, *_):
    return np.zeros(len(page.survey.blocks), np.bool_)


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
        **_finding_nothing("articles", "companions named_clutter"),
    },
    "`clutter`": _finding_nothing(
        "clutter", "named_furniture unnamed_furniture forms second_copies closing_cards teasers"
    ),
    "`threads`": {"threads.surroundings": lambda page, kept: [], "threads.companions": _no_blocks},
    "`shops`": _finding_nothing(
        "shops", "own_offer specifications twins_of_body titles_and_prices next_page_links"
    ),
    "`small_pages`": _finding_nothing("small_pages", "unmarked_text"),
    "`body.STRICTNESS`": {"body.STRICTNESS": dict.fromkeys(kinds.Kind, 1.0)},
}


def main(folder, manuals_folder):
    samples = load(folder)
    scorers = train_folds(samples)
    samples = samples[::EVERY_NTH_PAGE]
    pages = [
        (html, manual)
        for manual in manuals.MANUALS
        if manual.package in MANUALS
        for _, html in manuals.pages(manual, Path(manuals_folder), PAGES_PER_MANUAL)
    ]
    print(
        f"| Without | F1 of the Markdown, {len(samples)} pages | Folds of {FOLDS} that score lower "
        f"| Manuals' pages that lose a block, of {len(pages)} | Tests that fail |"
    )
    print("|---|---:|---:|---:|---:|")
    with_all = None
    for name, stand_ins in WITHOUT.items():
        with _patched(stand_ins):
            f1, by_fold = _f1(samples, scorers)
            losing = sum(bool(manuals.measure(*page).lost) for page in pages)
            failing = _count_failing_tests()
        with_all = with_all or by_fold
        lower = sum(np.less(by_fold, with_all))
        print(f"| {name} | {f1:.3f} | {lower} | {losing} | {failing} |", flush=True)
    print("\nPages and labels: WCXB, by Murrough Foley (CC BY 4.0).")


def _patched(stand_ins):
    patches = ExitStack()
    for name, stand_in in stand_ins.items():
        # The pipeline holds `choose` under a name of its own.
        target = "_formats.html.choose" if name == "choice.choose" else f"_selection.{name}"
        patches.enter_context(patch(f"webseam.extract.{target}", stand_in))
    return patches


def _f1(samples, scorers):
    """The mean over all the pages, and that over each fold's."""
    by_fold = [[] for _ in range(FOLDS)]
    for sample, document in zip(samples, convert_unseen(samples, scorers), strict=True):
        by_fold[sample.fold].append(_f1_of(document.markdown, sample.truth))
    return mean(f1 for fold in by_fold for f1 in fold), list(map(mean, by_fold))


@cache
def _f1_of(markdown, truth):
    return score(plain(markdown), truth).f1


def _count_failing_tests():
    with redirect_stdout(io.StringIO()) as report:
        pytest.main(["-q", "-rf", "--tb=no", "-p", "no:cacheprovider", *map(str, TESTS)])
    return report.getvalue().count("\nFAILED ")


if __name__ == "__main__":
    main(*sys.argv[1:])
