"""How the index uses the models. These stand-ins know three subjects, by their words."""

import numpy as np
import pytest

from tests.site.indexes import ask, fill, paths
from webseam.read._meaning import ByWords, Ranker, Reranked
from webseam.site import Crawler

SUBJECTS = [("folder", "directory"), ("erase", "delete"), ("bread", "loaf")]
PAGES = {
    "mail": "<h1>Mail</h1><p>A letter is read, and is then filed.</p>",
    "rye": "<h1>Rye</h1><p>The bread takes a week.</p>",
    "files": """<h1>Files</h1><p>Each has a name, an owner and a time of its last change.</p>
        <h2 id="rmtree">rmtree</h2><p>Delete a directory with all that is in it.</p>""",
}


class Models:
    name = "first"
    fails = False

    def __init__(self):
        self.embedded, self.reranked = [], []

    def vector(self, text):
        row = np.array([any(word in text.lower() for word in each) for each in SUBJECTS], "float32")
        return row / (np.linalg.norm(row) or 1)

    def embedder(self):
        return self.name

    async def embed(self, texts):
        if self.fails:
            raise ByWords("They are damaged.")
        self.embedded += texts
        return np.array([*map(self.vector, texts)])

    async def embed_query(self, query):
        return self.vector(query)

    async def rerank(self, query, candidates):
        if self.fails:
            raise ByWords("They are late.")
        self.reranked.append(query)
        return [Reranked(score + 9 * ("letter" in text), -5) for text, score in candidates[:2]]


@pytest.fixture
def models(monkeypatch, tmp_path):
    monkeypatch.setenv("WEBSEAM_SEMANTIC_ENABLED", "true")
    fake = Models()
    for method in ("embedder", "embed", "embed_query", "rerank"):
        monkeypatch.setattr(Ranker, method, staticmethod(getattr(fake, method)))
    return fake


@pytest.fixture
async def file(tmp_path):
    return await fill(tmp_path / "sites.db", os=PAGES)


async def embed(file):
    async with Crawler.load(site={"path": str(file)}) as crawler:
        return await crawler.embed()


async def test_stored_pages_gain_vectors_and_are_then_found_by_meaning(models, file):
    before = await ask(file, "how do I erase a folder")
    assert not before.sources
    assert "Pages without vectors: 3. `webseam models` adds them." in before.notice

    assert (await embed(file)).embedded == 3
    after = await ask(file, "how do I erase a folder")
    assert "os/files#rmtree" in paths(after)[:2]
    assert "vectors" not in (after.notice or "")


async def test_only_what_has_changed_is_embedded_again_unless_the_model_has(models, file):
    await embed(file)
    await fill(file, os={"rye": "<p>A loaf takes a day.</p>"})
    assert (await embed(file)).embedded == 1
    models.name = "second"
    assert "without vectors: 3" in (await ask(file, "what does a loaf take")).notice
    assert (await embed(file)).embedded == 3


async def test_the_reranker_orders_a_question_and_leaves_a_name_alone(models, file):
    await embed(file)
    assert paths(await ask(file, "how is bread read in a week"))[:2] == ["os/mail", "os/rye"]
    assert paths(await ask(file, "rmtree")) == ["os/files#rmtree"]
    assert models.reranked == ["how is bread read in a week"]


async def test_the_reranker_leaves_a_site_that_was_named_in_the_lead(models, tmp_path):
    bakery, post = "<p>Bakery bread takes a week.</p>", "<p>A letter about bread takes a week.</p>"
    # A word names a site only if several of its pages have it.
    others = {"b": "<p>Bakery hours.</p>", "c": "<p>Bakery prices.</p>"}
    file = await fill(tmp_path / "sites.db", bakery={"a": bakery, **others}, post={"a": post})
    assert paths(await ask(file, "does the bread take a week"))[0] == "post/a"
    assert paths(await ask(file, "bakery does the bread take a week"))[0] == "bakery/a"


async def test_a_page_is_no_answer_for_being_the_nearest(models, file):
    await embed(file)
    found = await ask(file, "which planet has rings")
    assert not found.sources
    assert found.notice.startswith("Nothing in the index fits.")


async def test_vectors_keep_to_the_sites_that_were_named(models, file):
    await fill(file, other={"": "<p>Nothing but the weather.</p>"})
    await embed(file)
    assert not (await ask(file, "erase a folder", indexes=("other.example",))).sources


async def test_if_the_models_fail_words_answer_and_it_is_said(models, file):
    models.fails = True
    assert (await embed(file)).notes == ["Pages left without vectors: 3. They are damaged."]
    found = await ask(file, "how long does bread take")
    assert paths(found) == ["os/rye"]
    assert found.notice.endswith("Ranked by words alone. They are late.")
