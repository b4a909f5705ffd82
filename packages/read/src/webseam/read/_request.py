"""What one read asks for: the URL, who may fetch it, and under which rules."""

from collections.abc import Iterable, Sequence
from typing import Self

import attrs

from webseam.web import WebError, WebService
from webseam.web._settings.digest import digest_of
from webseam.web._types import FetchPlan

from ._settings import Render
from ._urls import split_fragment

LOCAL = "local"
BROWSER = "browser"


@attrs.frozen(kw_only=True)
class ReadRequest:
    """A read, with its providers and domain lists settled once.

    `digest` covers all that could refuse the page or change it, but for `full` and the browser's
    settings: the browser is not even looked for until a page needs it.
    """

    url: str
    plan: FetchPlan
    full: bool
    prefers_html: bool
    renders_shells: bool
    digest: str

    @classmethod
    def settle(
        cls,
        web: WebService,
        render: Render,
        url: str,
        *,
        full: bool,
        prefers_html: bool,
        provider: str | Sequence[str] | None,
        allowed_domains: Iterable[str],
        blocked_domains: Iterable[str],
    ) -> Self:
        if not isinstance(url, str):
            message = f"A URL must be a string, and {repr(url)[:100]} is not. Give its text."
            raise WebError(message, "WEB_INVALID_URL")
        plan = web._plan(provider, allowed_domains, blocked_domains)
        if render == "always" and provider is None and LOCAL in plan.providers:
            web.choose("fetch", BROWSER)  # Or say what it lacks.
            replaced = (BROWSER if name == LOCAL else name for name in plan.providers)
            plan = attrs.evolve(plan, providers=tuple(dict.fromkeys(replaced)))
        address, _ = split_fragment(url)
        renders_shells = render == "auto" and LOCAL in plan.providers
        scope = web._digest("fetch", plan.providers, plan.rules)
        return cls(
            url=address,
            plan=plan,
            full=full,
            prefers_html=prefers_html or full,  # A site's Markdown has no menus to keep.
            renders_shells=renders_shells,
            digest=digest_of([address, scope, prefers_html, renders_shells]),
        )


def browser_digest(web: WebService) -> str:
    """A digest of the browser's settings, or nothing if there is no browser to use."""
    try:
        return web.scope("fetch", BROWSER)
    except WebError:
        return ""
