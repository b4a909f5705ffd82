"""What one read asks for: the URL, who may fetch it, and under which rules."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Self

import attrs

from webseam.web import WebError, WebService

from ._settings import Render
from ._urls import split_fragment

LOCAL = "local"
BROWSER = "browser"


@attrs.frozen(kw_only=True)
class ReadRequest:
    """A read, and all that could change its outcome. `scope` is `WebService.scope`."""

    url: str
    providers: tuple[str, ...]
    renders_shells: bool
    scope: str
    allowed_domains: tuple[str, ...]
    blocked_domains: tuple[str, ...]

    @classmethod
    def of(
        cls,
        web: WebService,
        render: Render,
        url: str,
        provider: str | Sequence[str] | None,
        allowed_domains: Iterable[str],
        blocked_domains: Iterable[str],
    ) -> Self:
        providers = web.choose("fetch", provider)
        if render == "always" and provider is None and LOCAL in providers:
            web.choose("fetch", BROWSER)  # Or say what it lacks.
            providers = tuple(dict.fromkeys(BROWSER if p == LOCAL else p for p in providers))
        renders_shells = render == "auto" and LOCAL in providers and _has_browser(web)
        return cls(
            url=split_fragment(url)[0],
            providers=providers,
            renders_shells=renders_shells,
            scope=web.scope("fetch", (*providers, BROWSER) if renders_shells else providers),
            allowed_domains=domain_entries(allowed_domains),
            blocked_domains=domain_entries(blocked_domains),
        )

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(attrs.astuple(self)).encode()).hexdigest()


def domain_entries(domains: Iterable[str] | None) -> tuple[str, ...]:
    return tuple(domains.split(",") if isinstance(domains, str) else domains or ())


def _has_browser(web: WebService) -> bool:
    try:
        return bool(web.choose("fetch", BROWSER))
    except WebError:
        return False
