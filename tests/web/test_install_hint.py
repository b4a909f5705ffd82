"""The hint for an extra fits the records that each installer leaves."""

import json
import shlex
import sys
import tomllib
from importlib.metadata import distributions

import pytest

from tests.support.command import ROOT
from webseam.web._runtime import install

PACKAGES = ROOT / "packages"
PLAIN = ("webseam", "web", "text", "fetch-local", "extract", "read", "tool-web", "search-tavily")
GIT = "https://git.example/webseam"


def clone(folder):
    return {"url": (PACKAGES / folder).as_uri(), "dir_info": {}}


def git(folder):
    vcs = {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}
    return {"url": GIT, "vcs_info": vcs, "subdirectory": f"packages/{folder}"}


def wheels(folder):
    return {"url": f"https://wheels.example/{name_of(folder).replace('-', '_')}-1-py3-none-any.whl"}


def gone(folder):
    return {"url": f"file:///gone/packages/{folder}", "dir_info": {}}


def name_of(folder):
    return folder if folder == "webseam" else f"webseam-{folder}"


@pytest.fixture
def command_for(tmp_path, monkeypatch):
    """Lay out an installation, and give the words of the command that adds an extra to it."""
    prefix = tmp_path / "webseam"
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "executable", "python")
    monkeypatch.setattr(
        install, "distributions", lambda name: distributions(name=name, path=[str(prefix)])
    )

    def words(extra, origin, installer="pip", folders=PLAIN, files=()):
        for folder in folders:
            info = prefix / f"{name_of(folder).replace('-', '_')}-1.dist-info"
            info.mkdir(parents=True)
            (info / "INSTALLER").write_text(installer)
            (info / "direct_url.json").write_text(json.dumps(origin(folder)))
        for name, text in dict(files).items():
            (prefix / name).write_text(text)
        command = install.install_hint(extra).split("`")[1]
        return " ".join(shlex.split(command)).replace(str(PACKAGES), "$P")

    return words


PINNED = f"git+{GIT}@abc123#subdirectory=packages"
PIP, UV = "python -m pip install", "uv pip install --python python"
IN_A_VENV = [
    ("mcp",       clone,        "pip", f"{PIP} $P/mcp"),
    ("documents", clone,        "uv",  f"{UV} $P/extract[documents]"),
    ("site",      git,          "pip", f"{PIP} webseam-site @ {PINNED}/site"),
    ("jina",      wheels,       "pip", f"{PIP} webseam-fetch-jina @ {wheels('fetch-jina')['url']}"),
    ("mcp",       gone,         "pip", f"{PIP} packages/mcp"),
    ("mcp",       lambda _: {}, "uv",  f"{UV} packages/mcp"),
]  # fmt: skip


@pytest.mark.parametrize(("extra", "origin", "installer", "command"), IN_A_VENV)
def test_in_a_venv_it_comes_from_beside_the_rest(extra, origin, installer, command, command_for):
    assert command_for(extra, origin, installer) == command


def test_pipx_is_asked_to_reach_its_own_environment(command_for):
    command = command_for("mcp", clone, files={"pipx_metadata.json": "{}"})
    assert command == "pipx runpip webseam install $P/mcp"


RECEIPT = """[tool]
requirements = [{ name = "webseam", extras = ["mcp"] }, { name = "acme", specifier = ">=2" }]
"""
AS_A_TOOL = [
    (clone, "$P/webseam[mcp,site] --with acme>=2"),
    (git, f"webseam[mcp,site] @ git+{GIT}@main#subdirectory=packages/webseam --with acme>=2"),
    (
        wheels,
        f"webseam[mcp] @ {wheels('webseam')['url']} --with acme>=2 --with webseam-site @ "
        + wheels("site")["url"],
    ),
]


@pytest.mark.parametrize(("origin", "arguments"), AS_A_TOOL, ids=["clone", "git", "wheels"])
def test_a_uv_tool_keeps_its_extras_and_plugins(origin, arguments, command_for):
    command = command_for("site", origin, "uv", files={"uv-receipt.toml": RECEIPT})
    assert command == f"uv tool install {arguments}"


def project(folder):
    return tomllib.loads((PACKAGES / folder / "pyproject.toml").read_text())["project"]


def ours_among(requirements):
    names = (each.translate(str.maketrans("[=>", "   ")).split()[0] for each in requirements)
    return {name.removeprefix("webseam-") for name in names if name.startswith("webseam-")}


EXTRAS = {k: v for k, v in project("webseam")["optional-dependencies"].items() if k != "all"}


@pytest.mark.parametrize("extra", EXTRAS)
def test_no_package_of_ours_is_left_for_pip_to_find_by_name(extra, command_for):
    paths = command_for(extra, clone, folders=["web", "text"]).removeprefix(PIP).split()
    named = {path.removeprefix("$P/").partition("[")[0] for path in paths}
    needed = [*EXTRAS[extra], *(each for f in named for each in project(f)["dependencies"])]
    assert ours_among(needed) <= {*named, "web", "text"}
