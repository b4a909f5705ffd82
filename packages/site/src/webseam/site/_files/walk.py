"""The files of a folder that are to be indexed, and the reason for each that is not."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from .._addresses import may_be_document
from .._crawling import outcomes
from .._crawling.outcomes import NoPage
from .._patterns import Patterns, matches
from .gitignore import Rule, is_ignored, rules_above, rules_in

MAX_DEPTH = 100

DOT_FILE = NoPage("its name starts with a dot")
IGNORED = NoPage("named by .gitignore")
LINK = NoPage("a link, or no plain file")
UNREADABLE = NoPage("could not be opened", is_failure=True)
_OWN = NoPage("webseam's own settings or index")
_TEMPORARY = NoPage("an editor's lock or backup")
_TOO_DEEP = NoPage(f"over {MAX_DEPTH} folders deep", is_failure=True)

_BESIDE = r"(-(wal|shm|journal|\w+\.lock))?"
_MAY_BE_A_SCAN = re.compile(r"\.(png|jpe?g|tiff?|webp)$", re.IGNORECASE)


class Entry(NamedTuple):
    url: str
    """It ends in a slash if this is a folder that was left out whole."""
    left_out: NoPage | None = None


def walk(root: Path, patterns: Patterns, own_files: Collection[Path]) -> Iterator[Entry]:
    """The entries in the order of their names. No link is followed.

    `own_files` are left out, with the files that SQLite and we keep beside them: the settings have
    keys, and to close a database's file would lift this process's locks on it.
    """
    own = re.compile("|".join(re.escape(str(file)) + _BESIDE for file in own_files))
    root_url = root.as_uri().removesuffix("/")

    def fits(globs: tuple[str, ...], url: str) -> bool:
        absolute = url.removeprefix("file://")
        is_absolute = tuple(glob for glob in globs if glob.startswith(f"{root.as_posix()}/"))
        relative = url.removeprefix(root_url)
        return matches(globs, root_url, relative) or matches(is_absolute, "file://", absolute)

    def objection(entry: os.DirEntry[str], url: str, rules: list[Rule]) -> NoPage | None:
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name.startswith("."):
            return DOT_FILE
        if own.fullmatch(entry.path):
            return _OWN
        if entry.name.startswith("~$") or entry.name.endswith("~"):
            return _TEMPORARY
        if is_ignored(Path(entry.path), is_folder, rules):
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

    def entries_of(folder: Path, rules: list[Rule], depth: int) -> Iterator[Entry]:
        try:
            rules = [*rules, *rules_in(folder)]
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

    return entries_of(root, rules_above(root), 0)
