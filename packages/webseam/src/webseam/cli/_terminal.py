"""Writing to a terminal or a pipe. All output passes here, so none of it can hold an escape."""

import itertools
import json
import os
import shutil
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TextIO

from webseam.text.invisible import visible

_MAX_RENDERED_CHARS = 300_000  # Longer Markdown would keep a person waiting for its colours.
_CLEAR_LINE = "\r\x1b[K"
_OBEY_VT = 4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "cyan": 36}
Style = Literal["bold", "dim", "red", "green", "cyan"]


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb" and _takes_escapes(stream)


def _takes_escapes(terminal: TextIO) -> bool:
    """Whether a terminal obeys escapes, which a console on Windows must first be asked to do."""
    if sys.platform == "win32":
        import msvcrt
        from ctypes import byref, c_ulong, c_void_p, windll

        console, mode = c_void_p(msvcrt.get_osfhandle(terminal.fileno())), c_ulong()
        is_console = windll.kernel32.GetConsoleMode(console, byref(mode))
        return bool(is_console and windll.kernel32.SetConsoleMode(console, mode.value | _OBEY_VT))
    return True


def write(*pieces: str | tuple[str, Style]) -> None:
    """Print a line. A piece with a style has it only on a terminal, and without `NO_COLOR`."""
    coloured = _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
    line = ""
    for piece in pieces:
        text, style = (piece, None) if isinstance(piece, str) else piece
        text = visible(text)
        line += f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and coloured else text
    print(line)


def wrapped(text: str, indent: int) -> str:
    """The text indented, and on a terminal also folded to its width."""
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    margin = " " * indent
    return textwrap.fill(
        text,
        max(width, indent + 20),
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
    )


def write_markdown(text: str) -> None:
    """Print Markdown: rendered on a terminal, and as it is in a pipe."""
    if _is_terminal(sys.stdout) and len(text) <= _MAX_RENDERED_CHARS:
        from ._markdown import render

        render(visible(text))
    else:
        write(text)


def write_json(data: object, as_line: bool = False) -> None:
    """Print data whole. Where it has an invisible character, that takes escaping it into ASCII."""
    indent = None if as_line else 2
    text = json.dumps(data, ensure_ascii=False, indent=indent)
    is_plain = visible(text) == text and len(text.splitlines()) == text.count("\n") + 1
    print(text if is_plain else json.dumps(data, indent=indent))


def complain(text: str) -> None:
    """Write a line to stderr, over any spinner, and in one piece since threads may share it."""
    sys.stderr.write(f"{_CLEAR_LINE if _is_terminal(sys.stderr) else ''}{visible(text)}\n")


@contextmanager
def waiting(label: str | Callable[[], str]) -> Iterator[None]:
    """Show a spinner on a terminal once the wait is long enough to notice. A label may change."""
    done = threading.Event()

    def spin() -> None:
        for frame in itertools.cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"):
            if done.wait(0.15):
                break
            text = label if isinstance(label, str) else label()
            print(f"{_CLEAR_LINE}{frame} {text}…", end="", file=sys.stderr, flush=True)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    spinner = threading.Thread(target=spin if _is_terminal(sys.stderr) else None, daemon=True)
    spinner.start()
    try:
        yield
    finally:
        done.set()
        spinner.join()
