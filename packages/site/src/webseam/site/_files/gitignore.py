"""What the .gitignore files in a folder, and those of its repository, leave out.

As in git, a line is matched against one entry of a walk, which never enters an ignored folder.
Libraries also match it against the entry's folders, and so let `!*/` bring back every file.
"""

import glob
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from webseam.text.decoding import decode

_ANY_FOLDERS = "**"
_ESCAPED = re.compile(r"\\(.)")


class Rule(NamedTuple):
    """One line of a .gitignore."""

    depth: int
    """How many names the path of its folder has."""
    globs: Sequence[str]
    is_anchored: bool
    is_for_folders: bool
    ignores: bool

    def fits(self, names: Sequence[str], is_folder: bool) -> bool:
        if self.is_for_folders and not is_folder:
            return False
        if not self.is_anchored:
            return fnmatchcase(names[-1], self.globs[0])
        places = {self.depth}  # Where in `names` the globs so far can end.
        for each in self.globs:
            if each == _ANY_FOLDERS:
                places = set(range(min(places, default=len(names)), len(names)))
            else:
                places = {n + 1 for n in places if n < len(names) and fnmatchcase(names[n], each)}
        return len(names) in places


def is_ignored(path: Path, is_folder: bool, rules: Sequence[Rule]) -> bool:
    """The last line that fits decides, so the nearest .gitignore does."""
    names = _names(path)
    return next((rule.ignores for rule in reversed(rules) if rule.fits(names, is_folder)), False)


def rules_in(folder: Path) -> list[Rule]:
    """Those of the folder's own .gitignore, if it has one."""
    file = folder / ".gitignore"
    lines = decode(file.read_bytes()).splitlines() if file.is_file() else []
    return [_rule(line, len(folder.parts)) for line in lines if line.strip() and line[0] != "#"]


def rules_above(root: Path) -> list[Rule]:
    """Those of the repository that holds `root`. If they ignore it, the lines that do are void."""
    rules: list[Rule] = []
    for folder in (root, *root.parents):
        with suppress(OSError):
            rules[:0] = rules_in(folder) if folder != root else ()
            if (folder / ".git").exists():
                break
    else:
        return []
    if is_ignored(root, True, rules):
        return [rule for rule in rules if not is_ignored(root, True, [rule])]
    return rules


def _rule(line: str, depth: int) -> Rule:
    pattern = _ESCAPED.sub(_literal, line.removeprefix("!")).rstrip(" ").replace("[^", "[!")
    path = pattern.removesuffix("/")
    globs = path.removeprefix("/").split("/")
    is_anchored = "/" in path
    if is_anchored and globs[-1] == _ANY_FOLDERS:  # All that is in a folder, but not that itself.
        globs.append("*")
    return Rule(depth, globs, is_anchored, pattern.endswith("/"), not line.startswith("!"))


def _literal(escape: re.Match[str]) -> str:
    return "[ ]" if escape[1] == " " else glob.escape(escape[1])


def _names(path: Path) -> list[str]:
    """A .gitignore has them in UTF-8, whatever the locale."""
    return [os.fsencode(name).decode(errors="replace") for name in path.parts]
