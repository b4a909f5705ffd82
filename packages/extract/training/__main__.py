"""Rebuild the packaged weights from a WCXB split: `make train DATA=path/to/wcxb/dev`."""

import hashlib
import sys

from packages.extract.training.examples import make_examples
from packages.extract.training.trainer import train
from packages.extract.training.wcxb import load
from webseam.extract._scoring.weights import WEIGHTS, save


def main(folder: str) -> None:
    samples = load(folder)
    print(f"Training on {len(samples)} pages, which takes a minute or two.")
    save(train(make_examples(samples)), WEIGHTS)
    stored = WEIGHTS.read_bytes()
    print(
        f"Wrote {WEIGHTS}: {len(stored) // 1000} kB, SHA-256 {hashlib.sha256(stored).hexdigest()}"
    )


if __name__ == "__main__":
    main(sys.argv[1])
