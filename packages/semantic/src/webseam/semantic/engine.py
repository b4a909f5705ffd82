"""The jobs of the process that holds the models. Each gives JSON, or raises `Unusable`."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from webseam.text.matching import language_of

from ._manifest import Manifest
from ._networks import Embedder, Reranker
from ._preparing import origin_of, prepare
from .catalogue import Model, Role, SemanticSettings, Unusable
from .fusion import blended, fused

Network = TypeVar("Network", Embedder, Reranker)
Candidates = Sequence[tuple[str, float]]

_POOL = 20


def embed(settings: SemanticSettings, texts: Sequence[str], is_query: bool) -> object:
    embedder = load(settings.present("embedder")[-1], Embedder)
    vectors = [*map(embedder.query_vector, texts)] if is_query else embedder.vectors(texts)
    return [vector.tolist() for vector in vectors]


def rerank(settings: SemanticSettings, query: str, candidates: Candidates) -> object:
    texts, earlier = zip(*candidates, strict=True)
    logits = load(_chosen(settings, "reranker", query, texts), Reranker).scores(query, texts)
    return list(zip(blended(logits, earlier).tolist(), logits.tolist(), strict=True))


def order(settings: SemanticSettings, query: str, pages: Sequence[Candidates]) -> object:
    orders: list[list[int]] = []
    for page in pages:
        if not page:
            orders.append([])
            continue
        texts, by_words = zip(*page, strict=True)
        reranker = load(_chosen(settings, "reranker", query, texts), Reranker)
        scores = fused(by_words, np.zeros(len(texts)), 1)
        ranked = np.argsort(-scores, kind="stable")
        top = ranked[: _POOL // len(pages)]
        logits = reranker.scores(query, [texts[at] for at in top])
        top[:] = top[np.argsort(-blended(logits, scores[top]), kind="stable")]
        orders.append(ranked.tolist())
    return orders


def _chosen(settings: SemanticSettings, role: Role, query: str, texts: Sequence[str]) -> Model:
    models = settings.present(role)
    if _is_english(query) and _is_english(" ".join(texts)):
        return models[0]
    if models[-1].is_english_only:
        raise Unusable("The models read only English. Run `webseam models --multilingual`.")
    return models[-1]


def _is_english(text: str) -> bool:
    letters = [*filter(str.isalpha, text[:20_000])]
    return sum(map(str.isascii, letters)) >= 0.9 * len(letters) and language_of(text) == "en"


@lru_cache(maxsize=8)
def load(model: Model, kind: type[Network]) -> Network:
    try:
        if not model.is_on_hub and not (
            model.folder.exists() and Manifest.read(model.folder).source == origin_of(model)
        ):
            prepare(model, Path(model.name))
        return kind(model.folder)
    except Unusable:
        raise
    except Exception as error:
        raise Unusable(f"The {model.role} is damaged. {model.remedy}") from error
