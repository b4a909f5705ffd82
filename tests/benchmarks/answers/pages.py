"""The rows for `find` and `read=5`: whether the paragraph that answers a question comes back.

Half of a paragraph counts as all. For Python it is the first of a right entry. `read=5` has the
right page at a random place among four others. Plain BM25 ranks each page's paragraphs under their
headings, and takes what fits the same room.
"""

import os
import random
import re
from functools import cache
from html import escape

import attrs
from selectolax.lexbor import LexborHTMLParser

from tests.support.services import service
from webseam.extract import extract
from webseam.text.markdown import without_addresses
from webseam.text.words import letters
from webseam.tools import WebTools
from webseam.web import Settings, WebSearchResult, WebSearchSource
from webseam.web.testing import FakeFetch

from .questions import LANGUAGES
from .scores import PlainBM25, Row, cpu_seconds

MIN_POLICY_CHARS = 12_000
FRAME_CHARS = 25
PIECE_LETTERS = 20


@attrs.frozen
class Question:
    text: str
    page: str
    answers: list[str]

    def is_answered_by(self, markdown):
        shown = letters(without_addresses(markdown))
        for answer in map(letters, self.answers):
            pieces = re.findall(f".{{1,{PIECE_LETTERS}}}", answer)
            if pieces and 2 * sum(piece in shown for piece in pieces) >= len(pieces):
                return True
        return False


def python(sets):
    pages, questions = {}, []
    for line in sets.sample(sets.lines("python")):
        name = line["entries"][0].partition("#")[0]
        pages[name] = (sets.python_manual / name).read_text("utf-8")
        tree = LexborHTMLParser(pages[name])
        ids = [each.partition("#")[2] for each in line["entries"] if each.startswith(name)]
        firsts = [tree.css_first(f'dt[id="{each}"] ~ dd p') for each in ids]
        questions.append(Question(line["question"], name, [p.text() for p in firsts if p]))
    return pages, questions


def policies(sets):
    pages, questions = {}, []
    for line in sets.lines("policies"):
        name, paragraphs = line["title"], line["paragraphs"]
        if sum(map(len, paragraphs)) > MIN_POLICY_CHARS:
            pages[name] = article(paragraphs, "en")
            questions += [
                Question(each["question"], name, [paragraphs[n] for n in each["paragraphs"]])
                for each in line["questions"]
            ]
    return pages, sets.sample(questions)


def xquad(sets, language, asked_in=None):
    lines = sets.lines(f"xquad-{language}")
    questions = [
        Question(each["question"], "all", [line["paragraph"]])
        for line, asked in zip(lines, sets.lines(f"xquad-{asked_in or language}"), strict=True)
        for each in asked["questions"]
    ]
    return {"all": article([line["paragraph"] for line in lines], language)}, sets.sample(questions)


def article(paragraphs, language):
    body = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    return f"<html lang={language}><article>{body}</article>"


@cache
def plain_search(html, language):
    """A function from a query and a number of characters to the paragraphs that fit."""
    document = extract(html, url=address(""))
    paragraphs, headings = [], []
    for paragraph in re.finditer(r"(?s)\S.*?(?=\n\n|\Z)", document.markdown):
        start = paragraph.start()
        sections = [each.title for each in document.outline if each.offset <= start]
        terms = [each.term for each in document.definitions if each.start <= start < each.end]
        headings.append(" > ".join(sections[-1:] + terms)[-200:])
        paragraphs.append(without_addresses(paragraph[0]))
    texts = [f"{heading}\n{text}" for heading, text in zip(headings, paragraphs, strict=True)]
    peer = PlainBM25(texts, language, b=0.4)

    def search(query, room):
        taken = []
        for number in peer.ranked(query):
            if (cost := len(texts[number]) + FRAME_CHARS) <= room:
                taken.append(paragraphs[number])
                room -= cost
        return "\n\n".join(taken)

    return search


def address(name):
    return f"https://pages.example/{name}"


class ChosenPages:
    """A search provider that gives whichever pages it was last told to."""

    id = "chosen"
    names = ()

    def available(self):
        return True

    async def search(self, request):
        return WebSearchResult(sources=tuple(WebSearchSource(url=address(n)) for n in self.names))


async def measured(name, pages, questions, language="en"):
    chosen = ChosenPages()
    fetcher = FakeFetch(pages={address(page): html for page, html in pages.items()})

    async def find(question):
        arguments = {"url": address(question.page), "find": question.text, "links": False}
        return (await tools.call("web_fetch", arguments)).data["content"]

    async def read(question):
        chance = random.Random(question.text)
        others = chance.sample(sorted(pages.keys() - {question.page}), 4)
        chosen.names = chance.sample([question.page, *others], 5)
        result = await tools.call("web_search", {"query": question.text, "read": 5})
        return "\n\n".join(each.text for each in result.passages[address(question.page)])

    searches = [("`find`", find, 4000, "in 4,000 characters")]
    if len(pages) >= 5:
        searches.append(("`read=5`", read, 1600, "in 8,000 for five pages"))
    async with WebTools(service(fetcher, chosen), Settings.load(os.devnull)) as tools:
        for page in pages:  # Converting a page is no part of a query's cost.
            await tools.call("web_fetch", {"url": address(page)})
        for label, search, room, measure in searches:
            started = cpu_seconds()
            ours = [each.is_answered_by(await search(each)) for each in questions]
            cpu = cpu_seconds() - started
            plain = [
                each.is_answered_by(plain_search(pages[each.page], language)(each.text, room))
                for each in questions
            ]
            yield Row(label, name, measure, ours, plain, cpu)


async def rows(sets):
    every = [("Python's library", *python(sets)), ("Policies", *policies(sets))]
    every += [(f"XQuAD, {each}", *xquad(sets, each), each) for each in LANGUAGES]
    every += [("XQuAD, zh, asked in English", *xquad(sets, "zh", asked_in="en"))]
    for name, *rest in every:
        if sets.has(name):
            async for row in measured(name, *rest):
                yield row
