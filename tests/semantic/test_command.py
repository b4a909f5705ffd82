"""`webseam models` and `webseam providers`, with a hub on loopback that has tiny models."""

import hashlib
import json

import pytest

from tests.semantic.tiny import write_model
from tests.support.command import webseam
from tests.support.servers import NOWHERE, reply
from webseam.read._meaning import ByWords, Candidate
from webseam.semantic.catalogue import ROLES, SemanticSettings

COMMIT = "1" * 40


@pytest.fixture(autouse=True)
def hub(site, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", site.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    handler = site.RequestHandlerClass
    monkeypatch.setattr(handler, "do_HEAD", handler.do_GET, raising=False)
    for role in ROLES:
        folder = write_model(tmp_path / "hub" / role, logit=0 if role == "reranker" else None)
        listing = [{"rfilename": file.name} for file in folder.iterdir()]
        for name in (model.name for model in SemanticSettings().choices(role)):
            site.add(f"/api/models/{name}", reply({"id": name, "sha": COMMIT, "siblings": listing}))
            for file in folder.iterdir():
                site.add(f"/{name}/resolve/{COMMIT}/{file.name}", hub_file(file))
    return site


def hub_file(path):
    content = path.read_bytes()
    etag = hashlib.sha256(content).hexdigest()
    headers = {"etag": etag, "x_repo_commit": COMMIT, "content_length": len(content)}
    routes = {"GET": reply(content, **headers), "HEAD": reply(connection="close", **headers)}
    return lambda handler: routes[handler.command](handler)


def ranking():
    return json.loads(webseam("providers", "--json").stdout)["ranking"]


def checked():
    checks = json.loads(webseam("providers", "--check", "--json", PATH="/nowhere").stdout)["checks"]
    return next(f"{each['state']}: {each['detail']}" for each in checks if each["name"] == "models")


def downloads(*flags):
    done = webseam("models", *flags)
    assert done.returncode == 0, done.stderr
    return done.stderr.count("Downloading ")


async def test_only_the_command_downloads_and_only_what_is_missing_or_damaged(hub, store, ranker):
    assert ranking()["state"] == "not set up"
    assert "Ranking is by words" in webseam("providers").stdout
    assert hub.heard == []

    assert downloads() == 2
    assert all("MiniLM" in each.path for each in hub.heard)
    assert "--multilingual" in ranking()["detail"]
    asked, chinese = ranker(), [Candidate("潮水在中午最高。", 1)]
    with pytest.raises(ByWords, match="only English: run `webseam models --multilingual`"):
        await asked.order("When is high tide?", chinese)
    english = [Candidate("The tide is highest at noon.", 1)]
    assert len(await asked.rerank("When is high tide?", english * 2 + chinese)) == 3
    with pytest.raises(ByWords, match="only English"):
        await asked.rerank("When is high tide?", english + chinese * 2)

    assert downloads("--multilingual") == 2
    assert await asked.order("When is high tide?", chinese) == [0]

    next(store.glob("mmarco*/model.onnx")).write_bytes(b"")
    assert checked().startswith("failed: The reranker is damaged: run `webseam models`")
    assert downloads() == 1
    assert checked().startswith("ok: ")
    assert len([*store.iterdir()]) == 4


def test_a_folder_needs_no_hub(folders, hub):
    assert (downloads(), hub.heard) == (0, [])


FAILURES = {
    "no such model": ({"WEBSEAM_SEMANTIC_RERANKER": "acme/absent"},  "(HTTP 404). Check the name"),
    "no network":    ({"HF_ENDPOINT": f"http://me:secret@{NOWHERE}"}, "Check the network"),
    "no folder":     ({"WEBSEAM_SEMANTIC_RERANKER": "./absent"},     "correct [semantic] reranker"),
    "no store":      ({"WEBSEAM_SEMANTIC_PATH": __file__},           "set [semantic] path"),
    "wrong kind":    ({"WEBSEAM_SEMANTIC_RERANKER": "./hub/embedder"}, "not work as the reranker"),
}  # fmt: skip


@pytest.mark.parametrize(("environ", "said"), FAILURES.values(), ids=list(FAILURES))
def test_a_failure_has_its_remedy_and_leaves_nothing(environ, said, store, tmp_path):
    done = webseam("models", cwd=tmp_path, **environ)
    assert (done.returncode, [*store.glob("*")]) == (1, [])
    assert said in done.stderr
    assert "secret" not in done.stderr
