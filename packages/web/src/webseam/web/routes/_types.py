"""A route's contract, and what it gives. Every field but a post's `body` is shown as plain text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Protocol

import attrs
from attrs.validators import instance_of, optional

from .._types import Download

if TYPE_CHECKING:
    from ._api import RouteApi

_TEXT = optional(instance_of(str))


class Link(NamedTuple):
    """Words that lead somewhere. Without a `url` they are only words."""

    text: str
    url: str | None


@attrs.frozen
class Post:
    """One author's text. It is converted alone, so nothing in it can hide or imitate another.

    `markup` is how the body is written: a `comment` is Markdown whose line breaks count, and
    `code` is shown as it is. `byline` is a line of facts under the `heading`, and `anchor` is the
    fragment that leads to that heading. Relative links start from `base`, or else from the page,
    and those that begin with a slash from `root`, if there is one.
    """

    body: str = ""
    markup: Literal["markdown", "comment", "html", "code"] = "markdown"
    heading: str | None = attrs.field(default=None, kw_only=True)
    byline: Sequence[str | Link] = attrs.field(default=(), kw_only=True)
    anchor: str | None = attrs.field(default=None, kw_only=True)
    base: str | None = attrs.field(default=None, kw_only=True)
    root: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class Thread:
    """A page that is made of posts. The other fields are as in `WebPage`.

    The domain lists bind `canonical_url` too, since a page may have moved.
    """

    title: str
    posts: Sequence[Post]
    canonical_url: str | None = attrs.field(default=None, kw_only=True, validator=_TEXT)
    author: str | None = attrs.field(default=None, kw_only=True, validator=_TEXT)
    published_at: str | None = attrs.field(default=None, kw_only=True, validator=_TEXT)
    modified_at: str | None = attrs.field(default=None, kw_only=True, validator=_TEXT)
    truncated: bool = attrs.field(default=False, kw_only=True)
    notice: str | None = attrs.field(default=None, kw_only=True, validator=_TEXT)


class WebRoute(Protocol):
    """An attrs class whose fields are the settings of the table `id`.

    `hosts` are matched exactly, except that `*.example.org` stands for every subdomain.
    """

    id: ClassVar[str]
    hosts: ClassVar[tuple[str, ...]]

    async def read(self, url: str, api: "RouteApi") -> Thread | Download | None:
        """The page, a file that stands for it, or `None` to leave the address to the fetcher."""
