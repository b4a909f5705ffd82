"""A repository's front page, folders and files."""

import base64
import re
from collections.abc import Awaitable, Callable, Sequence
from html import escape
from pathlib import PurePosixPath
from typing import TypeVar
from urllib.parse import quote

import attrs

from webseam.web import Download
from webseam.web.http import Json, structure
from webseam.web.routes import Link, Post, Thread

from .repository import NotFound, Repository

T = TypeVar("T")

_RAW = "https://raw.githubusercontent.com"
_MAX_ENTRIES = 1000  # The API lists no more.
_MAX_REF_STEPS = 4
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_MARKDOWN = re.compile(r".*\.(md|markdown|mdown|mkdn?|mdx)", re.IGNORECASE)


@attrs.frozen
class _Licence:
    name: str = ""


@attrs.frozen(kw_only=True)
class _About:
    full_name: str
    default_branch: str
    html_url: str | None = None
    description: str = ""
    homepage: str = ""
    archived: bool = False
    license: _Licence = _Licence()
    stargazers_count: int | None = None
    pushed_at: str | None = None


@attrs.frozen(kw_only=True)
class _Entry:
    name: str
    type: str = "file"
    path: str = ""
    html_url: str | None = None
    content: str = ""


async def front_page(repository: Repository) -> Thread:
    """What the repository says of itself and its README, or its files if it has none."""
    about = structure(await repository.get(""), _About)
    facts = (
        about.description,
        "archived" if about.archived else "",
        about.license.name,
        f"stars: {about.stargazers_count:,}" if about.stargazers_count else "",
        Link(about.homepage, about.homepage if "://" in about.homepage else None),
        Link("files", f"https://github.com/{about.full_name}/tree/{quote(about.default_branch)}"),
    )
    posts = await _readme(repository, "") or [_listing(await repository.get("/contents"))]
    return Thread(
        about.full_name,
        [Post(byline=facts), *posts],
        canonical_url=about.html_url,
        modified_at=about.pushed_at,
    )


async def folder(repository: Repository, steps: Sequence[str]) -> Thread | None:
    """A folder's entries and README, or `None` if `steps` lead to a file."""

    async def read(place: str) -> Thread | None:
        entries = await repository.get(f"/contents{place}")
        if not isinstance(entries, list):
            return None
        listing = _listing(entries)
        has_readme = any(entry["name"].lower().startswith("readme") for entry in entries)
        is_cut = len(entries) >= _MAX_ENTRIES
        return Thread(
            f"{repository.name}: {'/'.join(steps)}",
            [listing, *(await _readme(repository, place) if has_readme else ())],
            canonical_url=_moved_to(entries, steps),
            truncated=is_cut,
            notice=f"GitHub lists only the first {_MAX_ENTRIES:,} entries." if is_cut else None,
        )

    return await _at_some_ref(steps, read)


async def file(repository: Repository, steps: Sequence[str]) -> Download | Thread | None:
    """A file from the raw host, which spends none of the API's limit and never sees the token.

    It may prove a folder, since a README's links to folders have a file's kind of address.
    """
    reply = await repository.api.download(f"{_RAW}/{repository.name}/{quote('/'.join(steps))}")
    # Without a token requests are scarce, and none is spent on a name such as `gone.py`.
    if reply.status_code == 404 and (repository.token or not PurePosixPath(steps[-1]).suffix):
        if listing := await folder(repository, steps):
            return listing
        reply = await _at_some_ref(steps, lambda place: repository.download(f"/contents{place}"))
    is_kept_elsewhere = reply.content[: len(_LFS_POINTER)] == _LFS_POINTER
    return None if is_kept_elsewhere else reply


async def _at_some_ref(steps: Sequence[str], read: Callable[[str], Awaitable[T]]) -> T:
    """Try each way to cut `steps` into a ref and a path, since a ref may hold slashes."""
    cuts = range(1, min(len(steps), _MAX_REF_STEPS) + 1)
    *earlier, last = (_place(steps[:cut], steps[cut:]) for cut in cuts)
    for place in earlier:
        try:
            return await read(place)
        except NotFound:
            continue
    return await read(last)


def _place(ref: Sequence[str], path: Sequence[str]) -> str:
    return "".join(f"/{quote(step)}" for step in path) + f"?ref={quote('/'.join(ref))}"


async def _readme(repository: Repository, place: str) -> list[Post]:
    try:
        reply = await repository.get(f"/readme{place}")
    except NotFound:
        return []
    if reply.get("encoding", "base64") != "base64":
        raise ValueError("the README is too large for the API")
    readme = structure(reply, _Entry)
    post = Post(
        base64.b64decode(readme.content).decode("utf-8-sig", errors="replace"),
        "markdown" if _MARKDOWN.fullmatch(readme.name) else "code",
        heading=readme.name,
        anchor="readme",
        base=readme.html_url,
        root=readme.html_url and readme.html_url.rsplit("/", readme.path.count("/") + 1)[0],
    )
    return [post]


def _listing(reply: Json) -> Post:
    entries = sorted(structure(reply, list[_Entry]), key=lambda entry: entry.type != "dir")
    names = (entry.name + ("/" if entry.type == "dir" else "") for entry in entries)
    return link_list("Files", [*map(Link, names, (entry.html_url for entry in entries))])


def _moved_to(entries: Json, steps: Sequence[str]) -> str | None:
    """The folder's address under the name that its repository has now."""
    files = (entry.get("html_url") or "" for entry in entries if entry.get("size"))  # No submodule.
    home = re.match(r"https://github\.com/[^/]+/[^/]+", next(files, ""))
    return f"{home[0]}/tree/{quote('/'.join(steps))}" if home else None


def link_list(heading: str, links: Sequence[Link]) -> Post:
    items = (f'<li><a href="{escape(url or "")}">{escape(text)}</a></li>' for text, url in links)
    return Post(f"<ul>{''.join(items)}</ul>", "html", heading=heading)
