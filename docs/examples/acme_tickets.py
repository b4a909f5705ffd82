"""Read the tickets of Acme, an invented vendor, through its API."""

import re

import attrs

from webseam.web import WebError, hookimpl
from webseam.web.routes import Post, RouteApi, Thread


@attrs.frozen(kw_only=True)
class Tickets:
    id = "tickets"
    hosts = ("help.acme.example",)
    token: str = attrs.field(default="", repr=False)

    async def read(self, url: str, api: RouteApi) -> Thread | None:
        if not (ticket := re.search(r"/tickets/\d+$", url)):
            return None
        address = f"https://api.acme.example{ticket[0]}"
        reply = await api.get(address, headers={"x-token": self.token})
        if reply.status != 200:
            raise WebError(f"Acme answered HTTP {reply.status}.")
        posts = [Post(note["text"], heading=note["author"]) for note in reply.body["notes"]]
        return Thread(reply.body["subject"], posts)


@hookimpl
def webseam_routes() -> list[type[Tickets]]:
    return [Tickets]
