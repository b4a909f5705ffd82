"""`webseam extract`: a saved page, document or feed as Markdown."""

import sys
from argparse import Namespace
from pathlib import Path

from webseam.tools import WebTools
from webseam.web import WebError, WebService

from ._running import load_settings, note, run_tool
from ._terminal import write, write_json

_MAX_BYTES = 50_000_000
_OCR_SECONDS = 1800


def extract(args: Namespace) -> None:
    tools = WebTools(WebService(), load_settings(args))
    options = {"name": args.file, "url": args.url, "full": args.full, "ocr_seconds": _OCR_SECONDS}
    call = tools.convert(_read_saved(args.file), **options)
    result = run_tool("Converting", tools, call)
    if args.json:
        write_json(result.data)
        return
    note(result)
    write(result.text.rstrip("\n"))


def _read_saved(name: str) -> bytes:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise WebError(
            f"{name} cannot be read: {error.strerror}. Name a file, or - for standard input"
            + ("; for a URL, use `webseam fetch`." if "://" in name else "."),
            "WEB_INVALID_ARGUMENTS",
        ) from None
    if len(data) > _MAX_BYTES:
        raise WebError(f"{name} is over the limit of 50 MB. Split it.", "WEB_FETCH_TOO_LARGE")
    return data
