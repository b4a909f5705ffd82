"""How the service, the reader and the tools are made from the user's settings, and closed."""

import os
from abc import ABC, abstractmethod
from typing import Any, Self

from ._runtime.wrapping import WrapTransport
from ._settings.layers import Settings


class Loadable(ABC):
    """An object that `load` makes, and that `async with` closes."""

    @classmethod
    def load(
        cls,
        config: str | os.PathLike[str] | None = None,
        *,
        wrap_transport: WrapTransport | None = None,
        **overrides: Any,
    ) -> Self:
        """Use the installed plugins and the user's settings; see `Settings.load`.

        `wrap_transport` is given each httpx transport of ours, and returns the one to send with.
        """
        return cls.from_settings(Settings.load(config, **overrides), wrap_transport=wrap_transport)

    @classmethod
    @abstractmethod
    def from_settings(
        cls, settings: Settings, *, wrap_transport: WrapTransport | None = None
    ) -> Self: ...

    @abstractmethod
    async def aclose(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
