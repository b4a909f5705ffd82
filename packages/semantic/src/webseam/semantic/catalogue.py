"""The table `[semantic]`: which models rank, and where they are kept."""

import hashlib
import os
import re
from pathlib import Path
from typing import Literal

import attrs
from attrs.validators import gt

Role = Literal["embedder", "reranker"]

ROLES: tuple[Role, ...] = ("reranker", "embedder")

# All four are under Apache-2.0.
_ENGLISH = {
    "embedder": "sentence-transformers/all-MiniLM-L6-v2",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
_MULTILINGUAL = {
    "embedder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reranker": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Unusable(Exception):
    """The models cannot do what was asked. The message says why, and what to do."""


@attrs.frozen
class Model:
    """A model, which is made ready in its `folder` of the `store`."""

    role: Role
    name: str
    """Its name on the Hugging Face hub, or the path of the user's own folder."""
    store: Path

    @property
    def is_on_hub(self) -> bool:
        return bool(_HUB_NAME.fullmatch(self.name))

    @property
    def is_english_only(self) -> bool:
        return self.name in _ENGLISH.values()

    @property
    def is_present(self) -> bool:
        """Whether it can be loaded without a download."""
        # This function of os.path never raises, unlike that of Path.
        return os.path.isdir(self.folder if self.is_on_hub else self.name)  # noqa: PTH112

    @property
    def version(self) -> str:
        """What tells it from any other model. A user's folder has a new one once it changes."""
        if self.is_on_hub:
            return self.name
        source = Path(self.name)
        files = sorted(filter(os.path.isfile, [*source.glob("*.*"), *source.glob("*/*.onnx")]))
        states = [(file.name, file.stat().st_size, int(file.stat().st_mtime)) for file in files]
        return f"{source.name}@{_digest(repr(states))}"

    @property
    def folder(self) -> Path:
        return self.store / f"{Path(self.name).name}-{_digest(f'{self.role} {self.version}')}"


@attrs.frozen
class Models:
    """The models that are there. Of each role, the last reads the most languages."""

    embedders: list[Model]
    rerankers: list[Model]


@attrs.frozen(kw_only=True)
class SemanticSettings:
    enabled: bool = True
    embedder: str | None = None
    reranker: str | None = None
    path: str | None = None
    timeout: float = attrs.field(default=10, validator=gt(0))

    @property
    def store(self) -> Path:
        # The models' own process imports this module, and has no use for the interface.
        from webseam.web._settings.folders import user_folder

        return _absolute(self.path or user_folder("cache") / "models")

    def choices(self, role: Role) -> list[Model]:
        """The model that the user named, or else ours for English and ours for every language."""
        named = getattr(self, role)
        if named and not _HUB_NAME.fullmatch(named):
            named = str(_absolute(named))
        names = [named] if named else [_ENGLISH[role], _MULTILINGUAL[role]]
        return [Model(role, name, self.store) for name in names]

    def present(self) -> Models:
        """Raises `Unusable` unless each role has a model."""
        return Models(self._present("embedder"), self._present("reranker"))

    def _present(self, role: Role) -> list[Model]:
        choices = self.choices(role)
        if present := [model for model in choices if model.is_present]:
            return present
        if choices[0].is_on_hub:
            raise Unusable("The models are missing: run `webseam models`.")
        raise Unusable(f"The {role}'s folder is missing: correct [semantic] {role}.")


def _absolute(path: str | Path) -> Path:
    # This function of os.path never raises, unlike that of Path.
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]
