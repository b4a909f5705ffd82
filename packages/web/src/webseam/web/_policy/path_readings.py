"""Every way in which a server could read the path of a URL.

Servers differ in whether they decode a path before routing it, how often, and what they make of
`\\`, `;`, `//` and `..`. A proxy in front adds its own steps. We cannot know which server we face,
so a path stands for all that any order of those steps can make of it.
"""

import re
from urllib.parse import unquote

Segments = tuple[str, ...]

_MAX_READINGS = 200  # A path that quotes a whole URL has some twenty.
_MAX_CHARS_OF_READINGS = 200_000
_AMBIGUOUS = re.compile(r"[%;\\]")


def readings(path: str) -> set[Segments]:
    """The places that `path` may lead to. Raises `ValueError` for one that has too many."""
    if not _AMBIGUOUS.search(path):
        return {_segments(path)}
    found, waiting = {path}, [path]
    while waiting:
        current = waiting.pop()
        new = {step(current) for step in _STEPS} - found
        found |= new
        waiting += new
        if len(found) > _MAX_READINGS or len(found) * len(path) > _MAX_CHARS_OF_READINGS:
            raise ValueError("the path has too many readings")
    return set(map(_segments, found))


def loosely(segments: Segments) -> Segments:
    """The path as Windows compares it: in any case, and without final dots and spaces."""
    return tuple(segment.casefold().rstrip(". ") for segment in segments)


def _segments(path: str) -> Segments:
    return tuple(unquote(segment) for segment in path.split("/") if segment)


def _with_backslashes_as_slashes(path: str) -> str:
    return path.replace("\\", "/")


def _with_slashes_merged(path: str) -> str:
    return re.sub("//+", "/", path)


def _without_parameters(path: str) -> str:
    return re.sub(";[^/]*", "", path)


def _without_padding(path: str) -> str:
    return "/".join(segment.strip() for segment in path.split("/"))


def _up_to_a_terminator(path: str) -> str:
    return re.split("[?#\0]", path, maxsplit=1)[0]


def _with_dots_resolved(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(kept)


_STEPS = (
    unquote,
    _with_backslashes_as_slashes,
    _with_slashes_merged,
    _without_parameters,
    _without_padding,
    _up_to_a_terminator,
    _with_dots_resolved,
)
