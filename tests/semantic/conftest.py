import contextlib

import pytest

from tests.semantic.tiny import write_model
from webseam.read._meaning import Ranker
from webseam.web import Settings


@pytest.fixture(autouse=True)
def store(_isolated, monkeypatch, tmp_path):
    """Switch the extra on, with no model yet."""
    monkeypatch.delenv("WEBSEAM_SEMANTIC_ENABLED")
    monkeypatch.setenv("WEBSEAM_SEMANTIC_PATH", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def folders(monkeypatch, tmp_path):
    """Name two tiny models by their folders."""
    named = {
        "embedder": write_model(tmp_path / "embedder"),
        "reranker": write_model(tmp_path / "reranker", logit=-10),
    }
    for role, folder in named.items():
        monkeypatch.setenv(f"WEBSEAM_SEMANTIC_{role.upper()}", str(folder))
    return named


@pytest.fixture
async def ranker():
    """Make rankers, with `[semantic]` settings as keywords."""
    async with contextlib.AsyncExitStack() as stack:

        def make(**table):
            made = Ranker(Settings.load(semantic={"timeout": 60, **table}))
            stack.push_async_callback(made.aclose)
            return made

        yield make
