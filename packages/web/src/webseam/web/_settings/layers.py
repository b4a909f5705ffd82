"""Settings from arguments, the environment and one TOML file, in that order of strength."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import attrs

from .._errors import SettingsError
from .folders import user_folder
from .tables import Written, build, keys_of, known_values

T = TypeVar("T")
TOP_LEVEL = ""
_MAX_FILE_BYTES = 1_000_000


@attrs.frozen
class Settings:
    """Everything that the user configured. Each package structures its own table from it."""

    _arguments: Mapping[str, Any] = attrs.field(repr=False)
    _environ: Mapping[str, str] = attrs.field(repr=False)
    _file: Mapping[str, Any] = attrs.field(repr=False)
    path: Path
    """The settings file, or where the user's would be."""

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """Read `config`, else the file in `WEBSEAM_CONFIG`, else the user's, if there is one.

        `overrides` are shaped like the file: `search_provider="exa", local={"timeout": 5}`.
        """
        environ = {name: value.strip() for name, value in os.environ.items() if value.strip()}
        named = config or environ.get("WEBSEAM_CONFIG")
        # These functions of os.path never raise, unlike those of Path.
        path = Path(os.path.expanduser(named or user_folder("config") / "config.toml"))  # noqa: PTH111
        # Never the working directory: a cloned repository could redirect a key from there.
        found = named or (path.is_absolute() and os.path.exists(path))  # noqa: PTH110
        given = {name: value for name, value in overrides.items() if value is not None}
        return cls(given, environ, _read(path) if found else {}, path)

    def table(self, name: str, kind: type[T], *, partial: bool = False) -> T:
        """Structure the table `name` as the attrs class `kind`, or raise `SettingsError`.

        A key that `kind` lacks is an error too, unless `kind` is only a `partial` view of it.
        """
        keys = keys_of(kind)
        if partial:
            keys += _keys_in_tables(self, name)
        return build(kind, written(self, name, keys), f"[{name}]")


def keys_written(settings: Settings, table: str) -> list[str]:
    """The keys of a table to which any layer gives a value, be they known or not."""
    variables = _variables_of(settings, table)
    keys = (name.removeprefix(f"{variable(table, '')}_").lower() for name in variables)
    return [*_keys_in_tables(settings, table), *keys]


def where_written(settings: Settings, table: str, key_variables: Sequence[str]) -> str | None:
    """The name of a variable that sets anything in a table, or else the table's, if it is used."""
    variables = [*_variables_of(settings, table), *filter(settings._environ.get, key_variables)]
    if variables:
        return variables[0]
    return f"[{table}]" if _keys_in_tables(settings, table) else None


def _variables_of(settings: Settings, table: str) -> list[str]:
    prefix = f"{variable(table, '')}_"
    return [name for name in settings._environ if name.startswith(prefix)]


def _keys_in_tables(settings: Settings, table: str) -> list[str]:
    layers = (settings._file, settings._arguments)
    tables = (layer[name] for layer in layers for name in layer if name.lower() == table.lower())
    return [str(key) for each in tables if isinstance(each, Mapping) for key in each]


def variable(table: str, key: str) -> str:
    return "_".join(filter(None, ("WEBSEAM", table, key))).upper().replace("-", "_")


def written(
    settings: Settings, table: str, keys: Collection[str], key_variables: Sequence[str] = ()
) -> dict[str, Written]:
    """Lay the sources of one table over each other, and refuse keys outside `keys`.

    `key_variables` are a vendor's usual names for `api_key`.
    """
    values = _layer(settings._file, table, keys, f"in {settings.path}")
    vendors_own = [("api_key", name) for name in reversed(key_variables)]
    ours = [(key, variable(table, key)) for key in keys]
    for key, name in [*vendors_own, *ours]:  # From the weakest to the strongest.
        if name in settings._environ:
            values[key] = Written(settings._environ[name], name)
    return values | _layer(settings._arguments, table, keys, "in the arguments")


def _layer(
    source: Mapping[str, Any], table: str, keys: Collection[str], place: str
) -> dict[str, Written]:
    if table == TOP_LEVEL:
        values = {k: v for k, v in source.items() if k in keys or not isinstance(v, Mapping)}
        return known_values(values, keys, "", place)
    # Were [Exa] taken for the table of an absent plugin, its key would silently go unused.
    spellings = (values for name, values in source.items() if name.lower() == table.lower())
    tables = [known_values(values, keys, f"[{table}] ", place) for values in spellings]
    return {key: value for each in tables for key, value in each.items()}


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise SettingsError(f"{path} is over 1 MB, so it is not a settings file. Name another.")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        problem = f"cannot be read: {error.strerror}. Check the path"
    except UnicodeDecodeError:
        problem = "is not UTF-8. Save it with the UTF-8 encoding"
    except tomllib.TOMLDecodeError as error:
        problem = f'is not valid TOML: {error}. Write key = "value", with plain spaces and quotes'
    except RecursionError:
        problem = "is nested too deeply. Flatten it"
    raise SettingsError(f"The settings file {path} {problem}.")
