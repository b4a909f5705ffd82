"""Fetch pages from this machine without exposing its network."""

from webseam.web import hookimpl

from ._fetcher import LocalFetch

__all__ = ["LocalFetch"]


@hookimpl
def webseam_fetch_providers() -> list[type[LocalFetch]]:
    return [LocalFetch]
