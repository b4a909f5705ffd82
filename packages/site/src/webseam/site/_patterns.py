"""`--include` and `--exclude`: globs over an address."""

import fnmatch
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

import attrs

from webseam.web import WebError

MAX_PATTERNS = 1_000

_WILDCARD = re.compile(r"[*?\[]")


def _globs(written: Iterable[str] | None) -> tuple[str, ...]:
    globs = [written] if isinstance(written, str) else list(written or ())
    if len(globs) > MAX_PATTERNS:
        message = f"There are over {MAX_PATTERNS:,} patterns. Give fewer, with * in them."
        raise WebError(message, "WEB_INVALID_ARGUMENTS")
    return tuple(filter(None, map(str.strip, globs)))


@attrs.frozen
class Patterns:
    """What the user wants of a site, beyond what its start says."""

    include: tuple[str, ...] = attrs.field(default=(), converter=_globs)
    exclude: tuple[str, ...] = attrs.field(default=(), converter=_globs)

    def narrowing(self, origin: str, folder: str) -> tuple[str, ...]:
        """Those of `include` that can match in the folder. The others only add pages outside it."""

        def reaches_in(glob: str) -> bool:
            path = unquote(glob).removeprefix(origin).rstrip("/") + "/"
            literal = _WILDCARD.split(path)[0]
            if not literal.startswith("/"):
                return True
            inside = f"{unquote(folder)}/"
            return literal.startswith(inside) or inside.startswith(literal)

        return tuple(filter(reaches_in, self.include))


def matches(globs: tuple[str, ...], root: str, path: str) -> bool:
    """Whether a glob fits the address `root + path`, or a folder that it lies in.

    A glob starts at the scheme, or with `/` at the path, or else after any slash.
    """
    if not globs:
        return False
    whole, from_root = _compiled(globs)
    path = f"{unquote(path)}/"
    return bool(whole.match(unquote(root) + path) or from_root.match(path))


@lru_cache(maxsize=16)
def _compiled(globs: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    whole, from_root = [], []
    for written in globs:
        glob = unquote(written).removeprefix("./").replace("**/", "*").rstrip("/") + "/*"
        if "://" in glob or glob.startswith("*"):
            whole.append(glob)
        else:
            from_root += [glob] if glob.startswith("/") else [f"*/{glob}"]
            if "." in glob.partition("/")[0]:  # It may begin with the host.
                whole.append(f"*://{glob}")
    return _any_of(whole), _any_of(from_root)


def _any_of(globs: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")
