"""Getting a model from the Hugging Face hub. Only `webseam models` imports this."""

import tempfile
from functools import partial
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info

from ._manifest import TOKENIZER
from ._preparing import DESCRIPTIONS, prepare, weights_in
from .catalogue import Model


def download(model: Model) -> None:
    """Fetch a model and make it ready. The hub's files, four times its size, are not kept."""
    model.store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.store, prefix=".") as scratch:
        repository = model_info(model.name)
        offered = {file.rfilename for file in repository.siblings or ()}
        fetch = partial(hf_hub_download, model.name, revision=repository.sha, local_dir=scratch)
        for name in sorted(offered & {*DESCRIPTIONS, TOKENIZER}):
            fetch(name)
        if weights := [name for name in weights_in(Path(scratch)) if name in offered]:
            fetch(weights[0])
        prepare(model, Path(scratch))
