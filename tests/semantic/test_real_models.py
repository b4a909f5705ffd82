"""The real models, which `make test-semantic` downloads into `.tools/models`."""

import pytest

from tests.site.indexes import ask, fill, paths
from tests.support.command import ROOT
from tests.support.servers import reply
from webseam.read._meaning import Candidate
from webseam.site import Crawler

pytestmark = pytest.mark.models

STORE = ROOT / ".tools/models"
multilingual = pytest.mark.skipif(
    not any(STORE.glob("*multilingual*")), reason="Run make test-semantic MODELS=--multilingual."
)

ENGLISH = [
    "Visitors may leave their cars behind the chandlery for up to three days.",
    "Drinking water is available from the taps on every pontoon.",
    "Dogs must be kept on a lead at all times.",
    "The lock is closed for repairs during the first week of March.",
    "A berth costs 28 pounds a night, which includes electricity.",
    "Dial 999 and ask for the coastguard if somebody falls overboard.",
]
CHINESE = [
    "访客可以把汽车停在商店后面，最多三天。",
    "每个浮桥上的水龙头都提供饮用水。",
    "狗必须始终拴上牵引绳。",
    "船闸在三月的第一周关闭维修。",
    "泊位每晚收费二十八英镑，包含电费。",
    "如果有人落水，请立即打电话给海岸警卫队。",
]
QUESTIONS = {
    "Where can I park my vehicle?": 0,
    "Can I bring my puppy?": 2,
    "What should I do in an emergency?": 5,
    "What is the price of staying overnight?": 4,
}


@pytest.fixture(autouse=True)
def _real(store, monkeypatch):
    monkeypatch.setenv("WEBSEAM_SEMANTIC_PATH", str(STORE))


async def test_the_reranker_gives_its_published_scores(ranker):
    """The model's card has 8.61 and -4.32 for these. Eight bits move them a little."""
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    candidates = [Candidate(text, 0) for text in texts]
    scores = await ranker().rerank("How many people live in Berlin?", candidates)
    assert [each.relevance for each in scores] == pytest.approx([8.61, -4.32], abs=0.25)


@pytest.mark.parametrize("texts", [ENGLISH, pytest.param(CHINESE, marks=multilingual)])
async def test_a_question_finds_an_answer_that_has_none_of_its_words(texts, ranker):
    asked = ranker()
    vectors, candidates = await asked.embed(texts), [Candidate(text, 0) for text in texts]
    for question, answer in QUESTIONS.items():
        assert (vectors @ await asked.embed_query(question)).argmax() == answer
        assert (await asked.order(question, candidates))[:1] == [answer], question
    assert await asked.order("How do I bake sourdough bread?", candidates) == []


@pytest.mark.parametrize("texts", [ENGLISH, pytest.param(CHINESE, marks=multilingual)])
async def test_find_answers_by_meaning_or_says_that_it_cannot(texts, load, site, monkeypatch):
    paragraphs = [f"{each} ({n})" for n in range(50) for each in texts if each != texts[2]]
    paragraphs.insert(170, texts[2])
    url = site.add("/harbour", reply("\n\n".join(paragraphs), type="text/plain; charset=utf-8"))
    arguments = {"url": url, "find": "Are dogs allowed?" if texts is CHINESE else "Can pets come?"}

    monkeypatch.setenv("WEBSEAM_SEMANTIC_TIMEOUT", "60")
    found = (await load().call("web_fetch", arguments)).text
    assert texts[2] in found
    assert "words alone" not in found

    monkeypatch.setenv("WEBSEAM_SEMANTIC_PATH", str(STORE / "absent"))
    found = (await load().call("web_fetch", arguments)).text
    assert texts[2] not in found
    assert "Ranked by words alone" in found


@pytest.mark.parametrize("texts", [ENGLISH, pytest.param(CHINESE, marks=multilingual)])
async def test_an_index_gains_vectors_and_answers_by_them(texts, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBSEAM_SEMANTIC_TIMEOUT", "60")
    pages = {str(number): f"<p>{text}</p>" for number, text in enumerate(texts)}
    file = await fill(tmp_path / "sites.db", port=pages)
    async with Crawler.load(site={"path": str(file)}) as crawler:
        assert (await crawler.embed()).embedded == len(texts)
        for question, answer in QUESTIONS.items():
            assert paths(await ask(file, question))[:1] == [f"port/{answer}"], question
        assert paths(await ask(file, "How do I bake sourdough bread?")) == []
