"""`webseam providers`: what is installed, usable and chosen, and with `--check` what works."""

import asyncio
from argparse import Namespace
from collections.abc import Mapping, Sequence

import attrs

from webseam.tools import WebTools
from webseam.web import ProviderStatus, Settings, WebService

from ._checks import Finding, Setup, findings
from ._models import Ranking, ranking
from ._running import load_settings, warn, why_none
from ._terminal import Style, waiting, wrapped, write, write_json

_STYLES: dict[str, Style] = {"ok": "green", "failed": "red", "not tried": "dim"}


def providers(args: Namespace) -> int:
    settings = load_settings(args)
    tools = WebTools.from_settings(settings)
    web = tools.web
    details = {row.detail for row in web.providers()}
    warnings = [warning for warning in tools.warnings if warning not in details]
    warn(warnings)
    if args.check:
        return _check(Setup(web, settings, args.config), warnings, args.json)
    _list(web, settings, warnings, args.json)
    return 0


def _list(web: WebService, settings: Settings, warnings: Sequence[str], as_json: bool) -> None:
    rows = web.providers()
    problems = {"search": why_none(web, "search"), "fetch": why_none(web, "fetch")}
    if as_json:
        report = {"errors": problems, "warnings": warnings, "settings_file": str(settings.path)}
        report["ranking"] = ranking(settings)._asdict()
        write_json({"providers": [attrs.asdict(row) for row in rows], **report})
    else:
        _show_providers(rows, problems)
        _show_ranking(ranking(settings))
        state = "" if settings.path.exists() else " (not there, and not needed)"
        write((f"Settings file: {settings.path}{state}", "dim"))


def _check(setup: Setup, warnings: Sequence[str], as_json: bool) -> int:
    async def find_all() -> list[Finding]:
        async with setup.web:
            return [finding async for finding in findings(setup)]

    with waiting("Checking"):
        found = asyncio.run(find_all())
    if as_json:
        write_json({"checks": [attrs.asdict(each) for each in found], "warnings": warnings})
    else:
        width = max(len(each.name) for each in found)
        for each in found:
            state = (each.state.ljust(11), _STYLES[each.state])
            write(f"{each.name:{width}}  ", state, wrapped(each.detail, width + 13).lstrip())
    return int(any(each.state == "failed" for each in found))


def _show_providers(rows: Sequence[ProviderStatus], problems: Mapping[str, str | None]) -> None:
    width = max(len(row.id) for row in rows)
    for kind, title in (("search", "Search"), ("fetch", "Fetch"), ("plugin", "Broken plugins")):
        if not (group := [row for row in rows if row.kind == kind]):
            continue
        write((title, "bold"))
        for row in group:
            state, style = _state(row)
            detail = wrapped(row.detail or "", width + 19).lstrip()
            write(f"  {row.id:{width}}  ", (state.ljust(15 if detail else 0), style), detail)
        if problem := problems.get(kind):
            write((wrapped(problem, 2), "red"))
        write()


def _show_ranking(models: Ranking) -> None:
    styles: dict[str, Style] = {"usable": "green", "failed": "red"}
    state = (models.state.ljust(15), styles.get(models.state, "dim"))
    write(("Ranking", "bold"))
    write("  models  ", state, wrapped(models.detail, 25).lstrip())
    write()


def _state(row: ProviderStatus) -> tuple[str, Style]:
    if row.failed:
        return "failed", "red"
    if row.usable:
        return "chosen" if row.chosen else "usable", "green"
    return "not set up" if row.installed else "not installed", "dim"
