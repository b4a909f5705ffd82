"""Choosing among the models by language, and loading each once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from webseam.text.matching import language_of

from .catalogue import Model, Unusable

Part = TypeVar("Part")

_SAMPLE_TEXTS = 100
_SAMPLE_CHARS = 200  # Of each.
_MAX_FOREIGN_LETTERS = 0.03  # Swedish and Finnish have a few more than this that ASCII lacks.


def is_english(query: str, texts: Sequence[str]) -> bool:
    step = len(texts) // _SAMPLE_TEXTS + 1
    sample = " ".join(text[-_SAMPLE_CHARS:] for text in texts[::step])
    foreign_words = [word for word in query.split() if _foreign_share(word) > 0.5]
    is_english_text = _foreign_share(sample) < _MAX_FOREIGN_LETTERS and language_of(sample) == "en"
    return is_english_text and not foreign_words and language_of(query) == "en"


def deciding(models: Sequence[Model], texts: Sequence[str]) -> Sequence[str]:
    """The texts whose language counts. A few foreign pages do not rule out the only models."""
    plain = [text for text in texts if _foreign_share(text) < _MAX_FOREIGN_LETTERS]
    return plain if models[-1].is_english_only and 2 * len(plain) > len(texts) else texts


def _foreign_share(text: str) -> float:
    letters = [*filter(str.isalpha, text)]
    return sum(not letter.isascii() for letter in letters) / max(len(letters), 1)


def suited(models: Sequence[Model], for_english: bool) -> Model:
    """An English model is the quicker and better one for English, and does harm to all else."""
    if not for_english and models[-1].is_english_only:
        raise Unusable("The models read only English: run `webseam models --multilingual`.")
    return models[0] if for_english else models[-1]


def load(model: Model, kind: Callable[[Path], Part]) -> Part:
    """A part of a model, such as its `Reranker`. A user's own folder is first made ready."""
    try:
        if not (model.is_on_hub or model.folder.exists()):
            from .preparing import prepare

            prepare(model, Path(model.name))
        return cast(Part, _loaded(kind, model.folder))
    except Unusable:
        raise
    except Exception as error:  # Each library has its own, and some raise a bare one.
        raise Unusable(f"The {model.role} is damaged: run `webseam models`.") from error


@lru_cache(maxsize=6)
def _loaded(kind: Callable[[Path], object], folder: Path) -> object:
    return kind(folder)
