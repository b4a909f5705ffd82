"""The vectors in the index file: a byte for each number, which moves a cosine by about 0.002."""

import json
import sqlite3

from .._ranking.store import PageVectors, Section, Vectors

_SCALE = 127


def unpacked(data: bytes) -> Vectors:
    import numpy as np

    return np.frombuffer(data, np.int8) * np.float32(1 / _SCALE)


class FileVectors:
    """An `Unembedded`. Any number of processes may fill it at once, while sites are written."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def pages(self, embedder: str) -> list[tuple[int, str]]:
        return self._database.execute(
            "SELECT id, digest FROM pages WHERE id NOT IN "
            "(SELECT page FROM vectors WHERE embedder = ?) ORDER BY id",
            (embedder,),
        ).fetchall()

    def sections(self, page: int) -> list[Section]:
        query = "SELECT name, trail, body, fragment FROM sections WHERE page = ? ORDER BY number"
        return [Section(*row) for row in self._database.execute(query, (page,))]

    def store(self, page: int, digest: str, embedder: str, vectors: PageVectors) -> None:
        data = (vectors.rows * _SCALE).round().astype("int8").tobytes()
        with self._database as database:
            database.execute(
                "INSERT OR REPLACE INTO vectors "
                "SELECT id, site, ?, ?, ? FROM pages WHERE id = ? AND digest = ?",
                (embedder, json.dumps(vectors.sections), data, page, digest),
            )
