"""The rows for `site`: whether a page that answers a question is first, or among the first five.

Each site is crawled on loopback. A paragraph of XQuAD, or of the longest policy, is a page with no
telling title. Plain BM25 ranks the same pages, whole.
"""

import os
import tempfile
from contextlib import aclosing
from pathlib import Path

from tests.benchmarks.sites import page_of, serving, stored_texts
from webseam.site import Crawler, SiteSearch
from webseam.web import WebSearchRequest

from .pages import article
from .questions import LANGUAGES
from .scores import PlainBM25, Row, cpu_seconds

MEASURES = {1: "page first", 5: "page in five"}


def as_site(paragraphs, language, folder):
    """Write a page for each paragraph, which is named by its number."""
    folder.mkdir()
    links = "".join(f'<a href="{number}.html">.</a>' for number in range(len(paragraphs)))
    (folder / "index.html").write_text(f"<nav>{links}</nav><p>.</p>")
    for number, paragraph in enumerate(paragraphs):
        (folder / f"{number}.html").write_text(article([paragraph], language), "utf-8-sig")
    return folder


async def measured(name, folder, start, questions, language="en"):
    """`questions` are each with the paths of the pages that answer it."""
    with tempfile.TemporaryDirectory() as scratch, serving(folder, 1) as url:
        file = str(Path(scratch, "sites.db"))
        settings = {"site": {"path": file}, "local": {"allow_private": True}}
        async with Crawler.load(os.devnull, **settings) as crawler:
            await crawler.index(f"{url}0/{start}")
        async with aclosing(SiteSearch(path=file)) as provider:

            async def search(question):
                found = await provider.search(WebSearchRequest(question, max_results=5))
                return [page_of(source.url) for source in found.sources]

            await search(questions[0][0])  # Loading the models is no part of a query's cost.
            started = cpu_seconds()
            ours = [await search(question) for question, _ in questions]
            cpu = cpu_seconds() - started
        urls, texts = zip(*stored_texts(file), strict=True)
    peer = PlainBM25(texts, language)
    plain = [[page_of(urls[n]) for n in peer.ranked(question)[:5]] for question, _ in questions]
    for places, measure in MEASURES.items():
        yield Row(
            "`site`",
            name,
            measure,
            *(right(each, questions, places) for each in (ours, plain)),
            cpu,
        )


def right(results, questions, places):
    pairs = zip(results, questions, strict=True)
    return [not answers.isdisjoint(pages[:places]) for pages, (_, answers) in pairs]


def every_set(sets, scratch):
    questions = [
        (line["question"], {entry.partition("#")[0] for entry in line["entries"]})
        for line in sets.lines("python")
    ]
    yield "Python's library", sets.python_manual, "library/", sets.sample(questions)

    policy = max(sets.lines("policies"), key=lambda line: len(line["paragraphs"]))
    questions = [
        (each["question"], {f"{number}.html" for number in each["paragraphs"]})
        for each in policy["questions"]
    ]
    yield (
        "A policy",
        as_site(policy["paragraphs"], "en", scratch / "policy"),
        "",
        sets.sample(questions),
    )

    for language in LANGUAGES:
        lines = sets.lines(f"xquad-{language}")
        questions = [
            (each["question"], {f"{number}.html"})
            for number, line in enumerate(lines)
            for each in line["questions"]
        ]
        folder = as_site([line["paragraph"] for line in lines], language, scratch / language)
        yield f"XQuAD, {language}", folder, "", sets.sample(questions), language


async def rows(sets):
    with tempfile.TemporaryDirectory() as scratch:
        for name, *rest in every_set(sets, Path(scratch)):
            if sets.has(name):
                async for row in measured(name, *rest):
                    yield row
