"""What a route is written with. A route reads the pages of one site through that site's API."""

from ._api import RouteApi
from ._types import Link, Post, Thread, WebRoute

__all__ = ["Link", "Post", "RouteApi", "Thread", "WebRoute"]
