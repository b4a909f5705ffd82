"""The providers of one capability, and the choice among them.

The choice is made at each call from ids and `available()` alone, never from the order in which
providers arrived. Where it would have to guess, it raises and says what to set.
"""

from collections.abc import Mapping, Sequence
from typing import Generic, Literal, TypeVar

import attrs

from .._errors import SettingsError, WebError, describe, key_of, redact
from .._settings.digest import digest_of
from .._settings.layers import variable
from .._types import Provider
from .catalogue import FOLDERS, how_to_install
from .plugins import Kind, key_variables

P = TypeVar("P", bound=Provider)


@attrs.frozen(kw_only=True)
class ProviderStatus:
    """A row of `webseam providers`. A plugin that did not load has the kind `plugin`.

    `detail` says what stands in the way or, of a usable provider, what its users should know.
    """

    id: str
    kind: Literal["search", "fetch", "plugin"]
    installed: bool = True
    usable: bool = False
    chosen: bool = False
    failed: bool = False
    detail: str | None = None


def provider_ids(written: str | Sequence[str] | None) -> tuple[str, ...]:
    names = written.split(",") if isinstance(written, str) else written or ()
    return tuple(dict.fromkeys(name.strip().lower() for name in names if name.strip()))


@attrs.define
class Registry(Generic[P]):
    kind: Kind
    configured: tuple[str, ...]
    broken_plugins: Mapping[str, str]
    providers: dict[str, P] = attrs.Factory(dict)
    failures: dict[str, WebError] = attrs.Factory(dict)
    """Installed providers that could not be made, by id."""
    _digests: dict[str, str] = attrs.Factory(dict)

    def add(self, provider: P) -> None:
        name = provider.id.lower()
        if name in self.providers:
            raise WebError(
                f"A {self.kind} provider with the id {name} is already registered. "
                "Remove that one first, or give this one another id.",
                "WEB_DUPLICATE_PROVIDER",
            )
        self.failures.pop(name, None)
        self._digests.pop(name, None)
        self.providers[name] = provider

    def remove(self, name: str) -> P:
        if name.lower() not in self.providers:
            raise self._missing(name)
        return self.providers.pop(name.lower())

    def choose(self, asked: str | Sequence[str] | None = None) -> tuple[str, ...]:
        """The ids to try, in order. At least one of them is usable."""
        names = provider_ids(asked) or self.configured
        if not names:
            return (self._choose_unasked(),)
        for name in names:
            if name not in self._installed():
                raise self._missing(name)
        if all(self.obstacle(name) for name in names):
            reasons = (f"{self._called(n)} is not usable. {self.obstacle(n)}" for n in names)
            raise self._error(names, " ".join(reasons), "WEB_PROVIDER_CONFIGURED_UNAVAILABLE")
        return names

    def in_play(self) -> list[str]:
        """The usable providers, less those that wait to be named and that no setting names."""
        names = sorted({*self._candidates(), *self.configured} & self.providers.keys())
        return [name for name in names if not self.obstacle(name)]

    def digest(self, name: str) -> str:
        """A digest of a provider's settings, which are read once."""
        if name not in self._digests:
            self._digests[name] = digest_of(self.providers[name])
        return self._digests[name]

    def _choose_unasked(self) -> str:
        usable = [name for name in self._candidates() if not self.obstacle(name)]
        regular = [name for name in usable if not getattr(self.providers[name], "fallback", False)]
        # A fallback must not silently stand in for a provider that the user meant to have.
        may_fall_back = usable and not self.broken_plugins and not self._intended()
        if not regular and not may_fall_back:
            raise self._unavailable(usable)
        candidates = regular or usable
        if len(candidates) > 1:
            raise WebError(
                f"{len(candidates)} {self.kind} providers are ready: {', '.join(candidates)}. "
                f"Choose one, for example with {self._setting}={candidates[0]}, or list several "
                "with commas to try them in turn.",
                "WEB_PROVIDER_AMBIGUOUS",
            )
        return candidates[0]

    def obstacle(self, name: str) -> str | None:
        """Why an installed provider cannot be used, or `None` if it can."""
        if name in self.failures:
            return self.failures[name].message
        provider = self.providers[name]
        try:
            if provider.available():
                return None
        except Exception as error:
            return redact(f"Its available() raised {describe(error)}.", key_of(provider))
        keys = key_variables(provider)
        usual = f"Set {keys[0]}." if keys else f"Complete its settings, the table [{name}]."
        return getattr(provider, "setup", None) or usual

    def statuses(self) -> list[ProviderStatus]:
        try:
            chosen = self.choose()
        except WebError:
            chosen = ()
        rows = []
        for name in self._installed():
            obstacle = self.obstacle(name)
            rows.append(
                ProviderStatus(
                    id=name,
                    kind=self.kind,
                    usable=not obstacle,
                    chosen=name in chosen and not obstacle,
                    failed=name in self.failures,
                    detail=obstacle or getattr(self.providers[name], "note", None),
                )
            )
        absent = sorted(FOLDERS[self.kind].keys() - {*self._installed(), *self.broken_plugins})
        return rows + [
            ProviderStatus(id=name, kind=self.kind, installed=False, detail=self._install(name))
            for name in absent
        ]

    def _installed(self) -> list[str]:
        return sorted({*self.providers, *self.failures})

    def _candidates(self) -> list[str]:
        """The installed providers that may be chosen without being named."""
        return [name for name in self._installed() if not self._is_named_only(name)]

    def _is_named_only(self, name: str) -> bool:
        return bool(getattr(self.providers.get(name), "named_only", False))

    def _intended(self) -> list[str]:
        """Providers that the user began to set up, and would not expect a fallback to replace."""
        keyed = [name for name in self._candidates() if key_of(self.providers.get(name))]
        return sorted([*self.failures, *filter(self.obstacle, keyed)])

    def _unavailable(self, fallbacks: Sequence[str]) -> WebError:
        blocked = self._intended() or [n for n in self._candidates() if n not in fallbacks]
        parts = [f"No {self.kind} provider is usable.", *self.broken_plugins.values()]
        parts += [f"{name}: {self.obstacle(name)}" for name in blocked]
        if fallbacks:
            parts.append(f"To use the fallback anyway, set {self._setting}={fallbacks[0]}.")
        elif not blocked:
            parts.append(self._install("tavily" if self.kind == "search" else "local"))
        return self._error(blocked, " ".join(parts), "WEB_PROVIDER_UNAVAILABLE")

    def _missing(self, name: str) -> WebError:
        parts = [f"{self._called(name[:100])} is not installed.", *self.broken_plugins.values()]
        if name in FOLDERS[self.kind] and name not in self.broken_plugins:
            parts.append(self._install(name))
        if installed := self._installed():
            parts.append(f"{self._setting} can name: {', '.join(installed)}.")
        return WebError(" ".join(parts), "WEB_PROVIDER_CONFIGURED_MISSING")

    def _error(self, names: Sequence[str], message: str, code: str) -> WebError:
        misconfigured = any(isinstance(self.failures.get(name), SettingsError) for name in names)
        return (SettingsError if misconfigured else WebError)(message, code)

    def _install(self, name: str) -> str:
        return how_to_install(self.kind, name)

    def _called(self, name: str) -> str:
        return f"The {self.kind} provider {name}"

    @property
    def _setting(self) -> str:
        return variable("", f"{self.kind}_provider")
