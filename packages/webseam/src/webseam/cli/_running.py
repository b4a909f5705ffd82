"""What the commands share: their settings, their event loop, and how they end."""

import asyncio
from argparse import Namespace
from collections.abc import Awaitable, Iterable
from importlib.util import find_spec
from typing import Any

from webseam.tools import ToolResult, WebTools
from webseam.web import Settings, SettingsError, WebError

from ._terminal import complain, waiting


def load_settings(args: Namespace, **tables: Any) -> Settings:
    """The user's settings under the command's flags."""
    local = {"allow_private": True} if getattr(args, "allow_private", False) else None
    return Settings.load(args.config, local=local, **tables)


def run_tool(label: str, tools: WebTools, work: Awaitable[ToolResult]) -> ToolResult:
    """Wait for one call and close the tools. A failure is raised."""

    async def finish() -> ToolResult:
        async with tools:
            return await work

    with waiting(label):
        result = asyncio.run(finish())
    warn(tools.web.warnings, unless_in=result.error.message if result.error else "")
    if result.error:
        raise result.error
    return result


def warn(warnings: Iterable[str], unless_in: str = "") -> None:
    for warning in warnings:
        if warning not in unless_in:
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
        raise SettingsError(
            f"This command needs the extra webseam[{name}]. In a clone of webseam, run "
            f"`pip install packages/{name}`, or `uv tool install './packages/webseam[{name}]'`.",
            "WEB_EXTRA_MISSING",
        )
