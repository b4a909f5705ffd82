"""Finding the installed Chromium or Chrome."""

import os
import shutil

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_executable(named: str) -> str | None:
    if os.name != "posix":
        return None
    names = (os.path.expanduser(named),) if named else _NAMES  # noqa: PTH111 (never raises)
    return next(filter(None, map(shutil.which, names)), None)


def how_to_install(named: str) -> str:
    if os.name != "posix":
        return "The browser runs on Linux and macOS. On Windows, run webseam under WSL."
    if named:
        return f"There is no program at {named}. Correct [browser] executable, or remove it."
    return (
        "Install Chromium or Chrome (on Debian: apt install chromium), or give its path as "
        "[browser] executable."
    )
