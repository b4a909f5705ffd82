"""`webseam providers`: what is installed, usable and chosen."""

from argparse import Namespace

import attrs

from webseam.tools import WebTools

from ._running import load_settings, warn, why_none
from ._terminal import write, write_json
from ._views import show_providers


def providers(args: Namespace) -> None:
    settings = load_settings(args)
    web = WebTools.from_settings(settings).web
    rows = web.providers()
    problems = {"search": why_none(web, "search"), "fetch": why_none(web, "fetch")}
    details = {row.detail for row in rows}
    warnings = [warning for warning in web.warnings if warning not in details]
    warn(warnings)
    if args.json:
        report = {"errors": problems, "warnings": warnings, "settings_file": str(settings.path)}
        write_json({"providers": [attrs.asdict(row) for row in rows], **report})
    else:
        show_providers(rows, problems)
        state = "" if settings.path.exists() else " (not there, and not needed)"
        write((f"Settings file: {settings.path}{state}", "dim"))
