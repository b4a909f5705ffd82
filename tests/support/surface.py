"""The settings and error codes that the code really has."""

import re
from collections import defaultdict
from importlib.metadata import entry_points

import attrs

from tests.support.command import ROOT
from webseam.gateway._settings import ClientKey, GatewaySettings, Route
from webseam.mcp._http import McpSettings
from webseam.read._settings import ReadSettings
from webseam.semantic.catalogue import SemanticSettings
from webseam.tools._settings import ToolSettings
from webseam.web._providers.plugins import offers_of
from webseam.web._service import TopLevel

SOURCES = list(ROOT.glob("packages/*/src/**/*.py"))


def installed_offers():
    return [offer for entry in entry_points(group="webseam") for offer in offers_of(entry)]


def settings_tables(with_gateway=False):
    """The default of each key, by table."""
    classes = [
        ("", TopLevel),
        ("read", ReadSettings),
        ("semantic", SemanticSettings),
        ("tools", ToolSettings),
        ("mcp", McpSettings),
    ]
    classes += [(offer.cls.id, offer.cls) for offer in installed_offers()]
    if with_gateway:
        classes += [
            ("gateway", GatewaySettings),
            ("gateway.routes", Route),
            ("gateway.keys", ClientKey),
        ]
    tables = defaultdict(dict)
    for table, cls in classes:
        tables[table] |= {field.name: field.default for field in attrs.fields(cls) if field.init}
    return tables


def error_codes():
    """Those that a `WebError` can have."""
    files = (file for file in SOURCES if "gateway" not in file.relative_to(ROOT).parts)
    return _found(r'"(WEB_[A-Z_]+)"', files)


def gateway_error_codes():
    files = (file for file in SOURCES if "gateway" in file.relative_to(ROOT).parts)
    return _found(r'(?:code=|_refusal\(|error=)"(\w+_\w+)"', files)


def _found(pattern, files):
    return {code for file in files for code in re.findall(pattern, file.read_text("utf-8"))}
