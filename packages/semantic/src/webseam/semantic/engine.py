"""The jobs of the process that holds the models. Each gives JSON, or raises `Unusable`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .catalogue import Model, Models
from .fusion import blended, fused
from .loading import is_english, load, suited
from .networks import Embedder, Reranker
from .vocabulary import Vocabulary

Candidates = Sequence[tuple[str, float]]
"""Texts, each with its score so far."""

_MAX_RERANKED = 30
_MIN_RERANKED = 20  # The texts are cut so that the reranker's budget lasts for about this many.
_QUERY_TOKENS = 15
# Below this, a text in which no word matches is taken to be about something else.
_RELEVANT_LOGIT = -5


def embed(models: Models, texts: Sequence[str], of_queries: bool) -> object:
    return load(models.embedders[-1], Embedder).vectors(texts, of_queries=of_queries).tolist()


def rerank(models: Models, query: str, candidates: Candidates) -> object:
    """For each of the first candidates, its blended score and its logit."""
    texts, earlier = zip(*candidates, strict=True)
    logits = _Reading(models, query, texts).logits(texts)
    scores = blended(logits, earlier[: len(logits)])
    return list(zip(scores.tolist(), logits.tolist(), strict=True))


def order(models: Models, query: str, candidates: Candidates) -> object:
    """The indexes of the candidates that words or meaning support, best first."""
    texts, by_words = zip(*candidates, strict=True)
    reading = _Reading(models, query, texts)
    scores = fused(by_words, reading.vocabulary.likeness(query, texts), weight=1)
    ranked = np.argsort(-scores, kind="stable")
    logits = reading.logits([texts[at] for at in ranked[:_MAX_RERANKED]])
    first, rest = np.split(ranked, [len(logits)])

    is_supported = np.array(by_words) > 0
    if logits.max() > _RELEVANT_LOGIT:  # The subject is there, so the runners-up may be on it too.
        is_supported[first] = True
    ranked = np.append(first[np.argsort(-blended(logits, scores[first]), kind="stable")], rest)
    return ranked[is_supported[ranked]].tolist()


def check(models: Models) -> None:
    for model in (*models.embedders, *models.rerankers):
        try_out(model)


def try_out(model: Model) -> None:
    """Load and run every part of a model."""
    query, texts = "When is high tide?", ["The tide is highest at noon."]
    if model.role == "embedder":
        load(model, Vocabulary).likeness(query, texts)
        load(model, Embedder).vectors(texts)
    else:
        load(model, Reranker).logits(query, texts)


class _Reading:
    """A query, with the models that suit its language and that of the texts."""

    def __init__(self, models: Models, query: str, texts: Sequence[str]) -> None:
        for_english = is_english(query, texts)
        self._query = query
        self._reranker = load(suited(models.rerankers, for_english), Reranker)
        self.vocabulary = load(suited(models.embedders, for_english), Vocabulary)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The reranker's view of the first texts, each by its part that has most of the query."""
        size = self._reranker.budget // _MIN_RERANKED - _QUERY_TOKENS
        excerpts = [self.vocabulary.excerpt(self._query, text, size) for text in texts]
        return self._reranker.logits(self._query, excerpts)
