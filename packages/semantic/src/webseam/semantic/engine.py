"""The jobs of the process that holds the models. Each gives JSON, or raises `Unusable`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .catalogue import Model, Models
from .fusion import blended, fused
from .loading import deciding, is_english, load, suited
from .networks import Embedder, Floats, Reranker
from .vocabulary import Vocabulary

Candidates = Sequence[tuple[str, float]]
"""Texts, each with its score so far."""

_INDEX_WEIGHT = 1.5  # Beside 1 for the reranker. An index's order comes from whole vectors.
_MAX_RERANKED = 30
_MIN_RERANKED = 20  # The texts are cut so that the reranker's budget lasts for about this many.
_QUERY_TOKENS = 15
# The reranker is sure of an answer above this. Below it, it cannot tell a paraphrase from another
# subject, so the embedder has a look at the best few.
_SURE_LOGIT = 0
_SECOND_LOOKS = 6
_RELATED_COSINE = 0.25
_PARAGRAPH_TOKENS, _SENTENCE_TOKENS = 64, 16
_SENTENCE_LUCK = 0.1  # A few words, picked for being like the query, are this much nearer to it.


def embed(models: Models, texts: Sequence[str], of_queries: bool) -> object:
    return load(models.embedders[-1], Embedder).vectors(texts, of_queries=of_queries).tolist()


def rerank(models: Models, query: str, candidates: Candidates) -> object:
    """For each of the first candidates, its blended score and its logit."""
    texts, earlier = zip(*candidates, strict=True)
    logits = _Reading(models, query, deciding(models.rerankers, texts)).logits(texts)
    scores = blended(logits, earlier[: len(logits)], _INDEX_WEIGHT)
    return list(zip(scores.tolist(), logits.tolist(), strict=True))


def order(models: Models, query: str, candidates: Candidates) -> object:
    """The indexes of the candidates that words or meaning support, best first."""
    texts, by_words = zip(*candidates, strict=True)
    reading = _Reading(models, query, texts)
    scores = fused(by_words, reading.vocabulary.likeness(query, texts), weight=1)
    ranked = np.argsort(-scores, kind="stable")
    logits = reading.logits([texts[at] for at in ranked[:_MAX_RERANKED]])
    read = len(logits)
    scores = blended(logits, scores[ranked[:read]])
    ranked[:read], scores = _best_first(ranked[:read], scores)

    has_subject = logits.max() > _SURE_LOGIT
    if not has_subject:
        cosines = reading.cosines([texts[at] for at in ranked[:read][:_SECOND_LOOKS]])
        if has_subject := cosines.max() > _RELATED_COSINE:
            seen = len(cosines)
            ranked[:seen], _ = _best_first(ranked[:seen], blended(cosines, scores[:seen]))
    supported = read if has_subject else 0
    return [at for place, at in enumerate(ranked.tolist()) if place < supported or by_words[at] > 0]


def check(models: Models) -> object:
    """How many models there are, if each works."""
    every = [*models.embedders, *models.rerankers]
    for model in every:
        try_out(model)
    return len(every)


def try_out(model: Model) -> None:
    """Load and run every part of a model."""
    query, texts = "When is high tide?", ["The tide is highest at noon."]
    if model.role == "embedder":
        load(model, Vocabulary).likeness(query, texts)
        load(model, Embedder).vectors(texts)
    else:
        load(model, Reranker).logits(query, texts)


def _best_first(
    indexes: NDArray[np.intp], scores: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    places = np.argsort(-scores, kind="stable")
    return indexes[places], scores[places]


class _Reading:
    """A query, with the models that suit its language and that of the texts."""

    def __init__(self, models: Models, query: str, texts: Sequence[str]) -> None:
        for_english = is_english(query, texts)
        self._query = query
        self._reranker = load(suited(models.rerankers, for_english), Reranker)
        self._embedder = suited(models.embedders, for_english)
        self.vocabulary = load(self._embedder, Vocabulary)

    def logits(self, texts: Sequence[str]) -> Floats:
        """The reranker's view of as many of the first texts as its budget allows."""
        size = self._reranker.budget // _MIN_RERANKED - _QUERY_TOKENS
        return self._reranker.logits(self._query, self._excerpts(texts, size))

    def cosines(self, texts: Sequence[str]) -> Floats:
        """Each text's best of a paragraph and a sentence, which other subjects cannot dilute."""
        embedder = load(self._embedder, Embedder)
        [asked] = embedder.vectors([self._query], of_queries=True)
        of_paragraphs = embedder.vectors(self._excerpts(texts, _PARAGRAPH_TOKENS)) @ asked
        of_sentences = embedder.vectors(self._excerpts(texts, _SENTENCE_TOKENS)) @ asked
        return np.asarray(np.maximum(of_paragraphs, of_sentences - _SENTENCE_LUCK))

    def _excerpts(self, texts: Sequence[str], size: int) -> list[str]:
        return [self.vocabulary.excerpt(self._query, text, size) for text in texts]
