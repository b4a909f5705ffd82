"""`Ranker`: what `find`, `read` and `site` ask of the models."""

import asyncio
import logging
import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from webseam.web import Settings
from webseam.web._runtime.deadline import time_left

from .host import host

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from webseam.semantic.catalogue import Models
    from webseam.semantic.fusion import Scores

_log = logging.getLogger("webseam.semantic")

_BATCH = 32  # Of texts to embed. A query waits for one batch at most.
_MAX_TEXT_CHARS = 4000


class ByWords(Exception):
    """The models are missing, damaged or late, so words must do."""

    @property
    def notice(self) -> str:
        """What the answer has to say."""
        return f"Ranked by words alone. {self}"


class Candidate(NamedTuple):
    text: str
    """With its headings in front."""
    score: float
    """Its score so far, which is 0 if no word matches."""


class Reranked(NamedTuple):
    score: float
    """What to sort by. It means nothing beside the scores of another call."""
    relevance: float
    """The reranker's own logit: above 0 for a plain answer. A paraphrase may get far less."""


class Ranker:
    """Ranks by meaning. Ask it only if it `is_on`; every question may raise `ByWords`."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.is_on = False
        """Whether the extra is installed and not switched off. Its models may still be missing."""
        if find_spec("webseam.semantic"):
            from webseam.semantic.catalogue import SemanticSettings as Table

            self._settings = settings.table("semantic", Table) if settings else Table()
            self.is_on = self._settings.enabled

    async def order(self, query: str, candidates: Sequence[Candidate]) -> list[int]:
        """The indexes of the candidates that words or meaning support, best first."""
        if not candidates:
            return []
        return list(await self._ask("order", _readable(query), _plain(candidates)))

    async def rerank(self, query: str, candidates: Sequence[Candidate]) -> list[Reranked]:
        """The reranker's view of the first candidates, some twenty, blended with their scores."""
        if not candidates:
            return []
        pairs = await self._ask("rerank", _readable(query), _plain(candidates))
        return [Reranked(*pair) for pair in pairs]

    def embedder(self) -> str:
        """The name to store with vectors. Those of different names cannot be compared."""
        return self._models().embedders[-1].version

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """A row of length 1 for each text. This takes as long as it needs."""
        import numpy as np

        rows = []
        for start in range(0, len(texts), _BATCH):
            batch = [*map(_readable, texts[start : start + _BATCH])]
            rows += await self._run("embed", batch, False)
        return np.array(rows, np.float32)

    async def embed_query(self, query: str) -> "NDArray[np.float32]":
        """The vector whose product with a text's is their cosine."""
        import numpy as np

        return np.array((await self._ask("embed", [_readable(query)], True))[0], np.float32)

    @staticmethod
    def fuse(by_words: "Scores", cosines: "Scores", weight: float) -> "NDArray[np.float64]":
        """One score from two. Give every text, since the usual cosine is taken off."""
        from webseam.semantic.fusion import fused

        return fused(by_words, cosines, weight)

    async def check(self) -> str:
        """Load and run every model that is there, and say so."""
        return f"Loaded and ran {await self._run('check')} models"

    async def aclose(self) -> None:
        await host.leave(self)

    async def _ask(self, job: str, *arguments: object) -> Any:
        """Run a job that somebody waits for, leaving them the time to answer by words."""
        seconds = min(self._settings.timeout, 0.8 * time_left())
        try:
            async with asyncio.timeout(seconds):
                return await self._run(job, *arguments)
        except TimeoutError:
            raise ByWords(f"The models took over {max(seconds, 0):.2g} s.") from None

    async def _run(self, job: str, *arguments: object) -> Any:
        started = time.monotonic()
        reply = await host.run(self, job, (self._models(), *arguments))
        _log.info("models: %s took %.2f s", job, time.monotonic() - started)
        if "value" in reply:
            return reply["value"]
        failure = f"The models failed ({reply.get('failure')}): run `webseam models`."
        raise ByWords(reply.get("unusable", failure))

    def _models(self) -> "Models":
        from webseam.semantic.catalogue import Unusable

        try:
            return self._settings.present()
        except Unusable as error:
            raise ByWords(str(error)) from None


def _plain(candidates: Sequence[Candidate]) -> list[tuple[str, float]]:
    """Without our class, which the other process would have to import."""
    return [(_readable(text), float(score)) for text, score in candidates]


def _readable(text: str) -> str:
    """Of bounded length, and without half of a surrogate pair, which a tokenizer refuses."""
    return text[:_MAX_TEXT_CHARS].encode(errors="replace").decode()
