"""The program of the process that holds the models: it runs the jobs of `semantic.engine`.

Each reply has one key: `value`, or `unusable` with the reason and its remedy, or `failure`.
"""

import json
from importlib import import_module
from typing import Any

from webseam.read._workers.pipes import serve
from webseam.semantic.catalogue import Unusable

_ENGINE = "webseam.semantic.engine"


def _reply(job: str, arguments: tuple[Any, ...]) -> bytes:
    try:
        reply = {"value": getattr(import_module(_ENGINE), job)(*arguments)}
    except Unusable as error:
        reply = {"unusable": str(error)}
    except Exception as error:
        reply = {"failure": type(error).__name__}
    return json.dumps(reply).encode()


if __name__ == "__main__":
    serve(lambda: None, _reply)
