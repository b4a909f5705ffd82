"""Load the scorer's weights, an archive of numpy arrays that `make train` writes.

The packaged weights were trained on WCXB (Murrough Foley, CC BY 4.0), and on pages labelled for
magic-html (OpenDataLab, Apache-2.0) and Fundus (its contributors, MIT).
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from webseam.extract._scoring.forest import Forest
from webseam.extract._scoring.linear import Lexicon, Linear
from webseam.extract._scoring.names import number
from webseam.extract._scoring.scorer import Scorer

WEIGHTS = Path(__file__).with_name("weights.npz")


@cache
def packaged_scorer() -> Scorer:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return Scorer(
            Lexicon(words=number(arrays["words"].tobytes().split()), edges=arrays["edges"]),
            Linear(
                words=arrays["word_weights"].astype(np.float32),
                ranges=arrays["range_weights"].astype(np.float64),
                kinds=arrays["kind_weights"].astype(np.float64),
            ),
            _forest(arrays, "box"),
            _forest(arrays, "block"),
        )


def _forest(arrays: NpzFile, name: str) -> Forest:
    return Forest(**{part: arrays[f"{name}_{part}"] for part in ("thresholds", "masks", "leaves")})
