"""The table `[semantic]`: which models rank, and where they are kept."""

import hashlib
import os
import re
from pathlib import Path
from typing import Literal

import attrs
import platformdirs
from attrs.validators import gt, min_len, optional

Role = Literal["embedder", "reranker"]

ROLES: tuple[Role, ...] = ("embedder", "reranker")
MANIFEST = "manifest.json"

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
    """A model, which `webseam models` makes ready in `folder`."""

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
    def folder(self) -> Path:
        digest = hashlib.sha256(os.fsencode(f"{self.role} {self.name}")).hexdigest()
        return self.store / f"{Path(self.name).name}-{digest[:8]}"

    @property
    def is_present(self) -> bool:
        """Whether it can be loaded without a download."""
        path = self.folder if self.is_on_hub else self.name
        # This function of os.path never raises, unlike that of Path.
        return os.path.isdir(path)  # noqa: PTH112

    @property
    def remedy(self) -> str:
        flag = " --multilingual" if self.name in _MULTILINGUAL.values() else ""
        return f"Run `webseam models{flag}`."


@attrs.frozen(kw_only=True)
class SemanticSettings:
    enabled: bool = True
    embedder: str | None = attrs.field(default=None, validator=optional(min_len(1)))
    reranker: str | None = attrs.field(default=None, validator=optional(min_len(1)))
    path: str | None = None
    timeout: float = attrs.field(default=10, validator=gt(0))

    @property
    def store(self) -> Path:
        return _absolute(self.path or _usual_store())

    def models(self, role: Role) -> list[Model]:
        """The model that the user named, or else ours for English and for every language."""
        named = getattr(self, role)
        if named and not _HUB_NAME.fullmatch(named):
            named = str(_absolute(named))
        names = [named] if named else [_ENGLISH[role], _MULTILINGUAL[role]]
        return [Model(role, name, self.store) for name in names]

    def present(self, role: Role) -> list[Model]:
        """Those of `models` that are there, the last reading most languages. Raises `Unusable`."""
        models = self.models(role)
        if present := [model for model in models if model.is_present]:
            return present
        if models[0].is_on_hub:
            raise Unusable(f"The models are not downloaded. {models[0].remedy}")
        raise Unusable(f"The folder that [semantic] {role} names is missing. Correct the path.")


def _usual_store() -> Path:
    try:
        return platformdirs.user_cache_path("webseam", appauthor=False) / "models"
    except (RuntimeError, KeyError):  # The user has no home, as in many containers.
        return Path("~/.cache/webseam/models")


def _absolute(path: str | Path) -> Path:
    # This function of os.path never raises, unlike that of Path.
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
