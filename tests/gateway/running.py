"""Start a gateway: inside the test's own event loop, or as the real command."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import uvicorn

from webseam.gateway import create_app

COMMAND = Path(sys.executable).with_name("webseam")


def new_client(**options):
    """A client that loads no certificates, and outwaits a worker's start on a busy machine."""
    return httpx2.AsyncClient(verify=False, trust_env=False, timeout=60, **options)


@asynccontextmanager
async def in_process(settings, **options):
    """Yield the address. This skips uvicorn's main loop, whose ticks would slow every test."""
    config = uvicorn.Config(
        create_app(settings, **options), port=0, log_config=None, access_log=False, ws="none"
    )
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup()
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.servers[0].close()
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        await asyncio.gather(*server.server_state.tasks)
        await server.lifespan.shutdown()


def clean_environment(**variables):
    """The environment without the user's settings, keys or proxies."""
    foreign = re.compile(r"WEBSEAM_.*|.*_API_KEY|.*_PROXY", re.IGNORECASE)
    kept = {name: value for name, value in os.environ.items() if not foreign.fullmatch(name)}
    return kept | {"WEBSEAM_CONFIG": os.devnull} | variables


class Served:
    def __init__(self, process):
        self.process = process
        self.lines = []
        self.url = None

    async def read_until(self, pattern):
        while line := (await self.process.stderr.readline()).decode():
            self.lines.append(line.rstrip())
            if pattern and (found := re.search(pattern, line)):
                return found
        assert not pattern, "\n".join(self.lines)
        return None


@asynccontextmanager
async def as_command(search_url, *flags, program=(COMMAND,), **variables):
    environment = clean_environment(WEBSEAM_TAVILY_BASE_URL=search_url, **variables)
    process = await asyncio.create_subprocess_exec(
        *program, "serve", "--port", "0", *flags, env=environment, stderr=asyncio.subprocess.PIPE
    )
    served = Served(process)
    try:
        served.url = (await served.read_until(r"Listening on (\S+)/v1"))[1]
        await served.read_until("Route |has no upstream")
        served.log = asyncio.create_task(served.read_until(None))
        yield served
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
