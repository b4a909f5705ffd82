"""GitHub, by its REST API: a repository, folder, file, issue, pull request or release."""

import re
from urllib.parse import unquote, urlsplit

import attrs

from webseam.web import Download, hookimpl
from webseam.web._keys import pasted_key
from webseam.web._providers.catalogue import ROUTE_HOSTS
from webseam.web.routes import RouteApi, Thread

from . import discussions, files
from .repository import Repository

_ADDRESS = re.compile(r"/(?P<owner>[\w-]+)/(?P<name>[\w.-]+?)(?:\.git)?(?P<rest>/.*)?", re.ASCII)
# These look like owners, and are pages of GitHub's own.
_NO_OWNER = re.compile(
    "about|account|advisories|apps|codespaces|collections|copilot|customer-stories|enterprises?"
    "|events|features|issues|login|marketplace|mcp|models|notifications|orgs|pricing|pulls|readme"
    "|resources|search|security|settings|site|solutions|sponsors|stars|topics|trending"
    "|user-attachments|users"
)


@attrs.frozen(kw_only=True)
class GitHub:
    """The route. It ignores `GITHUB_TOKEN`, as a token opens private repositories to any caller."""

    id = "github"
    hosts = ROUTE_HOSTS["github"]

    token: str = attrs.field(default="", converter=pasted_key, repr=False)

    async def read(self, url: str, api: RouteApi) -> Thread | Download | None:
        address = urlsplit(url)
        named = _ADDRESS.fullmatch(address.path)
        if not named or _NO_OWNER.fullmatch(named["owner"].lower()):
            return None
        steps = [step for step in unquote(named["rest"] or "").split("/") if step]
        if {".", ".."} & {named["name"], *steps}:  # They would lead elsewhere in the API.
            return None
        repository = Repository(api, f"{named['owner']}/{named['name']}", self.token)
        match steps:
            case [] if not re.search(r"\btab=(?!readme)", address.query):
                return await files.front_page(repository)
            case ["tree", _, *_]:
                place = steps[1:]
                return await files.folder(repository, place) or await files.file(repository, place)
            case ["blob", _, _, *_]:
                return await files.file(repository, steps[1:])
            case ["issues", number] if number.isdecimal():
                return await discussions.issue(repository, int(number))
            case ["pull", number] if number.isdecimal():
                return await discussions.pull_request(repository, int(number))
            case ["releases", "latest"]:
                return await discussions.release(repository, None)
            case ["releases", "tag", _, *_]:
                return await discussions.release(repository, "/".join(steps[2:]))
        return None


@hookimpl
def webseam_routes() -> list[type[GitHub]]:
    return [GitHub]
