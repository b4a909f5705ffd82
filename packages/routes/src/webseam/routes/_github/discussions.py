"""An issue or a pull request with its whole thread, and a release."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import quote

import attrs

from webseam.web.http import structure
from webseam.web.routes import Link, Post, Thread

from .files import link_list
from .repository import NotFound, Repository

_HUNK_LINES = 8  # A hunk ends at the line that the remark is about.
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


@attrs.frozen
class _User:
    login: str = "ghost"  # GitHub's name for a deleted account.


@attrs.frozen
class _Label:
    name: str


@attrs.frozen
class _Branch:
    ref: str


@attrs.frozen(kw_only=True)
class _Comment:
    """A comment, a review, which has a `state`, or a remark on a line, which has a `path`."""

    id: int | None = None
    body: str = ""
    user: _User = _User()
    author_association: str = ""
    created_at: str = ""
    submitted_at: str = ""
    html_url: str | None = None
    state: str = ""
    path: str = ""
    line: int | None = None
    diff_hunk: str = ""
    in_reply_to_id: int | None = None

    @property
    def time(self) -> str:
        return self.created_at or self.submitted_at


@attrs.frozen(kw_only=True)
class _Issue(_Comment):
    title: str
    number: int
    state_reason: str = ""
    labels: list[_Label] = attrs.Factory(list)
    comments: int | None = None
    updated_at: str | None = None


@attrs.frozen(kw_only=True)
class _Pull(_Issue):
    merged: bool = False
    draft: bool = False
    review_comments: int | None = None
    head: _Branch | None = None
    base: _Branch | None = None


@attrs.frozen
class _Asset:
    name: str
    browser_download_url: str | None = None


@attrs.frozen(kw_only=True)
class _Release:
    tag_name: str
    name: str = ""
    body: str = ""
    author: _User = _User()
    prerelease: bool = False
    published_at: str | None = None
    html_url: str | None = None
    assets: list[_Asset] = attrs.Factory(list)


async def issue(repository: Repository, number: int) -> Thread:
    reply = await repository.get(f"/issues/{number}")
    if reply.get("pull_request") is not None:
        return await pull_request(repository, number)
    opening = structure(reply, _Issue)
    comments = await _list(repository, f"/issues/{number}/comments", opening.comments)
    state = f"{opening.state} ({_words(opening.state_reason)})" if opening.state_reason else None
    return _thread(opening, [f"Issue #{number}", state or opening.state], [comments])


async def pull_request(repository: Repository, number: int) -> Thread:
    pull = structure(await repository.get(f"/pulls/{number}"), _Pull)
    lists = [
        await _list(repository, f"/issues/{number}/comments", pull.comments),
        await _list(repository, f"/pulls/{number}/comments", pull.review_comments),
    ]
    with suppress(NotFound):
        lists.append(await _list(repository, f"/pulls/{number}/reviews", None))
    facts = (
        f"Pull request #{number}",
        "merged" if pull.merged else pull.state,
        "draft" if pull.draft else "",
        f"{pull.head.ref} into {pull.base.ref}" if pull.head and pull.base else "",
        Link("diff", f"https://github.com/{repository.name}/pull/{number}.diff"),
    )
    return _thread(pull, facts, lists)


async def release(repository: Repository, tag: str | None) -> Thread:
    path = f"/releases/tags/{quote(tag)}" if tag else "/releases/latest"
    found = structure(await repository.get(path), _Release)
    facts = (
        f"{'Pre-release' if found.prerelease else 'Release'} {found.tag_name} of {repository.name}",
        found.author.login,
        (found.published_at or "")[:10],
    )
    posts = [Post(byline=facts), Post(found.body, "comment", heading="Notes")]
    if found.assets:
        links = [Link(asset.name, asset.browser_download_url) for asset in found.assets]
        posts.append(link_list("Assets", links))
    return Thread(
        found.name or found.tag_name,
        posts,
        canonical_url=found.html_url,
        author=found.author.login,
        published_at=found.published_at,
    )


async def _list(
    repository: Repository, path: str, count: int | None
) -> tuple[list[_Comment], bool]:
    items, has_more = await repository.get_all(path) if count != 0 else ([], False)
    return structure(items, list[_Comment]), has_more


def _thread(
    opening: _Issue, facts: Sequence[str | Link], lists: Sequence[tuple[list[_Comment], bool]]
) -> Thread:
    """The opening post, and then the replies of all the lists by their time."""
    replies = sorted((each for items, _ in lists for each in items), key=lambda each: each.time)
    cut_at = min((items[-1].time for items, has_more in lists if has_more), default=None)
    labels = ", ".join(label.name for label in opening.labels)
    first = Post(
        opening.body,
        "comment",
        heading=f"{_who(opening)} opened this on {opening.time[:10]}",
        anchor=f"issue-{opening.id}",
    )
    posts = [Post(byline=(*facts, labels and f"labels: {labels}")), first]
    return Thread(
        opening.title,
        [*posts, *(post for reply in replies for post in _posts(reply))],
        canonical_url=opening.html_url,
        author=opening.user.login,
        published_at=opening.created_at or None,
        modified_at=opening.updated_at,
        truncated=cut_at is not None,
        notice=cut_at and f"The thread is too long, so replies after {cut_at[:10]} are missing.",
    )


def _posts(reply: _Comment) -> Iterator[Post]:
    # Each remark on a line comes in a review of its own, which says nothing.
    if reply.state == "PENDING" or (reply.state == "COMMENTED" and not reply.body):
        return
    heading = f"{_who(reply)} {_deed(reply)} on {reply.time[:10]}"
    anchor = (reply.html_url or "").partition("#")[2] or None
    if reply.diff_hunk and reply.in_reply_to_id is None:
        hunk = "\n".join(reply.diff_hunk.split("\n")[-_HUNK_LINES:])
        yield Post(hunk, "code", heading=heading, anchor=anchor)
        yield Post(reply.body, "comment")
    else:
        yield Post(reply.body, "comment", heading=heading, anchor=anchor)


def _deed(reply: _Comment) -> str:
    if reply.path:
        place = f"{reply.path}:{reply.line}" if reply.line else reply.path
        return f"{'replied' if reply.in_reply_to_id else 'commented'} at {place}"
    return f"reviewed ({_words(reply.state)})" if reply.state else "commented"


def _who(comment: _Comment) -> str:
    login, role = comment.user.login, comment.author_association
    return f"{login} ({_words(role)})" if role in _INSIDERS else login


def _words(constant: str) -> str:
    return constant.lower().replace("_", " ")
