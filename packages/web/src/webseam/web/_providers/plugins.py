"""Finding installed providers and configuring each, so that one failure breaks no other."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, NamedTuple

import attrs
import pluggy

from .._errors import SettingsError, WebError, describe
from .._keys import pasted_key, redact
from .._settings.layers import Settings, variable, written
from .._settings.tables import Written, build, keys_of
from .catalogue import ALL_IDS, IDS, ROUTE_HOSTS, Kind, is_our_plugin, plugin_of

hookimpl = pluggy.HookimplMarker("webseam")
_hookspec = pluggy.HookspecMarker("webseam")

OfferKind = Kind | Literal["route"]
# The hook for each kind of class, and the method that such a class has.
_CONTRACTS: dict[OfferKind, tuple[str, str]] = {
    "search": ("webseam_search_providers", "search"),
    "fetch": ("webseam_fetch_providers", "fetch"),
    "route": ("webseam_routes", "read"),
}


class _Hooks:
    @_hookspec
    def webseam_search_providers(self) -> None:
        """Return attrs classes, each of which is structured from the table of its `id`."""

    @_hookspec
    def webseam_fetch_providers(self) -> None:
        """Return such classes of fetch providers."""

    @_hookspec
    def webseam_routes(self) -> None:
        """Return such classes of routes, which read a site's pages through its API."""


class Offer(NamedTuple):
    """A class of provider or route that a plugin offers."""

    plugin: str
    kind: OfferKind
    cls: Any


class Plugins:
    """Makes the providers of the installed plugins from the user's settings.

    Only an import can tell what a stranger's plugin offers, so each is imported at once. One of
    ours waits until a provider of its is needed. Threads that race to make one get the same.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.broken: dict[str, str] = {}
        """Why each stranger's plugin that did not load failed, by its name."""
        self.strangers: list[Offer] = []
        self._ours: dict[str, EntryPoint] = {}
        self._made: dict[type, Any] = {}
        self._offers_of = cache(offers_of)
        for entry in sorted(entry_points(group="webseam"), key=lambda entry: entry.name):
            if is_our_plugin(entry.name, entry.value):
                self._ours[entry.name] = entry
                continue
            try:
                self.strangers += offers_of(entry)
            except WebError as error:
                self.broken[entry.name] = error.message

    def ids(self, kind: Kind | None = None) -> set[str]:
        """The installed providers of one kind, or of both."""
        ours = {name for name in (IDS[kind] if kind else ALL_IDS) if plugin_of(name) in self._ours}
        return ours | {each.cls.id.lower() for each in self.strangers if kind in (None, each.kind)}

    def route_hosts(self) -> dict[str, Sequence[str]]:
        """The hosts of each installed route, by its id, with ours last."""
        theirs = {o.cls.id.lower(): o.cls.hosts for o in self.strangers if o.kind == "route"}
        return theirs | {name: hosts for name, hosts in ROUTE_HOSTS.items() if name in self._ours}

    def variables(self, names: Iterable[str]) -> Iterator[str]:
        """The variables that these providers read. This imports their plugins."""
        for name in names:
            with suppress(WebError):  # A plugin that fails is reported when it is needed.
                for offer in self._offers_for(name):
                    yield from key_variables(offer.cls)
                    yield from (variable(name, key) for key in keys_of(offer.cls))

    def make(self, kind: OfferKind, name: str) -> Any:
        """The provider with this id, or a `WebError` that says why it cannot be made."""
        offers = self._offers_for(name)
        cls = _only_class(kind, name, offers)
        if cls not in self._made:
            if shared := getattr(cls, "shares_settings_with", None):
                offers += self._offers_for(shared)
            self._made.setdefault(cls, _configured(cls, offers, self.settings))
        return self._made[cls]

    def _offers_for(self, name: str) -> list[Offer]:
        """The classes that have this id, of either kind."""
        entry = self._ours.get(plugin_of(name))
        offers = [*(self._offers_of(entry) if entry else ()), *self.strangers]
        return [offer for offer in offers if offer.cls.id.lower() == name.lower()]


