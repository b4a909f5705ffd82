"""Write text so that Markdown reads it as text, with no more backslashes than that takes."""

import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain

from webseam.extract._text import one_line

_SPECIAL = re.compile(r"[\\`*\[\]_<&~$]")
# Each branch looks back at the character just matched, so that the search can skip ahead.
_MARKUP = re.compile(
    r"""[\\`*\[\]_<&~](?:
        (?<=[`*\[\]])
      | (?<=\\)(?![^\W_])
      | (?<=_)(?:(?<![^\W_]_)|(?![^\W_]))
      | (?<=<)(?!=?\s|\d+\s)
      | (?<=&)(?=\#?\w+;)
      | (?<=~)(?:(?=~|$)|(?<![^~]~))
    )""",
    re.X,
)
_LINE_START = re.compile(r"\#{1,6}(?= |$)|[>|]|[-+](?= |$)|[-=:][-=:| ]*$|\d{1,9}(?=[.)](?: |$))")
# TeX that a script would have typeset. Its backslashes and underscores must stay as they are.
_TEX = re.compile(
    r"\\\((?P<inline>.{1,500}?)\\\)|\\\[(?P<display>.{1,2000}?)\\\]"
    r"|\$\$(?P<dollars>[^$]{1,2000})\$\$|\$(?P<dollar>[^$\s](?:[^$]{0,300}[^$\s])?)\$(?!\d)"
)
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]{2}|\w[_^][\w{]")
# Where a formula could open a link, or a tag or comment that the text after it then closes.
_OPENINGS = re.compile(r"<(?=[!?]|[a-zA-Z][\w+.-]{0,99}[\s:])|\](?=[(:])")
_BACKTICKS = re.compile(r"`+")


def escape(text: str) -> str:
    """Escape a stretch of text within a line."""
    if not _SPECIAL.search(text):
        return text
    pieces, position = [], 0
    for found in _TEX.finditer(text) if "\\" in text or "^" in text or "_" in text else ():
        kind = found.lastgroup or ""
        if _LOOKS_LIKE_TEX.search(found[kind]):
            pieces.append(_MARKUP.sub(_backslash, text[position : found.start()]))
            pieces.append(formula(found[kind], display=kind in ("display", "dollars")))
            position = found.end()
    return "".join(pieces) + _MARKUP.sub(_backslash, text[position:])


def _backslash(found: re.Match[str]) -> str:
    return sys.intern("\\" + found[0])  # Or a page of asterisks takes 50 bytes for each.


def escape_start(line: str) -> str:
    """Keep a line from opening a heading, list, quote, rule or table."""
    found = _LINE_START.match(line)
    if found is None:
        return line
    position = found.end() if line[0].isdigit() else 0
    return f"{line[:position]}\\{line[position:]}"


def heading(level: int, markdown: str) -> str:
    if markdown.endswith("#") and markdown.rstrip("#")[-1:] in ("", " "):
        markdown = markdown[:-1] + "\\#"
    return f"{'#' * level} {markdown}"


def formula(tex: str, *, display: bool) -> str:
    """TeX between dollars. Spaces, which TeX ignores, break up what would be a tag or a link."""
    tex = tex.strip().replace("`", "'")
    tex = _OPENINGS.sub(r"\g<0> ", tex.replace("<", "< ") if ">" in tex else tex)
    return f"$${tex}$$" if display else f"${tex}$"


def code_span(code: str) -> str:
    ticks = _ticks_around(code, 1)
    padding = " " if code[0] == "`" or code[-1] == "`" else ""
    return f"{ticks}{padding}{code}{padding}{ticks}"


def code_block(code: str, language: str) -> str:
    fence = _ticks_around(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def _ticks_around(code: str, least: int) -> str:
    longest = max(map(len, _BACKTICKS.findall(code)), default=0)
    return "`" * max(least, longest + 1)


def paragraph(text: str) -> str:
    """Plain text of any number of lines, as one paragraph that keeps them."""
    return "  \n".join(escape_start(line) for line in _escaped_lines(text))


def table_cell(text: str) -> str:
    """Plain text of any number of lines, as a cell for `pipe_table`."""
    return "<br>".join(_escaped_lines(text))


def _escaped_lines(text: str) -> list[str]:
    return [escape(line) for line in map(one_line, text.splitlines()) if line]


def pipe_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table as wide as its header, from cells that are each one line of Markdown."""
    return "\n".join(map(table_row, chain([header, ["---"] * len(header)], rows)))


def table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join([cell.replace("|", "\\|") for cell in cells]) + " |"
