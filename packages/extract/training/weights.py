"""Write a scorer's weights, with the names of the features that its numbers stand for."""

from pathlib import Path

import attrs
import numpy as np

from webseam.extract._scoring.features import describe
from webseam.extract._scoring.linear import SHAPE, TABLES
from webseam.extract._scoring.names import MARKER
from webseam.extract._scoring.scorer import Scorer, first_pass, second_pass
from webseam.extract._scoring.survey import Survey


def save(scorer: Scorer, any_page: Survey, path: Path) -> None:
    """Write the archive that `packaged_scorer` reads. Scoring `any_page` shows the names."""
    lexicon, linear = scorer.lexicon, scorer.linear
    features = describe(any_page)
    first = first_pass(linear, lexicon.encode(any_page, features), features)
    of_boxes = [f"box: {name}" for name in first.box_features]
    forests = {"box": scorer.box_forest, "block": scorer.forest}
    of_linear = [f"table: {name}" for name in TABLES] + [f"shape: {name}" for name in SHAPE]
    np.savez_compressed(
        path,
        features=np.array([*of_linear, *of_boxes, *second_pass(scorer.box_forest, first)]),
        words=np.frombuffer(b" ".join(word for word in lexicon.words if word != MARKER), np.uint8),
        edges=lexicon.edges,
        word_weights=linear.words.astype(np.float16),
        range_weights=linear.ranges.astype(np.float16),
        kind_weights=linear.kinds.astype(np.float16),
        **{
            f"{name}_{part}": array
            for name, forest in forests.items()
            for part, array in attrs.asdict(forest).items()
        },
    )
