"""`webseam models`, which downloads the models that rank by meaning, and their state in words."""

from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from webseam.web import Settings, WebError
from webseam.web._errors import describe
from webseam.web._runtime.install import install_hint

from ._running import load_settings, require_extra, warn
from ._terminal import complain, write

if TYPE_CHECKING:
    from webseam.semantic.catalogue import Model


class Ranking(NamedTuple):
    """How passages are ranked. `failed` is for a model that the settings name, and is missing."""

    state: Literal["usable", "failed", "not set up", "not installed"]
    detail: str


def models(args: Namespace) -> None:
    require_extra("semantic")
    from webseam.semantic.catalogue import ROLES, SemanticSettings

    settings = load_settings(args)
    table = settings.table("semantic", SemanticSettings)
    # The English pair comes first, so that a run that is cut short leaves something that works.
    usual = [table.choices(role)[0] for role in ROLES]
    further = [model for role in ROLES for model in table.choices(role)[1:]]
    for model in (*usual, *(each for each in further if args.multilingual or each.is_present)):
        _make_ready(model)
        write(f"The {model.role} {model.name} is ready.")
    write((f"They are kept in {table.store}.", "dim"))
    if not table.enabled:
        warn([ranking(settings).detail])
    elif find_spec("webseam.site"):
        from ._site import add_vectors

        add_vectors(args)


def ranking(settings: Settings) -> Ranking:
    """The state of the models, as far as it shows without loading them."""
    if find_spec("webseam.semantic") is None:
        return Ranking("not installed", f"Ranking is by words. {install_hint('semantic')}")
    from webseam.semantic.catalogue import SemanticSettings, Unusable

    table = settings.table("semantic", SemanticSettings)
    if not table.enabled:
        return Ranking("not set up", "Ranking is by words, since [semantic] enabled is false.")
    try:
        present = table.present()
    except Unusable as error:
        is_named = table.embedder or table.reranker
        return Ranking("failed" if is_named else "not set up", f"Ranking is by words. {error}")
    every = (*present.embedders, *present.rerankers)
    detail = f"Ranking is by meaning too, with {', '.join(model.name for model in every)}."
    if present.embedders[-1].is_english_only or present.rerankers[-1].is_english_only:
        detail += " For other languages than English, run `webseam models --multilingual`."
    return Ranking("usable", detail)


def _make_ready(model: "Model") -> None:
    """Leave a model that works as it is, and make any other anew."""
    from webseam.semantic.catalogue import Unusable
    from webseam.semantic.downloading import download
    from webseam.semantic.engine import try_out
    from webseam.semantic.preparing import prepare

    with suppress(Exception):
        if model.folder.exists():
            return try_out(model)
    try:
        if model.is_on_hub:
            complain(f"Downloading {model.name}…")
            download(model)
        else:
            prepare(model, Path(model.name))
        try_out(model)
    except Unusable as error:
        raise WebError(str(error)) from None
    except OSError as error:
        reason = f"{error.filename or model.store}: {error.strerror}"
        raise WebError(f"{reason}. Check the disk, or set [semantic] path.") from None
    except Exception as error:
        reason = f"{model.name} does not work as the {model.role} ({describe(error)[:200]})"
        raise WebError(f"{reason}. Correct [semantic] {model.role}.") from None
