"""`webseam models` and `webseam providers`, with a hub on loopback that has tiny models."""

import contextlib
import hashlib
import json
import os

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
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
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


@pytest.fixture
def command(command, monkeypatch):
    """The hub's client reads HF_ENDPOINT once in a process, so here each call is given it."""
    import huggingface_hub as client

    download = client.hf_hub_download

    def model_info(*args, **options):
        return client.HfApi(os.environ["HF_ENDPOINT"]).model_info(*args, **options)

    def hf_hub_download(*args, **options):
        return download(*args, endpoint=os.environ["HF_ENDPOINT"], **options)

    monkeypatch.setattr(client, "model_info", model_info)
    monkeypatch.setattr(client, "hf_hub_download", hf_hub_download)
    return command


def ranking(command):
    return json.loads(command("providers", "--json").stdout)["ranking"]


def checked():
    done = webseam("providers", "--check", "--json", PATH="/nowhere", WEBSEAM_TAVILY_BASE_URL="")
    checks = json.loads(done.stdout)["checks"]
    return next(f"{each['state']}: {each['detail']}" for each in checks if each["name"] == "models")


def downloads(run, *flags):
    done = run("models", *flags)
    assert done.returncode == 0, done.stderr
    return done.stderr.count("Downloading ")


async def test_only_the_command_downloads_and_only_what_is_missing_or_damaged(
    hub, store, ranker, command
):
    assert ranking(command)["state"] == "not set up"
    assert "Ranking is by words" in command("providers").stdout
    assert hub.heard == []

    assert downloads(command) == 2
    assert all("MiniLM" in each.path for each in hub.heard)
    assert "--multilingual" in ranking(command)["detail"]
    asked, chinese = ranker(), [Candidate("潮水在中午最高。", 1)]
    with pytest.raises(ByWords, match="only English: run `webseam models --multilingual`"):
        await asked.order("When is high tide?", chinese)
    english = [Candidate("The tide is highest at noon.", 1)]
    assert len(await asked.rerank("When is high tide?", english * 2 + chinese)) == 3
    with pytest.raises(ByWords, match="only English"):
        await asked.rerank("When is high tide?", english + chinese * 2)

    assert downloads(command, "--multilingual") == 2
    assert await asked.order("When is high tide?", chinese) == [0]

    next(store.glob("mmarco*/model.onnx")).write_bytes(b"")
    assert checked().startswith("failed: The reranker is damaged: run `webseam models`")
    assert downloads(webseam) == 1  # This process holds the model as it was.
    assert checked().startswith("ok: ")
    assert len([*store.iterdir()]) == 4


def test_a_folder_needs_no_hub(folders, hub, command):
    assert (downloads(command), hub.heard) == (0, [])


FAILURES = {
    "no such model": ({"WEBSEAM_SEMANTIC_RERANKER": "acme/absent"},  "(HTTP 404). Check the name"),
    "no network":    ({"HF_ENDPOINT": f"http://me:secret@{NOWHERE}"}, "Check the network"),
    "no folder":     ({"WEBSEAM_SEMANTIC_RERANKER": "./absent"},     "correct [semantic] reranker"),
    "no store":      ({"WEBSEAM_SEMANTIC_PATH": __file__},           "set [semantic] path"),
    "wrong kind":    ({"WEBSEAM_SEMANTIC_RERANKER": "./hub/embedder"}, "not work as the reranker"),
}  # fmt: skip


@pytest.mark.parametrize(("environ", "said"), FAILURES.values(), ids=list(FAILURES))
def test_a_failure_has_its_remedy_and_leaves_nothing(environ, said, store, command):
    with contextlib.chdir(store.parent):
        done = command("models", **environ)
    assert (done.returncode, [*store.glob("*")]) == (1, [])
    assert said in done.stderr
    assert "secret" not in done.stderr
