"""How to add an extra to this very installation, keeping all that it has.

webseam is not published, so a command that named a package of ours alone could install a
stranger's. Each command here takes them from where the installed ones came from, as the installer
recorded it (PEP 610).
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

_READER = ("extract", "read")
_FOLDERS = {
    "documents": ("extract[documents]",),
    "valkey": ("web[valkey]",),
    "semantic": ("semantic",),
    "site": (*_READER, "site"),
    "postgres": (*_READER, "site", "site-postgres"),
    "mcp": (*_READER, "tool-web", "mcp"),
    "gateway": (*_READER, "tool-web", "gateway"),
    "browser": ("fetch-local", "fetch-browser"),
    **{name: (f"fetch-{name}",) for name in ("local", "jina", "firecrawl")},
}
"""The folders in `packages/` that an extra needs, its own last. Any other is a search vendor."""
_IN_THE_PLAIN_INSTALL = ("local", "tavily")
_OWN_FOLDER = re.compile(r"\bpackages/web$")


def install_hint(extra: str) -> str:
    """A sentence that says which command adds an extra, or a provider of ours, such as `mcp`."""
    try:
        command, place = _command(extra), ""
    except (LookupError, ValueError, OSError):  # The installer left no record that we can read.
        folders = (f"packages/{folder}" for folder in _missing_folders(extra))
        command, place = [*_installer(), *folders], " in a clone of webseam"
    written = subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)
    opening = "Run" if extra in _IN_THE_PLAIN_INSTALL else f"Add the extra webseam[{extra}]: run"
    return f"{opening} `{written}`{place}."


def _command(extra: str) -> list[str]:
    import tomllib  # This and urllib.request are slow to import, and a hint is seldom needed.

    receipt = Path(sys.prefix, "uv-receipt.toml")
    if receipt.exists():
        return _uv_tool_command(extra, tomllib.loads(receipt.read_text("utf-8"))["tool"])
    return [*_installer(), *map(_beside_the_installed, _missing_folders(extra))]


def _installer() -> list[str]:
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return ["pipx", "runpip", Path(sys.prefix).name, "install"]
    installed = _installed("webseam-web")
    if installed and (installed.read_text("INSTALLER") or "").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def _uv_tool_command(extra: str, tool: dict[str, Any]) -> list[str]:
    """The old `uv tool install` with the extra, since uv removes whatever a new one leaves out."""
    main, *others = tool["requirements"]
    added = []
    if main["name"] == "webseam" and not _is_wheel(_origin("webseam")):
        main = main | {"extras": sorted({*main.get("extras", ()), extra})}
    else:
        added = [_beside_the_installed(folder) for folder in _missing_folders(extra)]
    command = ["uv", "tool", "install", *(["-e"] if "editable" in main else []), _again(main)]
    if "python" in tool:
        command += ["--python", tool["python"]]
    for other in others:
        command += ["--with-editable" if "editable" in other else "--with", _again(other)]
    for requirement in added:
        command += ["--with", requirement]
    for folder in tool.get("options", {}).get("find-links", ()):
        command += ["--find-links", _path_or_url(folder)]
    return command


def _again(requirement: dict[str, Any]) -> str:
    """One entry of uv's receipt, as an argument."""
    name, extras = str(requirement["name"]), requirement.get("extras", ())
    if origin := _origin(name):
        return _requirement(name, extras, _address(origin, "requested_revision"))
    return name + _bracketed(extras) + str(requirement.get("specifier", ""))


def _missing_folders(extra: str) -> list[str]:
    *needed, own = _FOLDERS.get(extra, (f"search-{extra}",))
    return [*(folder for folder in needed if not _installed(f"webseam-{folder}")), own]


def _beside_the_installed(folder_and_extra: str) -> str:
    """A package of ours, from the clone, commit or folder of wheels that webseam-web came from."""
    folder, *extras = folder_and_extra.rstrip("]").split("[")
    name, origin = f"webseam-{folder}", _origin("webseam-web") or _origin("webseam")
    address = _address(origin, "commit_id")
    if _is_wheel(origin):
        parent, _, wheel = address.rpartition("/")
        address = f"{parent}/{name.replace('-', '_')}-{wheel.partition('-')[2]}"
    elif _OWN_FOLDER.search(address):
        address = _OWN_FOLDER.sub(f"packages/{folder}", address)
    else:
        raise LookupError("the origin is not laid out as a clone")
    return _requirement(name, extras, address)


def _requirement(name: str, extras: Iterable[str], address: str) -> str:
    if not address.startswith("file:"):
        return f"{name}{_bracketed(extras)} @ {address}"
    if not Path(path := _path_or_url(address)).exists():
        raise LookupError("the clone or the wheels are gone")
    return path + _bracketed(extras)


def _bracketed(extras: Iterable[str]) -> str:
    return f"[{','.join(extras)}]" if extras else ""


def _path_or_url(address: str) -> str:
    from urllib.request import url2pathname

    return url2pathname(urlsplit(address).path) if address.startswith("file:") else address


def _address(origin: dict[str, Any], revision: str) -> str:
    """An origin as installers take it. `revision` is the record's field to put after the `@`."""
    address = str(origin["url"]).rstrip("/")
    if vcs := origin.get("vcs_info"):
        address = f"{vcs['vcs']}+{address}" + (f"@{vcs[revision]}" if revision in vcs else "")
    folder = origin.get("subdirectory")
    return f"{address}#subdirectory={folder}" if folder else address


def _is_wheel(origin: dict[str, Any]) -> bool:
    return str(origin["url"]).endswith(".whl")


def _origin(name: str) -> dict[str, Any]:
    """Where a package was installed from. It is empty for one that was found by its name.

    A lookup in that raises `KeyError`, and the hint then speaks of a clone.
    """
    installed = _installed(name)
    return dict(json.loads((installed and installed.read_text("direct_url.json")) or "{}"))


def _installed(name: str) -> Distribution | None:
    return next(iter(distributions(name=name)), None)
