"""`webseam models`: download the models that rank by meaning."""

from argparse import Namespace

from ._running import load_settings, require_extra
from ._terminal import write


def models(args: Namespace) -> None:
    require_extra("semantic")
    from webseam.semantic.catalogue import ROLES, SemanticSettings
    from webseam.semantic.downloading import download

    table = load_settings(args).table("semantic", SemanticSettings)
    for role in ROLES:
        for model in table.models(role)[: 2 if args.multilingual else 1]:
            if model.is_on_hub and not model.is_present:
                download(model)
            write(f"Ready: {model.name}")
