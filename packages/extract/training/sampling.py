"""Fit on fewer rows, to much the same effect."""

import numpy as np

from webseam.extract._scoring.arrays import Floats, Indices


def thin(weights: Floats) -> tuple[Indices, Floats]:
    """Rows and their new weights. Most rows weigh little, and a few, drawn by weight, stand in."""
    mean = weights.mean()
    drawn = (np.random.default_rng(0).random(len(weights)) * mean < weights).nonzero()[0]
    return drawn, weights[drawn].clip(min=mean)
