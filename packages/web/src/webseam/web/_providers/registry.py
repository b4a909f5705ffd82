"""The providers of one capability, and the choice among them.

The choice is made at each call from ids and `available()` alone, never from the order in which
providers arrived. Where it would have to guess, it raises and says what to set.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, Literal, TypeVar

import attrs

from .._errors import SettingsError, WebError, describe
from .._keys import key_of, redact
from .._runtime.install import install_hint
from .._settings.digest import digest_of
from .._settings.layers import variable
from .._types import Provider
from . import catalogue
from .catalogue import Kind
from .plugins import Plugins, key_variables

P = TypeVar("P", bound=Provider)


@attrs.frozen(kw_only=True)
class ProviderStatus:
    """A row of `webseam providers`. A plugin that did not load has the kind `plugin`.

    `detail` says what stands in the way or, of a usable provider, what its users should know.
    `set_up` tells one that the user gave a key, settings or data from one that needs nothing.
    """

    id: str
    kind: Literal["search", "fetch", "plugin"]
    installed: bool = True
    usable: bool = False
    chosen: bool = False
    failed: bool = False
    set_up: bool = False
    fallback: bool = False
    detail: str | None = None


def provider_ids(written: str | Sequence[str] | None) -> tuple[str, ...]:
    names = written.split(",") if isinstance(written, str) else written or ()
    return tuple(dict.fromkeys(name.strip().lower() for name in names if name.strip()))


@attrs.define
class Registry(Generic[P]):
    """The providers of one kind. Those of our own plugins are made when they are first needed."""

    kind: Kind
    configured: tuple[str, ...]
    providers: dict[str, P] = attrs.Factory(dict)
    failures: dict[str, WebError] = attrs.Factory(dict)
    """Installed providers that could not be made, by id."""
    broken_plugins: Mapping[str, str] = attrs.Factory(dict)
    _unmade: dict[str, Callable[[], P]] = attrs.Factory(dict)
    _idle: set[str] = attrs.Factory(set)
    """Providers that are known, without making them, to be no choice for a call that names none."""
    _set_up_by: dict[str, str] = attrs.Factory(dict)
    """The table or variable that the user wrote for each provider, installed or not."""
    _model_keyed: set[str] = attrs.Factory(set)
    _digests: dict[str, str] = attrs.Factory(dict)

    def install(self, plugins: Plugins) -> None:
        """Take the plugins' providers. Any that has settings is made now, to report their slips."""
        kind, settings = self.kind, plugins.settings
        strangers = {offer.cls.id.lower() for offer in plugins.strangers}
        self.broken_plugins = plugins.broken
        self._unmade = {name: partial(plugins.make, kind, name) for name in plugins.ids(kind)}
        for name in sorted({*catalogue.IDS[kind], *self._unmade}):
            if where := catalogue.where_set_up(settings, kind, name):
                self._set_up_by[name] = where
            if catalogue.has_only_a_model_key(settings, name):
                self._model_keyed.add(name)
            if name in strangers or catalogue.has_settings(settings, name):
                self.get(name)
            elif not where and name not in catalogue.READY_WITH_NOTHING:
                self._idle.add(name)

    def get(self, name: str) -> P | None:
        """The provider with this id, unless it is not installed or cannot be made."""
        if make := self._unmade.get(name):
            try:
                self.providers[name] = make()
            except WebError as error:
                self.failures[name] = error
            self._unmade.pop(name, None)
        return self.providers.get(name)

    def add(self, provider: P) -> None:
        name = provider.id.lower()
        if self.get(name) is not None:
            raise WebError(
                f"A {self.kind} provider with the id {name} is already registered. "
                "Remove that one first, or give this one another id.",
                "WEB_DUPLICATE_PROVIDER",
            )
        self.failures.pop(name, None)
        self._digests.pop(name, None)
        self._idle.discard(name)
        self._model_keyed.discard(name)
        self.providers[name] = provider

    def remove(self, name: str) -> P:
        if self.get(name.lower()) is None:
            raise self._missing(name)
        self._set_up_by.pop(name.lower(), None)
        return self.providers.pop(name.lower())

    def installed(self) -> list[str]:
        return sorted({*self._unmade, *self.providers, *self.failures})

    def choose(self, asked: str | Sequence[str] | None = None) -> tuple[str, ...]:
        """The ids to try, in order. At least one of them is usable."""
        names = provider_ids(asked) or self.configured
        if not names:
            return (self._choose_unasked(),)
        for name in names:
            if name not in self.installed():
                raise self._missing(name)
        if all(self.obstacle(name) for name in names):
            reasons = (f"{self._called(n)} is not usable. {self.obstacle(n)}" for n in names)
            raise self._error(names, " ".join(reasons), "WEB_PROVIDER_CONFIGURED_UNAVAILABLE")
        return names

    def in_play(self) -> list[str]:
        """The usable providers, less those that wait to be named and that no setting names."""
        names = sorted({*self._candidates(), *self.configured} & {*self.installed()})
        return [name for name in names if not self.obstacle(name)]

    def digest(self, name: str) -> str:
        """A digest of a provider's settings, which are read once."""
        if name not in self._digests:
            self._digests[name] = digest_of(self.get(name))
        return self._digests[name]

    def obstacle(self, name: str) -> str | None:
        """Why a provider cannot be used, or `None` if it can."""
        provider = self.get(name)
        if provider is None:
            return self.failures[name].message if name in self.failures else self._absence(name)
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
        absent = {*catalogue.IDS[self.kind]} - {*self.installed(), *self.broken_plugins}
        return [self._status(name, name in chosen) for name in (*self.installed(), *sorted(absent))]

    def _status(self, name: str, is_chosen: bool) -> ProviderStatus:
        provider, obstacle = self.get(name), self.obstacle(name)
        was_given_something = name in self._set_up_by or key_of(provider)
        return ProviderStatus(
            id=name,
            kind=self.kind,
            installed=name in self.installed(),
            usable=not obstacle,
            chosen=is_chosen and not obstacle,
            failed=name in self.failures or name in self._wanted_but_absent(),
            set_up=not obstacle and bool(was_given_something or hasattr(provider, "setup")),
            fallback=self._declares(name, "fallback"),
            detail=obstacle or getattr(provider, "note", None),
        )

    def _choose_unasked(self) -> str:
        """Prefer a provider that is set up for this job, then a model's vendor, then a fallback.

        Neither of those silently stands in for a provider that the user meant to have.
        """
        usable = [name for name in self._candidates() if not self.obstacle(name)]
        fallbacks = [name for name in usable if self._declares(name, "fallback")]
        model_vendors = [name for name in usable if name in self._model_keyed]
        if regular := [name for name in usable if name not in (*fallbacks, *model_vendors)]:
            return self._only(regular)
        intended = self._intended()
        if model_vendors and self._model_keyed.issuperset(intended):
            return self._only(model_vendors)
        if fallbacks and not intended and not self.broken_plugins:
            return self._only(fallbacks)
        raise self._unavailable(intended, [*model_vendors, *fallbacks])

    def _only(self, ready: Sequence[str]) -> str:
        if len(ready) > 1:
            raise WebError(
                f"{len(ready)} {self.kind} providers are ready: {', '.join(ready)}. "
                f"Choose one, for example with {self._setting}={ready[0]}, or list several "
                "with commas to try them in turn.",
                "WEB_PROVIDER_AMBIGUOUS",
            )
        return ready[0]

    def _candidates(self) -> list[str]:
        """The installed providers that may be chosen without being named."""
        names = (name for name in self.installed() if name not in self._idle)
        return [name for name in names if not self._declares(name, "named_only")]

    def _declares(self, name: str, flag: str) -> bool:
        return bool(getattr(self.get(name), flag, False))

    def _intended(self) -> list[str]:
        """The providers that the user began to set up, and that cannot be used."""
        begun = (n for n in self._candidates() if n in self.failures or key_of(self.get(n)))
        return sorted([*filter(self.obstacle, begun), *self._wanted_but_absent()])

    def _wanted_but_absent(self) -> set[str]:
        """The search vendors that have a key or an address, and no plugin to use it."""
        vendors = catalogue.KEY_VARIABLES.keys() if self.kind == "search" else set[str]()
        return (vendors & self._set_up_by.keys()) - {*self.installed()}

    def _absence(self, name: str) -> str:
        """What to say of a provider of ours that is not installed."""
        hint = install_hint(catalogue.plugin_of(name))
        where = self._set_up_by.get(name)
        return f"{where} is set, but its plugin is not installed. {hint}" if where else hint

    def _unavailable(self, intended: Sequence[str], stand_ins: Sequence[str]) -> WebError:
        others = (n for n in self.installed() if not self._declares(n, "named_only"))
        blocked = intended or [name for name in others if name not in stand_ins]
        parts = [f"No {self.kind} provider is usable.", *self.broken_plugins.values()]
        parts += [f"{name}: {self.obstacle(name)}" for name in blocked]
        if stand_ins:
            parts.append(f"To use {stand_ins[0]} anyway, set {self._setting}={stand_ins[0]}.")
        elif not blocked:
            parts.append(self._absence("tavily" if self.kind == "search" else "local"))
        return self._error(blocked, " ".join(parts), "WEB_PROVIDER_UNAVAILABLE")

    def _missing(self, name: str) -> WebError:
        parts = [f"{self._called(name[:100])} is not installed.", *self.broken_plugins.values()]
        if name in catalogue.IDS[self.kind] and name not in self.broken_plugins:
            parts.append(self._absence(name))
        if installed := self.installed():
            parts.append(f"{self._setting} can name: {', '.join(installed)}.")
        return WebError(" ".join(parts), "WEB_PROVIDER_CONFIGURED_MISSING")

    def _error(self, names: Sequence[str], message: str, code: str) -> WebError:
        misconfigured = any(isinstance(self.failures.get(name), SettingsError) for name in names)
        return (SettingsError if misconfigured else WebError)(message, code)

    def _called(self, name: str) -> str:
        return f"The {self.kind} provider {name}"

    @property
    def _setting(self) -> str:
        return variable("", f"{self.kind}_provider")
