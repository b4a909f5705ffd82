"""From arguments to an exit status. Nothing heavy is imported until a command needs it."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from ._arguments import parser
from ._loading import quick_imports, start_converter


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 for a result, 1 for a `WebError`, and 2 for bad usage or settings."""
    _prepare_streams()
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if _is_closed_pipe(error):
            # The reader has all that it wants. Python flushes once more on exit, so give it a sink.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"webseam: {error.strerror or type(error).__name__}.", file=sys.stderr)
        return 1


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _prepare_streams() -> None:
    """Write UTF-8, since pages hold every script, and stand in for a stream that is closed."""
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
        elif name != "stdin" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _run(argv: Sequence[str] | None) -> int:
    args = parser().parse_args(argv)
    with quick_imports():
        if args.command in ("fetch", "extract") or (args.command == "search" and args.read):
            start_converter()
        from webseam.web import WebError

        from ._log import show_log
        from ._running import exit_status
        from ._terminal import complain

        command = resolve_name(args.run)
    if args.verbose or args.command in ("mcp", "serve"):
        show_log(args.verbose)
    try:
        return command(args) or 0
    except WebError as error:
        complain(f"{error.code}: {error.message}")
        return exit_status(error)
