"""Install as users will, outside the checkout. `make dist-test` runs these; they need an index."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.extract import composed
from tests.semantic.tiny import write_model
from tests.support.command import ROOT, webseam
from tests.support.servers import NOWHERE, reply

pytestmark = [pytest.mark.dist, pytest.mark.timeout(900)]

UV = os.environ.get("UV", "uv")
PROJECTS = {
    project["project"]["name"]: project
    for project in (
        tomllib.loads(p.read_text()) for p in sorted(ROOT.glob("packages/*/pyproject.toml"))
    )
}
SEARCH = """
from webseam.web import BlockingWebService
with BlockingWebService.load() as web:
    print(web.search("tides").sources[0].url)
"""


def run(*command, cwd=None, **environ):
    environ = {**os.environ, "UV_PYTHON": sys.executable, **environ}
    for name in ("VIRTUAL_ENV", *(["UV_PYTHON"] if "pip" in command else [])):
        environ.pop(name, None)
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, cwd=cwd, env=environ
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, site, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")
    site.add("/search", reply({"results": [{"url": f"{site.url}/page"}]}))
    site.add("/page", reply("<h1>Tides</h1><p>The Moon pulls on the oceans."))
    monkeypatch.setenv("WEBSEAM_TAVILY_BASE_URL", site.url)


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org")
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def wheels(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    run(UV, "build", "--all-packages", "--out-dir", folder, cwd=clone)
    run(
        UV,
        "build",
        "--wheel",
        "--out-dir",
        folder,
        shutil.copytree(
            clone / "docs/examples/webseam-acme", tmp_path_factory.mktemp("plugin") / "acme"
        ),
    )
    return {wheel.name.split("-")[0].replace("_", "-"): wheel for wheel in folder.glob("*.whl")}


@pytest.fixture
def install(wheels, tmp_path):
    """Make an environment with these distributions. Ours can only come from our wheels."""

    def into_new_environment(*names):
        pins = tmp_path / "ours.txt"
        pins.write_text("".join(f"{name} @ {wheel.as_uri()}\n" for name, wheel in wheels.items()))
        run(UV, "venv", "env")
        run(UV, "pip", "install", "--python", "env", "--constraints", pins, *names)
        return tmp_path / "env/bin"

    return into_new_environment


def searches_and_fetches(program):
    found = json.loads(webseam("search", "tides", "--json", program=program).stdout)
    page = webseam("fetch", found["sources"][0]["url"], "--allow-private", program=program)
    return "# Tides\n\nThe Moon pulls on the oceans." in page.stdout


@pytest.mark.parametrize("name", PROJECTS)
def test_each_wheel_is_whole_and_works_with_only_what_it_declares(name, wheels, install):
    module = PROJECTS[name]["tool"]["uv"]["build-backend"]["module-name"]
    with zipfile.ZipFile(wheels[name]) as wheel:
        files = wheel.namelist()
        metadata = wheel.read(next(f for f in files if f.endswith("/METADATA"))).decode()
    assert f"{module.replace('.', '/')}/py.typed" in files
    assert any(file.endswith("licenses/LICENSE") for file in files)
    assert f"\n# {name}\n" in metadata
    assert not {"webseam/__init__.py", "webseam/search/__init__.py"} & set(files)
    import_all = (
        f"import importlib, pkgutil, {module} as top\n"
        f"for each in pkgutil.walk_packages(top.__path__, '{module}.'):\n"
        "    importlib.import_module(each.name)"
    )
    extras = PROJECTS[name]["project"].get("optional-dependencies", {}) if name != "webseam" else {}
    run(install(name, *(f"{name}[{extra}]" for extra in extras)) / "python", "-c", import_all)


def test_the_extractor_brings_its_weights(install):
    page = ROOT / "docs/examples/site/tides.html"
    script = f"from webseam.extract import extract; print(extract(open({str(page)!r}).read()).text)"
    text = run(install("webseam-extract") / "python", "-c", script)
    assert "two high tides" in text
    assert "Sign in" not in text


def test_pip_installs_one_provider_and_nothing_heavy(clone, site, tmp_path):
    run(sys.executable, "-m", "venv", "env")
    pip = tmp_path / "env/bin/pip"
    run(pip, "install", "packages/text", "packages/web", "packages/search-exa", cwd=clone)
    exa = {"EXA_API_KEY": "key", "WEBSEAM_EXA_BASE_URL": site.url}
    assert run("env/bin/python", "-c", SEARCH, **exa) == f"{site.url}/page\n"
    installed = {each["name"].lower() for each in json.loads(run(pip, "list", "--format=json"))}
    assert installed & {*PROJECTS} == {"webseam-text", "webseam-web", "webseam-search-exa"}
    assert not installed & {"selectolax", "lxml", "numpy", "w3lib", "starlette", "uvicorn", "mcp"}

    run(pip, "install", "packages/search-tavily", cwd=clone)
    run(pip, "uninstall", "--yes", "webseam-search-exa")
    assert run("env/bin/python", "-c", SEARCH) == f"{site.url}/page\n"


DOCUMENTED = re.findall(r"^pip install (.*?) +#", (ROOT / "docs/install.md").read_text(), re.M)


@pytest.mark.parametrize("arguments", DOCUMENTED)
def test_a_documented_pip_command_leaves_none_of_ours_to_the_index(arguments, clone):
    words = run("bash", "-c", f"echo {arguments}", cwd=clone).split()
    named = {"webseam-" + re.match(r"packages/([\w-]+)", word)[1] for word in words}
    named = {name.removesuffix("-webseam") for name in named}
    needs = (need for name in named for need in PROJECTS[name]["project"]["dependencies"])
    assert {re.match(r"[\w-]+", need)[0] for need in needs if need.startswith("webseam")} <= named


def hinted_command(message):
    """The command that a message advises, with the uv that these tests use."""
    program, *arguments = shlex.split(re.search(r"run `(.+?)`", message)[1])
    return UV if program == "uv" else program, *arguments


def test_a_key_without_its_extra_sends_no_query_and_the_hint_mends_that(install, site):
    program = install("webseam") / "webseam"
    for extra, setting in {
        "searxng": {"WEBSEAM_SEARXNG_BASE_URL": site.url},
        "exa": {"EXA_API_KEY": "key"},
    }.items():
        done = webseam("search", "tides", program=program, **setting)
        assert (done.returncode, site.heard) == (1, [])
        assert f"webseam[{extra}]" in done.stderr

    run(*hinted_command(done.stderr))
    exa = {"EXA_API_KEY": "key", "WEBSEAM_EXA_BASE_URL": site.url}
    assert "from exa" in webseam("search", "tides", program=program, **exa).stdout


def test_following_one_hint_after_another_keeps_a_uv_tools_extras(clone, site, tmp_path):
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    run(UV, "tool", "install", "./packages/webseam", cwd=clone, **folders)
    program = tmp_path / "bin/webseam"
    commands = (["mcp"], ["map", f"{site.url}/page", "--allow-private"])
    for args in commands:
        run(*hinted_command(webseam(*args, program=program).stderr), **folders)
    assert [webseam(*args, program=program).returncode for args in commands] == [0, 0]


def test_the_wheels_search_and_fetch_and_say_how_to_get_an_extra(install, site):
    program = install("webseam") / "webseam"
    assert searches_and_fetches(program)
    for extra, args in {
        "mcp": ["mcp"],
        "gateway": ["serve"],
        "site": ["map", site.url],
        "semantic": ["models"],
        "browser": ["fetch", site.url, "--provider=browser"],
        "jina": ["fetch", site.url, "--provider=jina"],
        "exa": ["search", "q", "--provider=exa"],
    }.items():
        done = webseam(*args, program=program)
        assert done.returncode
        assert f"webseam[{extra}]" in done.stderr


HEAVY = {
    "webseam-fetch-browser", "webseam-site", "playwright", "liteparse", "firecrawl-anydoc",
    "valkey", "prometheus-client", "starlette", "uvicorn", "mcp", "onnxruntime", "tokenizers",
    "psycopg",
}  # fmt: skip
WORDS = "The lock opens at noon."
PDF = composed.pdf(composed.lines(WORDS))
DOCX = composed.docx(composed.paragraph(composed.run(WORDS)))


def installed_in(folder):
    listed = run(UV, "pip", "list", "--format=json", "--python", folder / "python")
    return {each["name"].lower() for each in json.loads(listed)}


def test_the_plain_install_is_light_and_reads_a_pdf_as_text(install):
    folder = install("webseam")
    program = folder / "webseam"
    assert not installed_in(folder) & HEAVY
    assert WORDS in webseam("extract", "-", input=PDF, program=program).stdout
    assert "documents" in webseam("extract", "-", input=DOCX, program=program).stderr
    store = {"WEBSEAM_STORE_URL": f"valkey://{NOWHERE}"}
    assert "webseam[valkey]" in webseam("providers", program=program, **store).stderr


ROUTED = """
import httpx
from webseam.read import BlockingWebReader
issue = {"number": 1, "title": "Late", "body": "In **March**.", "comments": 0}
mock = httpx.MockTransport(lambda request: httpx.Response(200, json=issue))
with BlockingWebReader.load(wrap_transport=lambda _: mock) as reader:
    print(reader.read("https://github.com/port/tides/issues/1").markdown)
