"""Getting a model from the Hugging Face hub. Only `webseam models` imports this."""

import os
import tempfile
from functools import partial
from pathlib import Path

from .catalogue import Model, Unusable
from .files import TOKENIZER
from .preparing import DESCRIPTIONS, prepare, weights_in

_ANSWER_SECONDS = 60


def download(model: Model) -> None:
    """Fetch a model and make it ready. The hub's own files, which are larger, are not kept."""
    model.store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.store, prefix=".") as scratch:
        try:
            _fetch(model.name, Path(scratch))
        except Exception as error:  # The client raises its own, its HTTP library's and the disk's.
            raise Unusable(f"{model.name} could not be downloaded{_why(error)}") from error
        prepare(model, Path(scratch))


def _fetch(name: str, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The import reads this.
    from huggingface_hub import hf_hub_download, model_info

    repository = model_info(name, timeout=_ANSWER_SECONDS)
    offered = {file.rfilename for file in repository.siblings or ()}
    fetch = partial(hf_hub_download, name, revision=repository.sha, local_dir=folder)
    for file in sorted(offered & {*DESCRIPTIONS, TOKENIZER}):
        fetch(file)
    if weights := [file for file in weights_in(folder) if file in offered]:
        fetch(weights[0])


def _why(error: Exception) -> str:
    """The client's own message is left out, since it may quote an address with a password."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return (
            f" (HTTP {status}). Check the name, and set HF_TOKEN if the model is private. "
            "A folder's path must begin with /, ./ or ~."
        )
    reason = f"HTTP {status}" if status else getattr(error, "strerror", "") or type(error).__name__
    return f" ({reason}). Check the network and the disk, or set HF_ENDPOINT to a mirror."
