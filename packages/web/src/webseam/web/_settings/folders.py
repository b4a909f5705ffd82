"""Where the user's platform has webseam keep its files."""

from pathlib import Path
from typing import Literal

_UNDER_HOME = {"config": ".config", "data": ".local/share", "cache": ".cache"}


def user_folder(kind: Literal["config", "data", "cache"]) -> Path:
    """A folder that need not exist. For a user with no home it is not absolute, but under `~`."""
    import platformdirs

    try:
        folders = platformdirs.PlatformDirs("webseam", appauthor=False)
        return Path(getattr(folders, f"user_{kind}_dir"))
    except (RuntimeError, KeyError):  # There is no home, as in many containers.
        return Path("~", _UNDER_HOME[kind], "webseam")
