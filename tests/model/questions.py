"""Questions about invented things, and a search engine that alone knows the answers."""

import csv
import re
from pathlib import Path

import attrs

from tests.gateway.loopback import Loopback


@attrs.frozen
class Question:
    subject: str
    text: str
    fact: str
    answer: str
    """A word of the fact that a right answer holds."""


def _questions(use):
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return [Question(**row) for row in csv.DictReader(file) if row.pop("use") == use]


MEASURED = _questions("measured")
PRACTICE = _questions("practice")  # For tuning the guidance, so that it is not fitted to the rest.

_ABOUT = "News, history and practical information about {subject}."
_ELSEWHERE = "Our office answers letters on weekdays, and visitors are always welcome."


class SearchEngine(Loopback):
    """Tavily's search API over a page for each subject, which it also serves.

    As with a real engine, a snippet does not always hold the answer: every other one only says
    what its page is about.
    """

    def __init__(self, questions):
        self.queries = []
        self._questions = {question.subject.lower(): question for question in questions}
        self._in_snippet = set(questions[::2])

    async def handle(self, exchange):
        if exchange.method == "GET":
            return exchange.reply(self._page(exchange.path.strip("/")), kind="text/html")
        self.queries.append(exchange.body["query"])
        words = set(re.findall(r"\w+", exchange.body["query"].lower()))
        hits = [self._hit(subject) for subject in self._questions if subject in words]
        return exchange.reply({"results": hits})

    def _hit(self, subject):
        question = self._questions[subject]
        about = _ABOUT.format(subject=question.subject)
        snippet = question.fact if question in self._in_snippet else about
        return {"url": f"{self.url}/{subject}", "title": question.subject, "content": snippet}

    def _page(self, subject):
        question = self._questions[subject]
        paragraphs = _ABOUT.format(subject=question.subject), question.fact, _ELSEWHERE
        body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
        return f"<title>{question.subject}</title><article>{body}</article>"
