"""Where the settings say that the index is."""

from importlib.util import find_spec
from pathlib import Path

from webseam.web import WebError

from .database import Index
from .file import FileIndex


def index_at(file: Path, url: str | None) -> Index:
    if not url:
        return FileIndex(file)
    if find_spec("webseam.site_postgres") is None:
        from webseam.web._runtime.install import install_hint

        raise WebError(
            f"[site] url keeps the index in PostgreSQL. {install_hint('postgres')}",
            "WEB_INDEX_UNUSABLE",
        )
    from webseam.site_postgres._index import PostgresIndex

    return PostgresIndex(url)
