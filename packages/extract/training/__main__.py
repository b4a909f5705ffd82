"""Rebuild the packaged weights from a WCXB split: `make train DATA=path/to/wcxb/dev`."""

import sys

from packages.extract.training.examples import make_examples
from packages.extract.training.trainer import train
from packages.extract.training.wcxb import load
from packages.extract.training.weights import save
from webseam.extract._scoring.weights import WEIGHTS

samples = load(sys.argv[1])
print(f"Training on {len(samples)} pages, which takes a minute or two.")
examples = make_examples(samples)
save(train(examples), examples[0].survey, WEIGHTS)
print(f"Wrote {WEIGHTS}.")
