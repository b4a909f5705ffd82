"""Erase the lines of tables and forms, which tesseract takes for parts of the letters."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# In pixels, at about 200 to the inch. No letter of ordinary print has so long and thin a stroke.
MIN_LENGTH, MAX_THICKNESS = 100, 5
INK = 200


def without_rules(image: Image.Image) -> Image.Image:
    grey = np.array(image)
    is_ink = grey < INK
    grey[_rules(is_ink) | _rules(is_ink.T).T] = 255
    return Image.fromarray(grey)


def _rules(is_ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The lines that run downwards, but for those that are part of a dark area."""
    long = _in_runs(is_ink, MIN_LENGTH)
    return long & ~_in_runs(long.T, MAX_THICKNESS + 1).T


def _in_runs(marks: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """The marks that are among at least `length` in a row, downwards."""
    starts = marks[: max(len(marks) - length + 1, 0)].copy()
    for step in range(1, length):
        starts &= marks[step : step + len(starts)]
    found = np.zeros_like(marks)
    for step in range(length):
        found[step : step + len(starts)] |= starts
    return found
