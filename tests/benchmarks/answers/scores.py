"""The peer that every row is measured beside, and the row itself."""

import math
import re
from collections import Counter
from contextlib import suppress

import attrs
import psutil
import Stemmer

STEMMERS = {"de": "german", "ru": "russian", "ar": "arabic", "tr": "turkish"}
ENGLISH_STOP_WORDS = re.compile(
    r"\b(?:a|an|and|are|as|at|be|but|by|can|did|do|does|for|how|i|if|in|into|is|it|my|of|on|or|"
    r"that|the|their|then|there|these|they|this|to|was|what|when|which|who|will|with|you|your)\b"
)


class PlainBM25:
    """BM25 with Snowball's stems, and pairs of Chinese characters. It shares no code with ours."""

    def __init__(self, texts, language="en", b=0.75):
        self._stemmer = Stemmer.Stemmer(STEMMERS.get(language, "english"))
        self._counts = [Counter(self._terms(text)) for text in texts]
        self._holders = Counter(term for count in self._counts for term in count)
        mean = sum(count.total() for count in self._counts) / len(self._counts)
        self._damping = [1.2 * (1 - b + b * count.total() / mean) for count in self._counts]

    def ranked(self, query):
        """The numbers of the texts that match, best first."""
        scores = Counter()
        for term in dict.fromkeys(self._terms(query)):
            holders = self._holders[term]
            rarity = math.log(1 + (len(self._counts) - holders + 0.5) / (holders + 0.5))
            for number, count in enumerate(self._counts):
                if uses := count.get(term):
                    scores[number] += rarity * uses / (uses + self._damping[number])
        return [number for number, _ in scores.most_common()]

    def _terms(self, text):
        text = ENGLISH_STOP_WORDS.sub("", text.lower())
        pairs = re.findall("(?=([\u4e00-\u9fff]{2}))", text)
        return self._stemmer.stemWords(re.findall(r"[^\W_\u4e00-\u9fff]+", text)) + pairs


@attrs.frozen
class Row:
    """`ours` and `plain` tell of each question whether it was answered, and `cpu` is for all."""

    search: str
    set: str
    measure: str
    ours: list[bool]
    plain: list[bool]
    cpu: float

    def __str__(self):
        count = len(self.ours)
        figures = (100 * sum(self.ours), 100 * sum(self.plain), 1000 * self.cpu)
        cells = [self.search, self.set, str(count), self.measure]
        return f"| {' | '.join(cells + [f'{each / count:.0f}' for each in figures])} |"


def cpu_seconds():
    """What this process and its workers have used so far."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
