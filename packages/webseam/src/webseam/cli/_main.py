"""From arguments to an exit status. Nothing heavy is imported until a command needs it."""

import os
import sys
from collections.abc import Sequence

from ._arguments import parser
from ._terminal import complain, prepare_streams


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 for a result, 1 for a `WebError`, and 2 for bad usage or settings."""
    prepare_streams()
    try:
        try:
            return _run(argv)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has all that it wants. Python flushes once more on exit, so give it a sink.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        complain(f"webseam: {error.strerror or error}.")
        return 1


def _run(argv: Sequence[str] | None) -> int:
    args = parser().parse_args(argv)

    from webseam.web import SettingsError, WebError

    from ._commands import COMMANDS

    try:
        COMMANDS[args.command](args)
    except WebError as error:
        complain(f"{error.code}: {error.message}")
        return 2 if isinstance(error, SettingsError) or error.code == "WEB_INVALID_ARGUMENTS" else 1
    return 0
