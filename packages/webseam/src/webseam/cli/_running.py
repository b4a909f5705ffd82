"""What the commands share: their settings, their event loop, and how they end."""

import asyncio
import os
import tempfile
from argparse import Namespace
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from webseam.tools import ToolResult, WebTools
from webseam.web import Settings, SettingsError, WebError, WebService
from webseam.web._providers.catalogue import Kind
from webseam.web._settings.folders import user_folder

from ._terminal import complain, waiting

_USER_ID = os.geteuid() if hasattr(os, "geteuid") else 0  # On Windows every file's owner is 0.


def load_settings(args: Namespace, **tables: Any) -> Settings:
    """The user's settings under the command's flags."""
    local = {"allow_private": True} if getattr(args, "allow_private", False) else None
    return Settings.load(args.config, local=local, **tables)


def load_tools(args: Namespace, **table: Any) -> WebTools:
    """The tools under these `[tools]` settings, able to check an offset from an earlier run."""
    settings = load_settings(args, tools=table)
    return WebTools(WebService.from_settings(settings), settings, offsets_in=_offsets_folder())


def _offsets_folder() -> Path | None:
    """A folder in the user's cache, or else a temporary one: sandboxes often lock the home."""
    if (cache := user_folder("cache")).is_absolute():
        with suppress(OSError):
            return _private(cache / "offsets")
    with suppress(OSError):
        return _private(Path(tempfile.gettempdir(), f"webseam-offsets-{_USER_ID}"))
    return None


def _private(folder: Path) -> Path:
    """Make a folder if need be. Raises `OSError` unless it is this user's own, and writable."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != _USER_ID:
        raise PermissionError(folder)
    (folder / "writable").write_bytes(b"")  # `os.access` does not know of a sandbox's rules.
    return folder


def run_tool(label: str, tools: WebTools, work: Awaitable[ToolResult]) -> ToolResult:
    """Wait for one call and close the tools. A failure is raised."""

    async def finish() -> ToolResult:
        async with tools:
            return await work

    with waiting(label):
        result = asyncio.run(finish())
    if result.error:
        raise result.error
    return result


def why_none(web: WebService, kind: Kind, provider: str | None = None) -> str | None:
    """The error that a search or a fetch would end in for want of a provider, if it would."""
    try:
        web.choose(kind, provider)
    except WebError as error:
        return f"{error.code}: {error.message}"
    return None


def warn_before(web: WebService, kind: Kind, provider: str | None) -> None:
    """Show what is wrong with the settings before a call, less what its error is about to say."""
    error = why_none(web, kind, provider) or ""
    warn(warning for warning in web.warnings if warning not in error)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(f"Warning: {warning}")


def note(result: ToolResult) -> None:
    """Tell what is amiss with content that is printed without its frame."""
    if result.data["notice"]:
        complain(f"Note: {result.data['notice']}")


def exit_status(error: WebError) -> int:
    is_misuse = isinstance(error, SettingsError) or error.code == "WEB_INVALID_ARGUMENTS"
    return 2 if is_misuse else 1


def require_extra(name: str) -> None:
    if find_spec(f"webseam.{name}") is None:
        from webseam.web._runtime.install import install_hint

        message = f"This command is not installed. {install_hint(name)}"
        raise SettingsError(message, "WEB_EXTRA_MISSING")
