"""Straighten a page that lay askew in the scanner.

tesseract follows tilted lines of prose but loses the rows of a table, and `rules` finds only level
lines. A page is level when the upper edges of its print gather in the fewest rows of pixels.
"""

import numpy as np
from PIL import Image, ImageStat

MAX_DEGREES = 10
_MIN_DEGREES = 0.1  # Turning blurs the print a little.
_EDGE = 50  # The step in grey, out of 255, from paper to print.
_MIN_EDGES, _MAX_EDGES = 2_000, 40_000  # A few words have no direction, and a sample will do.
# By how much the best angle must beat both the usual one and none. In a photograph none does.
_OVER_USUAL, _OVER_LEVEL = 4, 1.3


def straightened(image: Image.Image) -> Image.Image:
    """A grey picture with its lines of print level. One with no such lines stays as it is."""
    if not (degrees := _tilt(image)):
        return image
    (paper,) = ImageStat.Stat(image).median
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)


def _tilt(image: Image.Image) -> float:
    """The degrees by which the lines of print are turned clockwise."""
    grey = np.asarray(image, np.int16)
    edges = np.flatnonzero(grey[:-2] - grey[2:] > _EDGE)
    if len(edges) < _MIN_EDGES:
        return 0
    ys, xs = np.divmod(np.random.default_rng(0).choice(edges, _MAX_EDGES), image.width)

    def sharpness(degrees: float) -> int:
        rows = np.rint(ys - xs * np.tan(np.radians(degrees))).astype(int)
        counts = np.bincount(rows - rows.min())
        return int(np.square(counts[2:] - counts[:-2]).sum())

    angles = np.linspace(-MAX_DEGREES, MAX_DEGREES, 81)
    scores = [sharpness(angle) for angle in angles]
    best = float(max(angles[np.argmax(scores)] + np.linspace(-0.2, 0.2, 21), key=sharpness))
    least = max(_OVER_USUAL * np.median(scores), _OVER_LEVEL * sharpness(0))
    return best if abs(best) >= _MIN_DEGREES and sharpness(best) > least else 0
