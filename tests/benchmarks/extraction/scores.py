"""Score extracted text against WCXB's labels, as bags of words."""

from collections import Counter

import attrs

from packages.extract.training.wcxb import words


@attrs.frozen
class Score:
    precision: float
    recall: float

    @property
    def f1(self):
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def score(text, truth):
    """An empty truth is met only by empty text."""
    found, wanted = Counter(words(text)), Counter(words(truth))
    if not found or not wanted:
        return Score(float(found == wanted), float(found == wanted or not wanted))
    shared = (found & wanted).total()
    return Score(shared / found.total(), shared / wanted.total())
