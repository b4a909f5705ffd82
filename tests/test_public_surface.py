"""Public means shown in the manual, and what is public keeps working.

Run this module to add what the manual has gained to the record.
"""

import argparse
import inspect
import re
import tomllib
from importlib import import_module

from tests.support.command import ROOT
from tests.support.surface import SOURCES, error_codes, gateway_error_codes, settings_tables
from webseam.cli._arguments import parser
from webseam.gateway import create_app
from webseam.web import Settings

RECORD = ROOT / "tests/public_surface.txt"
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("packages/*/README.md")]
PROJECTS = [tomllib.loads(file.read_text()) for file in ROOT.glob("packages/*/pyproject.toml")]
WEB_MODULES = ["http", "robots", "routes", "testing"]


def words_in_code(page):
    code = re.findall(r"^```.*?^```|`[^`\n]+`", page.read_text(encoding="utf-8"), re.M | re.S)
    return re.findall(r"\w+", " ".join(code))


SHOWN = {word for page in PAGES for word in words_in_code(page)}


def exported():
    """Yields the module, name and value of everything in an `__all__`."""
    modules = [project["tool"]["uv"]["build-backend"]["module-name"] for project in PROJECTS]
    for module in map(import_module, [*modules, *(f"webseam.web.{name}" for name in WEB_MODULES)]):
        for name in getattr(module, "__all__", ()):
            yield module.__name__, name, getattr(module, name)


def options(function):
    """Gives the names of the parameters that a caller may leave out."""
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.default is not parameter.empty]


def members(cls):
    ours = (base for base in cls.__mro__ if base.__module__.startswith("webseam"))
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return [name for name in names if not name.startswith("_")]


def lines_for(path, value, counts):
    """Yields the record's lines for a value, and for each of its options or members that counts."""
    yield ("async " if inspect.iscoroutinefunction(value) else "") + path
    if inspect.isfunction(value) or inspect.ismethod(value):
        yield from (f"{path}({option})" for option in filter(counts, options(value)))
    elif inspect.isclass(value):
        for member in filter(counts, members(value)):
            yield from lines_for(f"{path}.{member}", getattr(value, member, None), counts)


def flags(command, name="webseam"):
    yield f"command {name}"
    for action in command._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, sub in action.choices.items():
                yield from flags(sub, f"{name} {word}")
        else:
            yield from (f"command {name} {flag}" for flag in action.option_strings)


def surface(counts=lambda name: True):
    for module, name, value in exported():
        if counts(name):
            yield from lines_for(f"{module}.{name}", value, counts)
    for project in (each["project"] for each in PROJECTS):
        yield from (f"extra {name}" for name in project.get("optional-dependencies", ()))
    yield from flags(parser())
    for table, fields in settings_tables(with_gateway=True).items():
        yield from (f"setting [{table}] {name}" for name in fields)
    yield from (f"code {code}" for code in error_codes() | gateway_error_codes())
    app = create_app(Settings.load(gateway={"upstream": "http://upstream.invalid/v1"}))
    yield from (f"route {route.path}" for route in app.routes if "{" not in route.path)


def test_nothing_recorded_is_gone():
    assert set(RECORD.read_text().splitlines()) - set(surface()) == set()


def test_the_manual_shows_every_exported_name():
    entry_point = {"main"}
    assert {name for _, name, _ in exported()} - entry_point <= SHOWN


def test_only_the_manuals_modules_have_public_names():
    private = r"/src/(.*/_|webseam/(text|semantic)/)"
    unmarked = {file.stem for file in SOURCES if not re.search(private, file.as_posix())}
    assert unmarked <= set(WEB_MODULES)


if __name__ == "__main__":
    recorded = RECORD.read_text().splitlines() if RECORD.exists() else []
    lines = sorted({*recorded, *surface(lambda name: name in SHOWN)})
    RECORD.write_text("".join(f"{line}\n" for line in lines))
