"""Writing to a terminal or a pipe. All output passes here, so none of it can hold an escape."""

import io
import itertools
import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

# Controls other than tab and newline, and the marks that reorder a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "cyan": 36}
Style = Literal["bold", "dim", "red", "green", "cyan"]


def prepare_streams() -> None:
    """Write UTF-8, since pages hold every script, and stand in for a stream that is closed."""
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
        elif name != "stdin" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def write(*pieces: str | tuple[str, Style]) -> None:
    """Print a line. A piece with a style has it only on a terminal, and without `NO_COLOR`."""
    coloured = _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
    line = ""
    for piece in pieces:
        text, style = (piece, None) if isinstance(piece, str) else piece
        text = printable(text)
        line += f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and coloured else text
    print(line)


def write_json(data: object) -> None:
    text = json.dumps(data, ensure_ascii=False, indent=2)
    print(_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Show a spinner on a terminal once the wait is long enough to notice."""
    done = threading.Event()

    def spin() -> None:
        for frame in itertools.cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"):
            if done.wait(0.15):
                break
            print(f"\r{frame} {label}…", end="", file=sys.stderr, flush=True)
        print("\r" + " " * (len(label) + 3), end="\r", file=sys.stderr, flush=True)

    spinner = threading.Thread(target=spin if _is_terminal(sys.stderr) else None, daemon=True)
    spinner.start()
    try:
        yield
    finally:
        done.set()
        spinner.join()
