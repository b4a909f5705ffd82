"""The processes that the product starts, any of which may end while it is looked at."""

import contextlib

import psutil


def children_running(program, parent=None):
    """The living children that have `program` in their command."""
    found = []
    for child in psutil.Process(parent).children():
        with contextlib.suppress(psutil.NoSuchProcess):
            if program in " ".join(child.cmdline()):  # One that has ended has no command.
                found.append(child)
    return found
