"""Start each proxy as its users would, and time it until it has answered a request."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import attrs
import psutil

from tests.benchmarks.gateway.load import KEY, Connection, request
from tests.gateway.running import COMMAND, clean_environment
from tests.support.servers import NOWHERE

LITELLM_VERSION = "1.108.22"
HOME = Path(__file__).parents[3] / ".tools" / "litellm"


def install_litellm():
    uv = os.environ.get("UV", "uv")
    subprocess.run([uv, "venv", "-q", "--allow-existing", "-p", sys.executable, HOME], check=True)
    package = f"litellm[proxy]=={LITELLM_VERSION}"
    subprocess.run(
        [uv, "pip", "install", "-q", "--compile-bytecode", "-p", HOME, package], check=True
    )
    return LITELLM_VERSION


@attrs.frozen
class Proxy:
    pid: int
    port: int
    start_seconds: float

    def cpu_seconds(self):
        times = psutil.Process(self.pid).cpu_times()
        return times.user + times.system

    def megabytes(self):
        process = psutil.Process(self.pid)
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True))) / 1e6


def webseam(upstream):
    url = f"http://127.0.0.1:{upstream}"
    return _running(
        [COMMAND, "serve", "--upstream", f"{url}/v1"],
        WEBSEAM_TAVILY_BASE_URL=url,
        WEBSEAM_GATEWAY_CLIENT_KEY=KEY,
    )


def litellm(upstream):
    model = {"model": "openai/bench", "api_base": f"http://127.0.0.1:{upstream}/v1", "api_key": "x"}
    config = HOME / "bench.yaml"
    config.write_text(
        json.dumps({"model_list": [{"model_name": "bench", "litellm_params": model}]})
    )
    # Anything else that it tries to reach meets a port of ours that refuses it.
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://{NOWHERE}")
    return _running(
        [
            HOME / "bin" / "litellm",
            "--config",
            config,
            "--host",
            "127.0.0.1",
            "--telemetry",
            "False",
        ],
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_MASTER_KEY=KEY,
        NO_PROXY="127.0.0.1",
        **proxies,
    )


@asynccontextmanager
async def _running(command, **variables):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command,
        *("--port", str(port)),
        env=clean_environment(PYTHONDONTWRITEBYTECODE="", **variables),  # Both get bytecode.
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        await asyncio.wait_for(_first_answer(process, port), 600)
        yield Proxy(process.pid, port, time.perf_counter() - started)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _first_answer(process, port):
    while process.returncode is None:
        with suppress(ConnectionError):
            async with Connection(port) as connection:
                return await connection.expect_answer(request(False))
        await asyncio.sleep(0.02)
    raise RuntimeError("The proxy exited before it answered. Run its command to see why.")
