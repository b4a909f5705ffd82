"""Rebuild the packaged weights from a WCXB split: `make train DATA=path/to/wcxb/dev`."""

import sys

from packages.extract.training.fit import Trainer
from packages.extract.training.wcxb import load
from webseam.extract._scoring.scorer import WEIGHTS


def main(folder):
    samples = load(folder)
    print(f"Training on {len(samples)} pages, which takes a few minutes.")
    Trainer(samples).fit().save(WEIGHTS)
    print(f"Wrote {WEIGHTS} ({WEIGHTS.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main(sys.argv[1])
