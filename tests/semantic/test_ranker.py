"""The one process that holds the models, and each way of falling back to words."""

import asyncio
import sys

import pytest

from tests.semantic.tiny import WIDTH
from tests.support.processes import children_running
from webseam.read._meaning import ByWords, Candidate, host
from webseam.web import WebError
from webseam.web._runtime.deadline import deadline

QUERY = "When is high tide?"
CANDIDATES = [Candidate("Cats purr \ud83d", 0.1), Candidate("High tide is at noon", 1)]


def holders():
    return children_running("_meaning")


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        ({}, "run `webseam models`"),
        ({"embedder": "acme/embedder"}, "run `webseam models`"),
        ({"embedder": "/absent"}, "correct [semantic] embedder"),
    ],
)
async def test_missing_models_start_no_process(table, remedy, ranker, store):
    with pytest.raises(ByWords) as caught:
        await ranker(**table).order(QUERY, CANDIDATES)
    assert caught.value.notice.startswith("Ranked by words alone. ")
    assert remedy in caught.value.notice
    assert not holders()
    assert not store.exists()


def test_it_is_off_when_told_or_not_installed(ranker, monkeypatch):
    assert ranker().is_on
    assert not ranker(enabled=False).is_on
    monkeypatch.setitem(sys.modules, "webseam.semantic", None)
    assert not ranker().is_on


async def test_one_process_serves_every_user_and_thread_until_the_last_closes(ranker, folders):
    first, second = ranker(), ranker()
    elsewhere = asyncio.to_thread(asyncio.run, second.order(QUERY, CANDIDATES))
    *orders, vectors = await asyncio.gather(
        first.order(QUERY, CANDIDATES), elsewhere, first.embed(["tide"] * 70)
    )
    assert (orders, vectors.shape) == ([[1, 0], [1, 0]], (70, WIDTH))
    [holder] = holders()
    assert not holder.net_connections()
    await first.aclose()
    assert holders() == [holder]
    await second.aclose()
    assert not holders()


async def test_a_late_process_is_kept_and_a_dead_or_hung_one_replaced(ranker, folders, monkeypatch):
    patient, hasty = ranker(), ranker(timeout=0.05)
    await patient.check()
    [holder] = holders()

    holder.suspend()
    with pytest.raises(ByWords, match=r"took over 0\.05 s"):
        await hasty.order(QUERY, CANDIDATES[:1])
    with pytest.raises(ByWords, match="took over"):  # The caller's own deadline is nearer.
        async with deadline(1, WebError("Too late.")):
            await patient.order(QUERY, CANDIDATES[:1])
    holder.resume()
    assert await patient.order(QUERY, CANDIDATES) == [1, 0]
    assert holders() == [holder]

    holder.suspend()
    with monkeypatch.context() as patch, pytest.raises(ByWords, match="failed"):
        patch.setattr(host, "_HUNG_SECONDS", 0.05)
        await patient.order(QUERY, CANDIDATES)
    assert await patient.order(QUERY, CANDIDATES) == [1, 0]
    assert holder not in holders()


async def test_a_damaged_model_is_reported_and_works_once_it_is_mended(ranker, folders):
    weights = folders["reranker"] / "model.safetensors"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:1000])
    asked = ranker()
    with pytest.raises(ByWords, match="The reranker is damaged"):
        await asked.rerank(QUERY, CANDIDATES)
    weights.write_bytes(whole)
    assert [each.relevance for each in await asked.rerank(QUERY, CANDIDATES)] == [-10, -10]
