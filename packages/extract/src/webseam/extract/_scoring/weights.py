"""Store a scorer, and load it only into the code that it was trained for.

The packaged weights were trained on WCXB (Murrough Foley, CC BY 4.0). The file is an archive of
numpy arrays, without pickles. It lists the features in the order in which its numbers mean them.
"""

from functools import cache
from itertools import zip_longest
from pathlib import Path

import numpy as np

from webseam.extract._dom.parser import parse
from webseam.extract._dom.walk import walk
from webseam.extract._metadata.tags import read_metadata
from webseam.extract._scoring.features import describe
from webseam.extract._scoring.forest import Forest
from webseam.extract._scoring.linear import KINDS, RANGES, SHAPE, TABLES, Lexicon, Linear
from webseam.extract._scoring.names import MARKER, number
from webseam.extract._scoring.scorer import Scorer, first_pass
from webseam.extract._scoring.survey import take_survey

WEIGHTS = Path(__file__).with_name("weights.npz")


@cache
def packaged_scorer() -> Scorer:
    return load(WEIGHTS)


def save(scorer: Scorer, path: Path) -> None:
    lexicon, linear, forest = scorer.lexicon, scorer.linear, scorer.forest
    np.savez_compressed(
        path,
        features=np.array(_feature_names()),
        words=np.frombuffer(b" ".join(word for word in lexicon.words if word != MARKER), np.uint8),
        edges=lexicon.edges,
        word_weights=linear.words.astype(np.float16),
        range_weights=linear.ranges.astype(np.float16),
        kind_weights=linear.kinds.astype(np.float16),
        thresholds=forest.thresholds,
        masks=forest.masks,
        leaves=forest.leaves,
    )


def load(path: Path) -> Scorer:
    with np.load(path, allow_pickle=False) as arrays:
        _check(arrays["features"].tolist(), path)
        return Scorer(
            Lexicon(words=number(arrays["words"].tobytes().split()), edges=arrays["edges"]),
            Linear(
                words=arrays["word_weights"].astype(np.float64),
                ranges=arrays["range_weights"].astype(np.float64),
                kinds=arrays["kind_weights"].astype(np.float64),
            ),
            Forest(thresholds=arrays["thresholds"], masks=arrays["masks"], leaves=arrays["leaves"]),
        )


def _check(stored: list[str], path: Path) -> None:
    for trained, computed in zip_longest(stored, _feature_names()):
        if trained != computed:
            raise RuntimeError(
                f"{path} was trained with the feature {trained!r} where the code computes "
                f"{computed!r}. Rebuild it with `make train`."
            )


def _feature_names() -> list[str]:
    """The names that the code gives its features, found by scoring a word with blank weights."""
    tree = parse("text")
    metadata = read_metadata(tree, None)
    survey = take_survey(walk(tree), 0, metadata)
    assert survey is not None
    lexicon = Lexicon(words=number([]), edges=np.zeros((len(SHAPE), RANGES - 1), np.float32))
    linear = Linear(
        words=np.zeros((len(TABLES), lexicon.word_rows)),
        ranges=np.zeros(len(SHAPE) * RANGES),
        kinds=np.zeros((lexicon.profile_rows, len(KINDS))),
    )
    features = describe(survey)
    of_trees = first_pass(linear, lexicon.encode(survey, features), features).features
    return [
        *(f"table: {name}" for name in TABLES),
        *(f"shape: {name}" for name in SHAPE),
        *of_trees,
    ]
