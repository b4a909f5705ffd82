"""Showing webseam's log on stderr."""

import logging

from webseam.text.invisible import one_line

from ._terminal import complain


class _Lines(logging.Formatter):
    """Keeps a message to one line, so that text in it cannot pass for another entry."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return one_line(super().formatMessage(record))


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            complain(self.format(record))
        except Exception:
            self.handleError(record)


def show_log(verbose: bool) -> None:
    """Show every package's warnings, and if `verbose` each query and request too."""
    handler = _Stderr()
    handler.setFormatter(_Lines("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("webseam")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if verbose else logging.WARNING)
