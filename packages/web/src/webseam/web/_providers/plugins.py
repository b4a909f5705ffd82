"""Finding installed providers and configuring each, so that one failure breaks no other."""

import re
from collections.abc import Iterator, Sequence
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, NamedTuple

import attrs
import pluggy

from .._errors import SettingsError, WebError, describe, redact
from .._settings.layers import Settings, Written, build, keys_of, written

Kind = Literal["search", "fetch"]

hookimpl = pluggy.HookimplMarker("webseam")
_hookspec = pluggy.HookspecMarker("webseam")


class _Hooks:
    @_hookspec
    def webseam_search_providers(self) -> None:
        """Return attrs classes, each of which is structured from the table of its `id`."""

    @_hookspec
    def webseam_fetch_providers(self) -> None:
        """The same, for fetch."""


class Offer(NamedTuple):
    """A provider class that a plugin offers."""

    plugin: str
    kind: Kind
    cls: Any


def discover() -> tuple[list[Offer], dict[str, str]]:
    """What the plugins offer, and by name why each broken one failed."""
    offers: list[Offer] = []
    broken: dict[str, str] = {}
    for entry in sorted(entry_points(group="webseam"), key=lambda entry: entry.name):
        try:
            offers += list(_offers(entry))
        except (Exception, SystemExit) as error:
            owner = f" ({entry.dist.name})" if entry.dist else ""
            broken[entry.name] = (
                f"The plugin {entry.name}{owner} failed to load: {describe(error).rstrip('.')}. "
                "Upgrade or uninstall it."
            )
    return offers, broken


def _offers(entry: EntryPoint) -> Iterator[Offer]:
    # A manager each, because pluggy stops at the first plugin that raises.
    manager = pluggy.PluginManager("webseam")
    manager.add_hookspecs(_Hooks)
    manager.register(entry.load())
    manager.check_pending()
    kinds: tuple[Kind, ...] = ("search", "fetch")
    for kind in kinds:
        for classes in getattr(manager.hook, f"webseam_{kind}_providers")():
            for cls in classes:
                if not (isinstance(cls, type) and attrs.has(cls) and hasattr(cls, kind)):
                    raise TypeError(f"its hook must return attrs classes with a {kind}() method")
                if not isinstance(getattr(cls, "id", None), str):
                    raise TypeError(f'{cls.__name__} needs a class attribute such as id = "acme"')
                yield Offer(entry.name, kind, cls)


def key_variables(provider: object) -> tuple[str, ...]:
    names = getattr(provider, "key_variable", ())
    return (names,) if isinstance(names, str) else tuple(names)


def configure(cls: Any, offers: Sequence[Offer], settings: Settings) -> Any:
    """Make a provider from the table of its id, or raise a `WebError` that says why not."""
    values: dict[str, Written] = {}
    try:
        for table in filter(None, (getattr(cls, "shares_settings_with", None), cls.id)):
            values |= written(settings, table, _keys_in(table, offers), key_variables(cls))
        _settle_key(cls, values)
        return build(cls, values, f"[{cls.id}]")
    except WebError:
        raise
    except Exception as error:
        key = str(values["api_key"].value).strip() if "api_key" in values else ""
        reason = redact(describe(error), key).rstrip(".")
        raise WebError(f"The provider {cls.id} could not be created: {reason}.") from None


def _keys_in(table: str, offers: Sequence[Offer]) -> list[str]:
    """A search and a fetch class may share an id, and so a table."""
    owners = (offer.cls for offer in offers if offer.cls.id == table)
    return list(dict.fromkeys(key for owner in owners for key in keys_of(owner)))


def _settle_key(cls: Any, values: dict[str, Written]) -> None:
    """A missing key makes a provider unusable, not broken. A garbled one cannot be sent."""
    fields = attrs.fields_dict(cls)
    if "api_key" not in fields:
        return
    if "api_key" not in values:
        if fields["api_key"].default is attrs.NOTHING:
            values["api_key"] = Written("", "api_key")
        return
    key, where = values["api_key"]
    if isinstance(key, str):
        # Quotes survive when an env file is read by something other than a shell.
        key = key.strip().strip("\"'")
        if not re.fullmatch(r"[!-~]*", key):
            raise SettingsError(
                f"Bad value for {where}: a key holds no spaces, line breaks or non-ASCII "
                "characters. Copy it again."
            )
        values["api_key"] = Written(key, where)
