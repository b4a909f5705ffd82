"""Stack Overflow and its sister sites: a question with its answers, by the Stack Exchange API.

The API's terms ask that the source is named, the question linked, and each author named and linked.
"""

import asyncio
import re
from datetime import UTC, datetime
from html import unescape
from urllib.parse import urlencode, urlsplit

import attrs

from webseam.web import WebError, hookimpl
from webseam.web._providers.catalogue import ROUTE_HOSTS
from webseam.web.http import Json, structure
from webseam.web.routes import Link, Post, RouteApi, Thread

_API = "https://api.stackexchange.com/2.3"
_QUESTION = re.compile(r"/q(?:uestions)?/([0-9]{1,12})(?:/.*)?")
_ANSWER = re.compile(r"/(?:a|questions/[0-9]+/[^/]+)/([0-9]{1,12})(?:/.*)?")
_MAX_PAGES = 5  # Of 100 answers each.
_THROTTLED = 502  # An `error_id`, which comes with HTTP 400.
_MINUTE = 60  # The API forbids the same request twice within this time.
# It bans an address for 30 in any one second, and such a second can span two of ours.
_PER_SECOND = 14


@attrs.frozen
class _Owner:
    display_name: str = "a deleted user"
    link: str | None = None


@attrs.frozen(kw_only=True)
class _Entry:
    body: str
    score: int
    creation_date: int
    last_edit_date: int | None = None
    owner: _Owner = _Owner()
    content_license: str = "CC BY-SA"


@attrs.frozen(kw_only=True)
class _Question(_Entry):
    title: str
    link: str
    tags: list[str] = attrs.Factory(list)
    answer_count: int | None = None
    closed_reason: str | None = None


@attrs.frozen(kw_only=True)
class _Answer(_Entry):
    answer_id: int
    is_accepted: bool = False


@attrs.frozen
class StackExchange:
    id = "stackexchange"
    hosts = ROUTE_HOSTS["stackexchange"]

    async def read(self, url: str, api: RouteApi) -> Thread | None:
        address = urlsplit(url)
        asked, answered = _QUESTION.fullmatch(address.path), _ANSWER.fullmatch(address.path)
        site = _Site(api, address.netloc.removeprefix("www.").removesuffix("."))
        linked = int(answered[1]) if answered else None
        try:
            if asked:
                return await site.thread(int(asked[1]), linked)
            if linked is not None:
                return await site.thread(await site.question_of(linked), linked)
            return None
        finally:
            # A backoff binds only the method that gave it, so this page could still be finished.
            await api.pause(_API, site.backoff)


@attrs.define
class _Site:
    """The requests for one page of the site at `host`."""

    api: RouteApi
    host: str
    backoff: int = 0

    async def question_of(self, answer: int) -> int:
        return int(_only_item(await self._get(f"answers/{answer}"))["question_id"])

    async def thread(self, number: int, linked: int | None) -> Thread:
        """The question, the `linked` answer, the accepted one, and then the rest by votes."""
        reply = await self._get(f"questions/{number}", filter="withbody")
        question = structure(_only_item(reply), _Question)
        answers, has_more = (
            await self._answers(number) if question.answer_count != 0 else ([], False)
        )
        answers.sort(key=lambda answer: (answer.answer_id != linked, not answer.is_accepted))
        notices = []
        if has_more:
            notices.append(f"Only the {len(answers)} answers with most votes were read.")
        if linked and all(answer.answer_id != linked for answer in answers):
            notices.append("The answer that the address names is not among those given.")
        edited = max(entry.last_edit_date or 0 for entry in (question, *answers))
        return Thread(
            unescape(question.title),
            [self._credit(question, answers), _question_post(question), *map(self._post, answers)],
            canonical_url=question.link,
            author=unescape(question.owner.display_name),
            published_at=_moment(question.creation_date),
            modified_at=_moment(edited) if edited else None,
            truncated=has_more,
            notice=" ".join(notices) or None,
        )

    async def _answers(self, number: int) -> tuple[list[_Answer], bool]:
        answers: list[_Answer] = []
        query = {"filter": "withbody", "sort": "votes", "order": "desc", "pagesize": "100"}
        for page in range(1, _MAX_PAGES + 1):
            reply = await self._get(f"questions/{number}/answers", **query)
            answers += structure(reply["items"], list[_Answer])
            if not reply.get("has_more") or reply.get("backoff"):
                break
            query["page"] = str(page + 1)
        return answers, bool(reply.get("has_more"))

    async def _get(self, path: str, **query: str) -> Json:
        while await self.api.store.count("pace:stackexchange", 1) > _PER_SECOND:
            await asyncio.sleep(0.25)
        url = f"{_API}/{path}?{urlencode({'site': self.host, **query})}"
        reply = await self.api.get(url, reuse=_MINUTE)
        self.backoff = max(self.backoff, int(reply.text_at("backoff") or 0))
        if reply.text_at("error_id") == str(_THROTTLED):
            stated = re.search(r"(\d{1,9}) seconds", reply.text_at("error_message"))
            self.backoff = int(stated[1]) if stated else _MINUTE
            message = f"Stack Exchange's rate limit is spent for another {self.backoff} s."
            raise WebError(message, "WEB_PROVIDER_RATE_LIMITED")
        if reply.status != 200:
            raise WebError(f"Stack Exchange answered HTTP {reply.status}.")
        if reply.text_at("quota_remaining") == "0":  # The next request would be refused.
            await self.api.pause(_API, _MINUTE)
        return reply.body

    def _credit(self, question: _Question, answers: list[_Answer]) -> Post:
        count = question.answer_count or len(answers)
        source = Link(f"Source: Stack Exchange, {self.host}", question.link)
        facts = f"{count} answer{'' if count == 1 else 's'}", "comments are left out"
        return Post(byline=(source, *facts))

    def _post(self, answer: _Answer) -> Post:
        kind = "Accepted answer" if answer.is_accepted else "Answer"
        link = Link("link", f"https://{self.host}/a/{answer.answer_id}")
        return Post(
            answer.body,
            "html",
            heading=_heading(kind, answer),
            byline=(*_byline(answer), link),
            anchor=str(answer.answer_id),
        )


def _question_post(question: _Question) -> Post:
    tags = f"tags: {unescape(', '.join(question.tags))}" if question.tags else ""
    closed = f"closed: {unescape(question.closed_reason)}" if question.closed_reason else ""
    byline = (*_byline(question), tags, closed)
    heading = _heading("Question", question)
    return Post(question.body, "html", heading=heading, byline=byline, anchor="question")


def _heading(kind: str, entry: _Entry) -> str:
    """A post's heading. It names the author, since a passage of `find` has only its headings."""
    return f"{kind} by {unescape(entry.owner.display_name)}, score {entry.score}"


def _byline(entry: _Entry) -> tuple[str | Link, ...]:
    author = Link(unescape(entry.owner.display_name), entry.owner.link)
    edited = f"edited {_moment(entry.last_edit_date)[:10]}" if entry.last_edit_date else ""
    return author, _moment(entry.creation_date)[:10], edited, entry.content_license


def _only_item(reply: Json) -> Json:
    if not reply["items"]:
        raise WebError("Stack Exchange has no such post.")
    return reply["items"][0]


def _moment(epoch: int) -> str:
    return datetime.fromtimestamp(epoch, UTC).isoformat().replace("+00:00", "Z")


@hookimpl
def webseam_routes() -> list[type[StackExchange]]:
    return [StackExchange]
