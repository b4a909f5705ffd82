"""Time extraction beside its peers: `python -m tests.benchmarks.extraction.speed DATA`."""

import sys
import time

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

from packages.extract.training.wcxb import load
from webseam.extract import extract

PAGES_PER_TURN = 25


def with_trafilatura(sample, form="markdown", comments=False):
    options = {"include_comments": comments, "output_format": form}
    return trafilatura.extract(sample.html, sample.url, **options) or ""


def with_trafilatura_in_full(sample):
    """Like for like: webseam always gives the metadata and the links."""
    options = {"include_comments": False, "include_links": True, "with_metadata": True}
    return trafilatura.extract(sample.html, sample.url, output_format="markdown", **options) or ""


# Each goes to Markdown, or to the nearest that it offers.
TOOLS = {
    "webseam": lambda sample: extract(sample.html, url=sample.url).markdown,
    "trafilatura": with_trafilatura,
    "trafilatura with metadata and links": with_trafilatura_in_full,
    "resiliparse": lambda sample: extract_plain_text(sample.html, main_content=True),
}


def time_tools(samples):
    """Each tool's mean CPU milliseconds a page.

    The tools take turns, so that other load falls on all alike.
    """
    milliseconds = dict.fromkeys(TOOLS, 0.0)
    for run in TOOLS.values():
        run(samples[0])
    for start in range(0, len(samples), PAGES_PER_TURN):
        for name, run in TOOLS.items():
            began = time.process_time()
            for sample in samples[start : start + PAGES_PER_TURN]:
                run(sample)
            milliseconds[name] += 1000 * (time.process_time() - began) / len(samples)
    return milliseconds


def print_speeds(milliseconds):
    for name, taken in milliseconds.items():
        ratio = taken / milliseconds["webseam"]
        print(f"{name}: {taken:.1f} ms of CPU a page, {ratio:.2f} times ours", flush=True)


if __name__ == "__main__":
    print_speeds(time_tools(load(sys.argv[1])))
