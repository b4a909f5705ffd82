"""Rebuild the packaged weights from labelled pages: `make train DATA=path/to/pages`."""

import sys

from packages.extract.training.examples import make_examples
from packages.extract.training.trainer import train
from packages.extract.training.wcxb import load
from packages.extract.training.weights import save
from webseam.extract._scoring.weights import WEIGHTS

samples = load(sys.argv[1])
print(f"Training on {len(samples)} pages, which takes a few minutes.")
examples = make_examples(samples)
save(train(examples), examples[0].survey, WEIGHTS)
print(f"Wrote {WEIGHTS}.")
