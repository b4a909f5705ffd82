"""The tools for code that is not async."""

import os
from collections.abc import Mapping
from typing import Any, Self

from webseam.web import WebFetchBody
from webseam.web._runtime.loop_thread import Blocking

from ._definitions import SchemaFormat
from ._results import ToolResult
from ._tools import WebTools


class BlockingWebTools(Blocking):
    """Runs `WebTools` on a thread of their own, so any thread or notebook may call them."""

    def __init__(self, tools: WebTools) -> None:
        self._tools = tools
        super().__init__(tools.aclose)

    @classmethod
    def load(cls, config: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """The blocking form of `WebTools.load`, with `wrap_transport` among the keywords."""
        return cls(WebTools.load(config, **overrides))

    def schemas(self, format: SchemaFormat, **options: Any) -> list[dict[str, Any]]:
        """The blocking form of `WebTools.schemas`."""
        return self._tools.schemas(format, **options)

    @property
    def guidance(self) -> str:
        """The blocking form of `WebTools.guidance`."""
        return self._tools.guidance

    def call(self, name: str, arguments: Mapping[str, Any] | str, **options: Any) -> ToolResult:
        """The blocking form of `WebTools.call`."""
        return self._thread.run(lambda: self._tools.call(name, arguments, **options))

    def convert(self, body: WebFetchBody | bytes, **options: Any) -> ToolResult:
        """The blocking form of `WebTools.convert`."""
        return self._thread.run(lambda: self._tools.convert(body, **options))
