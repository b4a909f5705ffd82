"""Write text so that Markdown reads it as text, with no more backslashes than that takes."""

import re
import sys
from collections.abc import Iterable, Sequence
from itertools import chain

from webseam.text.invisible import one_line

_SPECIAL = re.compile(r"[\\`*\[\]_<&~$]")
# Each branch looks back at the character just matched, so that the search can skip ahead.
_MARKUP = r"""[\\`*\[\]_<&~](?:
    (?<=`)
  | (?<=\*)(?:(?<!\S[ ]\*)|(?![ ]\S))     # Unless it stands between spaces
  | (?<=\\)(?![^\W_])                     # Unless a letter or digit follows
  | (?<=_)(?:(?<![^\W_]_)|(?![^\W_]))     # Unless it is within a word
  | (?<=<)(?!=?\s|\d+\s)                  # Unless it compares
  | (?<=&)(?=\#?\w+;)                     # If it would open an entity
  | (?<=~)(?:(?=~|$)|(?<![^~]~))          # If it could make a pair
  | {brackets}
)"""
_MARKUP_ANYWHERE = re.compile(_MARKUP.format(brackets=r"(?<=[\[\]])"), re.X)
_MARKUP_OUTSIDE_LINKS = re.compile(_MARKUP.format(brackets=r"(?<=\])(?=\()"), re.X)
_LINE_START = re.compile(
    r"""\#{1,6}(?=[ ]|$) | [>|] | [-+](?=[ ]|$) | [-=:][-=:|\ ]*$ | \d{1,9}(?=[.)](?:[ ]|$))
      | \[[ xX]\](?!\()                    # The box of a task
      | \[(?:[^\[\]\\]|\\.)*+(?:\]:|\\?$)  # The definition of a link, whose label may span lines
    """,
    re.X,
)
# TeX that a script would have typeset. Its backslashes and underscores must stay as they are.
_TEX = (
    r"\\\((?P<inline>.{1,500}?)\\\)|\\\[(?P<display>.{1,2000}?)\\\]"
    r"|\$\$(?P<dollars>[^$]{1,2000})\$\$|\$(?P<dollar>[^$\s](?:[^$]{0,300}[^$\s])?)\$(?!\d)"
)
_LOOKS_LIKE_TEX = r"\\[a-zA-Z]{2}|\w[_^][\w{]"
# Where a formula could open a link, or a tag or comment that the text after it then closes.
_OPENINGS = r"<(?=[!?]|[a-zA-Z][\w+.-]{0,99}[\s:])|\](?=[(:])"
_BACKTICKS = re.compile(r"`+")


def escape(text: str) -> str:
    """Escape a stretch of text within a line, wherever it is to stand."""
    return _escape(text, _MARKUP_ANYWHERE) if _SPECIAL.search(text) else text


def escape_prose(text: str) -> str:
    """`escape` for text outside any link and before no parenthesis, whose brackets can stay."""
    return _escape(text, _MARKUP_OUTSIDE_LINKS) if _SPECIAL.search(text) else text


def _escape(text: str, markup: re.Pattern[str]) -> str:
    pieces, position = [], 0
    may_hold_tex = "\\" in text or ("$" in text and ("^" in text or "_" in text))
    for found in re.finditer(_TEX, text) if may_hold_tex else ():
        kind = found.lastgroup or ""
        if re.search(_LOOKS_LIKE_TEX, found[kind]):
            pieces.append(markup.sub(_backslash, text[position : found.start()]))
            pieces.append(formula(found[kind], display=kind in ("display", "dollars")))
            position = found.end()
    return "".join(pieces) + markup.sub(_backslash, text[position:])


def _backslash(found: re.Match[str]) -> str:
    return sys.intern("\\" + found[0])  # Or a page of asterisks takes 50 bytes for each.


def escape_start(line: str) -> str:
    """Keep a line from opening a heading, list, quote, rule, table or definition."""
    found = _LINE_START.match(line)
    if found is None:
        return line
    position = found.end() if line[0].isdigit() else 0
    return f"{line[:position]}\\{line[position:]}"


def plain_line(text: str) -> str:
    """One line of Markdown that shows `text` and means nothing more, wherever it is to stand.

    Unlike `escape` it lets no formula through, so it is for titles and other short fields.
    """
    return escape_start(_MARKUP_ANYWHERE.sub(_backslash, one_line(text)))


def heading(level: int, markdown: str) -> str:
    if markdown.endswith("#") and markdown.rstrip("#")[-1:] in ("", " "):
        markdown = markdown[:-1] + "\\#"
    return f"{'#' * level} {markdown}"


def formula(tex: str, *, display: bool) -> str:
    """TeX between dollars. Spaces, which TeX ignores, break up what would be a tag or a link."""
    tex = tex.strip().replace("`", "'")
    tex = re.sub(_OPENINGS, r"\g<0> ", tex.replace("<", "< ") if ">" in tex else tex)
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


def table_cell(text: str) -> str:
    """Plain text of any number of lines, as a cell for `pipe_table`."""
    return "<br>".join(escape(line) for line in map(one_line, text.splitlines()) if line)


def pipe_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table as wide as its header, from cells that are each one line of Markdown."""
    return "\n".join(map(table_row, chain([header, ["---"] * len(header)], rows)))


def table_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join([cell.replace("|", "\\|") for cell in cells]) + " |"
