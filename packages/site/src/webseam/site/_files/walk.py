"""The files of a folder that are to be indexed, and the reason for each that is not."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from webseam.text.decoding import decode

from .._crawling import outcomes
from .._crawling.outcomes import NoPage
from .._patterns import Patterns, matches
from .._scope import may_be_document

MAX_DEPTH = 100

DOT_FILE = NoPage("its name starts with a dot")
IGNORED = NoPage("named by .gitignore")
LINK = NoPage("a link, or no plain file")
UNREADABLE = NoPage("could not be opened", is_failure=True)
_TOO_DEEP = NoPage(f"over {MAX_DEPTH} folders deep", is_failure=True)

_MAY_BE_A_SCAN = re.compile(r"\.(png|jpe?g|tiff?|webp)$", re.IGNORECASE)


class Entry(NamedTuple):
    url: str
    """It ends in a slash if this is a folder that was left out whole."""
    left_out: NoPage | None = None


class _Rules(NamedTuple):
    """One .gitignore."""

    folder: Path
    spec: GitIgnoreSpec

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """Whether it ignores a path, or None if it says nothing of it."""
        # Its names are in UTF-8, whatever the locale.
        relative = os.fsencode(path.relative_to(self.folder).as_posix()).decode(errors="replace")
        return self.spec.check_file(relative + "/" * is_folder).include


def walk(root: Path, patterns: Patterns) -> Iterator[Entry]:
    """In the order of their names. No link is followed."""
    root_url = root.as_uri().removesuffix("/")

    def fits(globs: tuple[str, ...], url: str) -> bool:
        absolute = url.removeprefix("file://")
        is_absolute = tuple(glob for glob in globs if glob.startswith(f"{root.as_posix()}/"))
        relative = url.removeprefix(root_url)
        return matches(globs, root_url, relative) or matches(is_absolute, "file://", absolute)

    def objection(entry: os.DirEntry[str], url: str, rules: list[_Rules]) -> NoPage | None:
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name.startswith("."):
            return DOT_FILE
        if _is_ignored(Path(entry.path), is_folder, rules):
            return IGNORED
        if fits(patterns.exclude, url.removesuffix("/")):
            return outcomes.EXCLUDED
        if is_folder:
            return None
        if not entry.is_file(follow_symlinks=False):
            return LINK
        if patterns.include and not fits(patterns.include, url):
            return outcomes.UNWANTED
        return None if may_be_document(url) or _MAY_BE_A_SCAN.search(url) else outcomes.NO_DOCUMENT

    def entries_of(folder: Path, rules: list[_Rules], depth: int) -> Iterator[Entry]:
        try:
            rules = [*rules, *_rules_in(folder)]
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError:
            yield Entry(folder.as_uri().removesuffix("/") + "/", UNREADABLE)
            return
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            url = Path(entry.path).as_uri() + "/" * is_folder
            if (reason := objection(entry, url, rules)) or not is_folder:
                yield Entry(url, reason)
            elif depth == MAX_DEPTH:
                yield Entry(url, _TOO_DEEP)
            else:
                yield from entries_of(Path(entry.path), rules, depth + 1)

    return entries_of(root, _rules_above(root), 0)


def _is_ignored(path: Path, is_folder: bool, rules: list[_Rules]) -> bool:
    """The nearest .gitignore that speaks of a path decides."""
    verdicts = (each.verdict(path, is_folder) for each in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _rules_above(root: Path) -> list[_Rules]:
    """Those of the repository that holds `root`, unless they ignore the very folder asked for."""
    rules: list[_Rules] = []
    for folder in (root, *root.parents):
        with suppress(OSError):
            rules[:0] = _rules_in(folder) if folder != root else ()
            if (folder / ".git").exists():
                return [each for each in rules if not each.verdict(root, is_folder=True)]
    return []


def _rules_in(folder: Path) -> list[_Rules]:
    file = folder / ".gitignore"
    if not file.is_file():
        return []
    lines = filter(_makes_sense, decode(file.read_bytes()).splitlines())
    return [_Rules(folder, GitIgnoreSpec.from_lines(lines))]


def _makes_sense(line: str) -> bool:
    """Git passes over a line that does not, where pathspec would refuse the file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
