"""The vectors in an index: a byte for each number, which moves a cosine by about 0.002."""

import json

from .._ranking.store import PageVectors, Section, Vectors
from .database import Database

_SCALE = 127


def unpacked(data: bytes) -> Vectors:
    import numpy as np

    return np.frombuffer(data, np.int8) * np.float32(1 / _SCALE)


class IndexVectors:
    """An `Unembedded`. Any number of processes may fill it at once, while sites are written."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def pages(self, embedder: str) -> list[tuple[int, str]]:
        return self._database.execute(
            "SELECT id, digest FROM pages WHERE NOT EXISTS "
            "(SELECT 1 FROM vectors WHERE page = pages.id AND embedder = ?) ORDER BY id",
            (embedder,),
        ).fetchall()

    def sections(self, page: int) -> list[Section]:
        query = "SELECT name, trail, body, fragment FROM sections WHERE page = ? ORDER BY number"
        return [Section(*row) for row in self._database.execute(query, (page,))]

    def store(self, page: int, digest: str, embedder: str, vectors: PageVectors) -> None:
        data = (vectors.rows * _SCALE).round().astype("int8").tobytes()
        database = self._database
        with database.exclusively():
            query = "SELECT site FROM pages WHERE id = ? AND digest = ?"
            if found := database.execute(query, (page, digest)).fetchone():
                row = (page, found[0], embedder, json.dumps(vectors.sections), data)
                database.execute("DELETE FROM vectors WHERE page = ?", (page,))
                database.execute("INSERT INTO vectors VALUES (?, ?, ?, ?, ?)", row)
                database.add_vectors(page, vectors.rows)