"""


def test_the_plain_install_reads_github_by_its_route(install):
    assert run(install("webseam") / "python", "-c", ROUTED).endswith("\n\nIn **March**.\n")


def test_each_extra_brings_what_it_names_and_all_has_them_all(install):
    extras = PROJECTS["webseam"]["project"]["optional-dependencies"]
    singles = {need for name, needs in extras.items() if name != "all" for need in needs}
    assert set(extras["all"]) == singles

    folder = install("webseam[documents,valkey]")
    program = folder / "webseam"
    assert installed_in(folder) & HEAVY == {"liteparse", "firecrawl-anydoc", "valkey"}
    assert WORDS in webseam("extract", "-", input=DOCX, program=program).stdout
    assert webseam("providers", program=program, WEBSEAM_STORE_URL=f"valkey://{NOWHERE}").stdout


@pytest.mark.parametrize(
    ("extra", "words"), [("site", "webseam[postgres]"), ("postgres", "Connection refused")]
)
def test_the_postgres_extra_brings_a_driver_that_loads(extra, words, install):
    program = install(f"webseam[{extra}]") / "webseam"
    down = {"WEBSEAM_SITE_URL": f"postgresql://{NOWHERE}/index"}
    assert words in webseam("index", "--list", program=program, **down).stderr


def test_the_semantic_extra_runs_a_model_without_pytorch(install, tmp_path):
    folder = install("webseam[semantic]")
    assert "torch" not in installed_in(folder)
    settings = {
        "WEBSEAM_SEMANTIC_EMBEDDER": str(write_model(tmp_path / "embedder")),
        "WEBSEAM_SEMANTIC_RERANKER": str(write_model(tmp_path / "reranker", logit=0)),
        "WEBSEAM_SEMANTIC_PATH": str(tmp_path / "models"),
    }
    done = webseam("providers", "--check", program=folder / "webseam", **settings)
    assert "Loaded and ran 2 models" in done.stdout


@pytest.mark.browser
def test_the_browsers_wheel_brings_its_scripts(install, site):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not on the PATH.")
    script = "document.querySelector('#app').innerText = 'Drawn by ' + 'a script.'"
    url = site.add("/app", reply(f"<div id=app></div><script type=module>{script}</script>"))
    program = install("webseam[browser]") / "webseam"
    assert "Drawn by a script." in webseam("fetch", url, "--allow-private", program=program).stdout


def test_uv_installs_the_tool_with_its_extras_from_a_git_url(clone, site, tmp_path):
    source = f"webseam[all] @ git+{clone.as_uri()}#subdirectory=packages/webseam"
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    run(UV, "tool", "install", source, **folders)
    program = tmp_path / "bin/webseam"
    assert searches_and_fetches(program)
    rows = json.loads(webseam("providers", "--json", program=program).stdout)["providers"]
    assert all(row["installed"] and not row["failed"] for row in rows)
    assert webseam("mcp", program=program).returncode == 0
    assert "http://" in webseam("serve", "--upstream", "x", program=program).stderr

    index = {"WEBSEAM_SITE_PATH": str(tmp_path / "index.db"), "program": program}
    assert webseam("index", f"{site.url}/page", "--allow-private", **index).returncode == 0
    assert "The Moon pulls" in webseam("search", "moon", "--provider=site", **index).stdout


def test_a_strangers_plugin_works_through_the_command_line(install, site, monkeypatch):
    program = install("webseam", "webseam-acme") / "webseam"
    settings = {
        "ACME_API_KEY": "key",
        "WEBSEAM_ACME_BASE_URL": site.url,
        "WEBSEAM_ACME_SHELF": "hr",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    site.add("/search", reply({"hits": [{"link": "https://acme.example/leave", "name": "Leave"}]}))
    assert "1. Leave\n" in webseam("search", "leave", program=program).stdout
    assert site.heard[0].params == {"q": "leave", "shelf": "hr"}

    fetch = ("fetch", "https://acme.example/leave", "--provider", "acme")
    assert "The Moon pulls" in webseam(*fetch, program=program).stdout
    site.add("/page", reply(status=423))
    assert webseam(*fetch, program=program).stderr.startswith("ACME_LOCKED: ")