def offers_of(entry: EntryPoint) -> list[Offer]:
    """Import a plugin and give its classes, or raise a `WebError` that names it."""
    try:
        return list(_call_hooks(entry))
    except (Exception, SystemExit) as error:
        owner = f" ({entry.dist.name})" if entry.dist else ""
        raise WebError(
            f"The plugin {entry.name}{owner} failed to load: {describe(error).rstrip('.')}. "
            "Upgrade or uninstall it."
        ) from None


def _only_class(kind: OfferKind, name: str, offers: Sequence[Offer]) -> Any:
    rivals = [offer for offer in offers if offer.kind == kind]
    if len(rivals) > 1:
        raise WebError(
            f"The plugins {' and '.join(offer.plugin for offer in rivals)} each offer a {kind} "
            f"provider with the id {name} (WEB_DUPLICATE_PROVIDER), so neither is used. "
            "Uninstall one.",
            "WEB_DUPLICATE_PROVIDER",
        )
    if not rivals:
        raise WebError(f"The plugin {plugin_of(name)} has no {kind} provider {name}. Upgrade it.")
    return rivals[0].cls


def _call_hooks(entry: EntryPoint) -> Iterator[Offer]:
    # A manager each, because pluggy stops at the first plugin that raises.
    manager = pluggy.PluginManager("webseam")
    manager.add_hookspecs(_Hooks)
    manager.register(entry.load())
    manager.check_pending()
    for kind, (hook, method) in _CONTRACTS.items():
        for classes in getattr(manager.hook, hook)():
            for cls in classes:
                if not (isinstance(cls, type) and attrs.has(cls) and hasattr(cls, method)):
                    raise TypeError(f"its hook must return attrs classes with a {method}() method")
                if not isinstance(getattr(cls, "id", None), str):
                    raise TypeError(f'{cls.__name__} needs a class attribute such as id = "acme"')
                if kind == "route" and not isinstance(getattr(cls, "hosts", None), tuple | list):
                    raise TypeError(f'{cls.__name__} needs hosts, such as ("acme.example",)')
                yield Offer(entry.name, kind, cls)


def key_variables(provider: object) -> tuple[str, ...]:
    names = getattr(provider, "key_variable", ())
    return (names,) if isinstance(names, str) else tuple(names)


def _configured(cls: Any, offers: Sequence[Offer], settings: Settings) -> Any:
    """Make a provider from the table of its id, or raise a `WebError` that says why not."""
    values: dict[str, Written] = {}
    try:
        for table in filter(None, (getattr(cls, "shares_settings_with", None), cls.id)):
            values |= written(settings, table, _keys_in(table, offers), key_variables(cls))
        _settle_key(cls, values)
        provider = build(cls, values, f"[{cls.id}]")
        if hasattr(provider, "use_settings"):  # It has a use for other tables than its own.
            provider.use_settings(settings)
        return provider
    except WebError:
        raise
    except Exception as error:
        key = str(values["api_key"].value).strip() if "api_key" in values else ""
        reason = redact(describe(error), key).rstrip(".")
        raise WebError(f"The provider {cls.id} could not be created: {reason}.") from None


def _keys_in(table: str, offers: Sequence[Offer]) -> list[str]:
    """The keys of a table, which a search and a fetch class with one id share."""
    owners = (offer.cls for offer in offers if offer.cls.id == table)
    return list(dict.fromkeys(key for owner in owners for key in keys_of(owner)))


def _settle_key(cls: Any, values: dict[str, Written]) -> None:
    """Clean the key, or leave a missing one empty, so that its provider is only unusable."""
    fields = attrs.fields_dict(cls)
    if "api_key" not in fields:
        return
    if "api_key" not in values:
        if fields["api_key"].default is attrs.NOTHING:
            values["api_key"] = Written("", "api_key")
        return
    key, where = values["api_key"]
    if isinstance(key, str):
        try:
            values["api_key"] = Written(pasted_key(key), where)
        except ValueError as error:
            raise SettingsError(f"Bad value for {where}: {error}.") from None
