"""Finding pages by meaning, with pgvector. An index that never gets a vector does without it."""

import json
from collections.abc import Collection

import psycopg

from webseam.site._ranking.store import Vectors
from webseam.site._tables import Tables, among

MAX_PIECES = 1_000  # The most that one pass through the graph gives.

_PIECES = (
    "CREATE EXTENSION IF NOT EXISTS vector",
    """CREATE TABLE pieces (
        page INTEGER NOT NULL REFERENCES vectors ON DELETE CASCADE,
        site INTEGER NOT NULL,
        embedder TEXT NOT NULL,
        dimensions INTEGER NOT NULL,
        vector halfvec NOT NULL
    )""",
    "CREATE INDEX pieces_by_page ON pieces (page)",
    "CREATE INDEX pieces_by_site ON pieces (site)",
)


def add(database: Tables, page: int, rows: Vectors) -> None:
    if not len(rows):
        return
    size = rows.shape[1]
    if not _has_graph(database, size):
        _make_graph(database, size)
    database.execute(
        "INSERT INTO pieces SELECT page, site, embedder, ?, unnest(?::text[])::halfvec "
        "FROM vectors WHERE page = ?",
        (size, [json.dumps(row) for row in rows.astype(float).round(4).tolist()], page),
    )


def nearest(
    database: Tables, embedder: str, vector: Vectors, sites: Collection[int], limit: int
) -> list[int]:
    if not _has_graph(database, size := len(vector)):
        return []
    database.execute(f"SET LOCAL hnsw.ef_search = {MAX_PIECES}")
    database.execute("SET LOCAL hnsw.iterative_scan = strict_order")  # Past other sites' pieces.
    rows = database.execute(
        f"SELECT page FROM pieces WHERE dimensions = {size} AND embedder = ? "
        f"AND site {among(sites)} ORDER BY vector::halfvec({size}) <#> ?::halfvec({size}) "
        f"LIMIT {MAX_PIECES}",
        (embedder, *sites, json.dumps(vector.tolist())),
    )
    return list(dict.fromkeys(page for (page,) in rows))[:limit]


def _has_graph(database: Tables, size: int) -> bool:
    return _has(database, f"pieces_of_{size}")


def _has(database: Tables, name: str) -> bool:
    return bool(database.execute("SELECT to_regclass(?)", (f"webseam.{name}",)).fetchone()[0])


def _make_graph(database: Tables, size: int) -> None:
    from webseam.read._meaning import ByWords

    try:
        for statement in () if _has(database, "pieces") else _PIECES:
            database.execute(statement)
    except psycopg.DatabaseError as error:
        raise ByWords(
            f"The database needs pgvector 0.8 or later ({error.diag.message_primary}). Install it, "
            "run `CREATE EXTENSION vector` there as a superuser, and then `webseam models`."
        ) from None
    database.execute(
        f"CREATE INDEX pieces_of_{size} ON pieces "
        f"USING hnsw ((vector::halfvec({size})) halfvec_ip_ops) WHERE dimensions = {size}"
    )
