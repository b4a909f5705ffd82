"""Read pages that need JavaScript, in a Chromium that has no network of its own."""

from webseam.web import hookimpl

from ._provider import BrowserFetch

__all__ = ["BrowserFetch"]


@hookimpl
def webseam_fetch_providers() -> list[type[BrowserFetch]]:
    return [BrowserFetch]
