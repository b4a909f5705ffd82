"""For the layers above the service: ending a call on its `abort` event, and blocking calls."""

from ._deadline import abortable
from ._loop_thread import LoopThread

__all__ = ["LoopThread", "abortable"]
