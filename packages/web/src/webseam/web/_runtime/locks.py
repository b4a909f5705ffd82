"""A lock that stays usable in a forked child."""

import os
import threading


def fork_safe_lock() -> threading.Lock:
    """A lock that is held across a fork, so that a child inherits no half-made change.

    It lasts as long as the process: make one for a module, and not for each object.
    """
    lock = threading.Lock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock
