"""Serve SmolLM2 on loopback with llama.cpp."""

import asyncio
import os
import shutil
import socket
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
from huggingface_hub import snapshot_download

from tests.model.convert import convert
from tests.support.command import ROOT

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"

_TOOLS = ROOT / ".tools"
_FILES = ["config.json", "tokenizer*.json", "merges.txt", "model.safetensors"]
_CONTEXT_TOKENS = 8192
_START_SECONDS = 300


def _weights():
    target = _TOOLS / f"{MODEL.partition('/')[2]}.gguf"
    if not target.exists():
        _TOOLS.mkdir(exist_ok=True)
        unfinished = target.with_suffix(".part")
        convert(Path(snapshot_download(MODEL, allow_patterns=_FILES)), unfinished)
        unfinished.rename(target)
    return target


def _program():
    folders = os.pathsep.join([str(_TOOLS / "llama" / "bin"), os.environ["PATH"]])
    if program := shutil.which("llama-server", path=folders):
        return program
    raise SystemExit(
        "llama-server was not found. Put it on the PATH, or run:\n"
        "micromamba create -y -p .tools/llama -c conda-forge 'llama.cpp=*=cpu*'"
    )


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@asynccontextmanager
async def llama_server(threads):
    """Yield the base URL, once the model has loaded."""
    port = _free_port()
    process = await asyncio.create_subprocess_exec(
        *(_program(), "--model", _weights(), "--host", "127.0.0.1", "--port", str(port)),
        *("--ctx-size", str(_CONTEXT_TOKENS), "--parallel", "1", "--threads", str(threads)),
        *("--jinja", "--offline", "--log-disable"),
    )
    url = f"http://127.0.0.1:{port}"
    try:
        async with asyncio.timeout(_START_SECONDS), httpx.AsyncClient(trust_env=False) as http:
            while not await _is_ready(http, url):
                assert process.returncode is None, "llama-server stopped as it started."
                await asyncio.sleep(0.2)
        yield f"{url}/v1"
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _is_ready(http, url):
    try:
        return (await http.get(f"{url}/health")).is_success
    except httpx.TransportError:
        return False
