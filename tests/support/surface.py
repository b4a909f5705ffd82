"""The settings and error codes that the code really has."""

import re

import attrs

from tests.support.command import ROOT
from webseam.gateway._settings import GatewaySettings, Route
from webseam.mcp._http import McpSettings
from webseam.tools._settings import ToolSettings
from webseam.web._plugins import discover
from webseam.web._service import TopLevel


def settings_tables(with_gateway=False):
    """The default of each key, by table."""
    classes = {"": TopLevel, "tools": ToolSettings, "mcp": McpSettings}
    classes |= {offer.cls.id: offer.cls for offer in discover()[0]}
    if with_gateway:
        classes |= {"gateway": GatewaySettings, "gateway.routes": Route}
    return {
        table: {field.name: field.default for field in attrs.fields(cls) if field.init}
        for table, cls in classes.items()
    }


def error_codes():
    """Those that a `WebError` can have. The gateway's others are only ever shown to its model."""
    files = (file for file in ROOT.glob("packages/*/src/**/*.py") if file.parent.name != "gateway")
    sources = (file.read_text(encoding="utf-8") for file in files)
    return {code for source in sources for code in re.findall(r'"(WEB_[A-Z_]+)"', source)}
