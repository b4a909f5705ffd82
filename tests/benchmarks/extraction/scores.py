"""Score extracted text against its label, as bags of words or of runs of words."""

import re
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
    """WCXB's own score, to which a whole Chinese clause is one word."""
    return _compare(*(Counter(re.findall(r"\w+", side.lower())) for side in (text, truth)))


def score_runs(text, truth):
    """The stricter score for any language, over runs of three words or ideographs."""
    return _compare(_runs(words(text)), _runs(words(truth)))


def _runs(words):
    return Counter(zip(words, words[1:], words[2:], strict=False))


def _compare(found, wanted):
    """An empty truth is met only by empty text."""
    if not found or not wanted:
        return Score(float(found == wanted), float(found == wanted or not wanted))
    shared = (found & wanted).total()
    return Score(shared / found.total(), shared / wanted.total())
