"""What is released keeps working. Run this module to add new names to the record."""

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
WEB_MODULES = ["http", "robots", "testing"]


def projects():
    return [tomllib.loads(file.read_text()) for file in ROOT.glob("packages/*/pyproject.toml")]


def parameters(name, function):
    """A line for each way to pass, or leave out, an argument."""
    try:
        listed = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    except ValueError:
        return
    for position, parameter in enumerate(listed):
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            yield f"{name}({parameter.kind.description})"
            continue
        where = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{position}: "
        optional = "" if parameter.default is parameter.empty else "="
        yield f"{name}({where}{parameter.name}{optional})"


def members(name, value):
    yield ("async " if inspect.iscoroutinefunction(value) else "") + name
    if inspect.isroutine(value) or inspect.isclass(value):
        yield from parameters(name, value)
    if inspect.isclass(value):
        ours = (cls for cls in value.__mro__ if cls.__module__.startswith("webseam"))
        names = {member for cls in ours for member in (*vars(cls), *inspect.get_annotations(cls))}
        for member in names:
            if not member.startswith("_") or member in ("__enter__", "__aenter__"):
                yield from members(f"{name}.{member}", getattr(value, member, None))


def flags(command, name="webseam"):
    yield f"command {name}"
    for action in command._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, sub in action.choices.items():
                yield from flags(sub, f"{name} {word}")
        else:
            yield from (f"command {name} {flag}" for flag in action.option_strings)


def surface():
    modules = [project["tool"]["uv"]["build-backend"]["module-name"] for project in projects()]
    modules.remove("webseam.text")
    for module in map(import_module, [*modules, *(f"webseam.web.{name}" for name in WEB_MODULES)]):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    for project in (each["project"] for each in projects()):
        yield from (f"extra {name}" for name in project.get("optional-dependencies", ()))
    yield from flags(parser())
    for table, fields in settings_tables(with_gateway=True).items():
        yield from (f"setting [{table}] {name}" for name in fields)
    yield from (f"code {code}" for code in error_codes() | gateway_error_codes())
    app = create_app(Settings.load(gateway={"upstream": "http://127.0.0.1:9/v1"}))
    yield from (f"route {route.path}" for route in app.routes if "{" not in route.path)


def test_nothing_recorded_is_gone():
    assert set(RECORD.read_text().splitlines()) - set(surface()) == set()


def test_nothing_is_public_by_accident():
    private = r"/src/(.*/_|webseam/text/)"
    unmarked = {file.stem for file in SOURCES if not re.search(private, file.as_posix())}
    assert unmarked <= set(WEB_MODULES)


if __name__ == "__main__":
    recorded = RECORD.read_text().splitlines() if RECORD.exists() else []
    RECORD.write_text("".join(f"{line}\n" for line in sorted({*recorded, *surface()})))
