"""Windows' own Python under Wine, with the built wheels in a virtual environment.

Python and Wine's prefix are kept in `.tools/windows`, and the rest is made anew for each run.
"""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

from tests.support.command import ROOT

UV = os.environ.get("UV", "uv")
HOME = ROOT / ".tools/windows"
PYTHON = HOME / "python"
VERSION = "3.11"  # From 3.12, the platform module calls a function that Wine 8 lacks.


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


ADDR_NO_RANDOMIZE = 0x40000  # Of Linux's personality(2), which child processes inherit.
ENVIRONMENT = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    # Wine is to download no .NET or browser, and its own C library lacks functions of numpy's.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b",
    "WINEPATH": ";".join(map(windows_path, (PYTHON, PYTHON / "Library/bin"))),
    "PYTHONDONTWRITEBYTECODE": "",
}


def _run(*command):
    done = subprocess.run(
        list(map(str, command)), input=b"", capture_output=True, env=os.environ | ENVIRONMENT
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")


def start():
    """Set up what is missing, and keep Wine's server running, which saves seconds a command."""
    # Or one start in several hundred finds the heap where Wine needs room, and exits in silence.
    ctypes.CDLL(None).personality(ADDR_NO_RANDOMIZE)
    library = PYTHON / "bcryptprimitives.dll"
    if not library.exists():
        channel = ("--override-channels", "-c", "conda-forge", "--platform", "win-64")
        _run("micromamba", "create", "--yes", "--prefix", PYTHON, *channel, f"python={VERSION}")
        source = Path(__file__).with_name("ProcessPrng.c")
        _run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32")
    (HOME / "prefix").mkdir(exist_ok=True)
    # These leave processes behind, which would hold a pipe open.
    for command in (["wineserver", "--persistent=60"], ["wine", "winecfg", "-v", "win10"]):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=os.environ | ENVIRONMENT, **quiet)


def stop():
    """End the server of our own prefix, and with it whatever a failed test left running."""
    _run("wineserver", "--kill")


def install(folder):
    """Build the wheels, install them with every extra, and return the path of `webseam.exe`."""
    wheels, venv = folder / "wheels", folder / "venv"
    _run(UV, "build", "--project", ROOT, "--all-packages", "--wheel", "--out-dir", wheels)
    _run("wine", PYTHON / "python.exe", "-m", "venv", "--without-pip", windows_path(venv))

    [command] = wheels.glob("webseam-*.whl")
    pins = folder / "ours.txt"
    names = {wheel: wheel.name.split("-")[0] for wheel in wheels.glob("*.whl")}
    pins.write_text("".join(f"{name} @ {wheel.as_uri()}\n" for wheel, name in names.items()))
    target = ("--target", venv / "Lib/site-packages", "--python", sys.executable)
    platform = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION)
    _run(UV, "pip", "install", *target, *platform, "--constraints", pins, "webseam[all]")

    # Only an installer on Windows writes the launcher.
    [pip] = PYTHON.glob("Lib/ensurepip/_bundled/pip-*.whl")
    flags = ("--isolated", "--no-index", "--no-deps", "--force-reinstall")
    python = venv / "Scripts/python.exe"
    _run("wine", python, windows_path(pip / "pip"), "install", *flags, windows_path(command))
    return venv / "Scripts/webseam.exe"
