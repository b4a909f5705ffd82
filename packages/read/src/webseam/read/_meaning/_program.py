"""The program of the process that holds the models: it runs the jobs of `semantic.engine`.

Each reply has one key: `value`, or `unusable` with the reason and its remedy, or `failure`.
"""

import json
from typing import Any

from webseam.read._workers.pipes import serve


def _reply(job: str, arguments: tuple[Any, ...]) -> bytes:
    from webseam.semantic import engine  # Here, since the reader installs without it.
    from webseam.semantic.catalogue import Unusable

    try:
        reply = {"value": getattr(engine, job)(*arguments)}
    except Unusable as error:
        reply = {"unusable": str(error)}
    except Exception as error:
        reply = {"failure": type(error).__name__}
    return json.dumps(reply).encode()


if __name__ == "__main__":
    serve(lambda: None, _reply)
