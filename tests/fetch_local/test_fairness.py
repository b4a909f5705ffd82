import asyncio

import pytest

from tests.support.servers import reply
from webseam.web import WebService


@pytest.mark.parametrize(
    ("ports", "other", "held"), [(1, "site.test:81", 25), (10, "other.test:81", 150)]
)
async def test_a_site_that_never_answers_holds_up_only_itself(
    ports, other, held, public, network, sites
):
    silent = sites()
    silent.add("/", lambda handler: handler.server.closing.wait())
    network.ports |= dict.fromkeys(range(1000, 1000 + ports), silent)
    public.add("/", reply("prompt"))
    async with WebService.load(local={"timeout": 100}) as web:
        urls = (f"http://site.test:{1000 + n % ports}/" for n in range(250))
        waiting = [asyncio.create_task(web.fetch(url)) for url in urls]
        while len(silent.heard) < held:
            await asyncio.sleep(0.01)
        assert (await web.fetch(f"http://{other}/", timeout=30)).body.content == "prompt"
        assert len(network.connections) == held + 1
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)
