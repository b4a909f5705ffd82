"""Convert each page with weights that were trained without its site."""

from packages.extract.training.examples import make_examples
from packages.extract.training.trainer import train
from packages.extract.training.wcxb import FOLDS
from webseam.extract._formats.html import convert


def train_folds(samples):
    print(f"Training {FOLDS} scorers takes a few minutes.\n", flush=True)
    examples = make_examples(samples)
    return [train([e for e in examples if e.sample.fold != fold]) for fold in range(FOLDS)]


def convert_unseen(samples, scorers):
    return [convert(sample.html, sample.url, scorers[sample.fold]) for sample in samples]
