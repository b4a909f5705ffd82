"""Where Markdown has code, links and HTML, found in time that is linear in its length.

This follows CommonMark, less what only a full parser could know. A fence counts however far it is
indented, as it may be in a list. For the same reason, indentation alone makes no code.

Patterns are compiled when first used. Each branch begins with a literal, such as a newline, which
is ten times quicker to look for than `^`.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from webseam.text.invisible import one_line

MAX_FENCE_INDENT = 3  # How much further in than its opener a closing fence may stand.

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ ]"
_BLOCK = rf"""(?x)
    \n (?P<margin> (?:[ \t>]|{_BULLET})*+ )
    (?: (?P<fence> `{{3,}}+ (?![^`\n]*+`) | ~{{3,}}+ ) .*
      | (?:<[^<>!\n]++>[ ]*+)*+ (?P<comment><!)(?=--) )"""
_LINE = r"\n(?P<margin>[ \t>]*+)(?P<rest>.*)"
_LINE_LIKE_A_FENCE = r"\n(?P<margin>[ \t>]*+)(?P<rest>[`~].*)"

_NEW_BLOCK = rf"[ \t\r>]*+(?:\n|\||{_BULLET}|\#{{1,6}}[ ])"
_SOFT_BREAK = rf"\n(?!{_NEW_BLOCK})"
_CODE = rf"(?: [^`\n]++ | (?!`(?P=ticks)(?!`))`++ | {_SOFT_BREAK} ){{1,200}}+"
_GAP = rf"[ ]*+ (?: {_SOFT_BREAK} [ \t>]*+ )?+"
_IN_ADDRESS = r"\\. | [^\s()\\]++"
_ADDRESS = rf"(?: {_IN_ADDRESS} | \( (?: {_IN_ADDRESS} | \( (?:{_IN_ADDRESS})*+ \) )*+ \) )*+"
_TITLE = r"""(?: "(?:\\.|[^"\\\n])*+" | '[^'\n]*+' | \([^()\n]*+\) )"""
_ATTRIBUTE = r"""\s*+ [a-zA-Z_:][\w.:-]*+ (?: \s*+=\s*+ (?:"[^"]*+"|'[^']*+'|[^\s"'=<>`]++) )?"""
_IN_COMMENT = rf"(?: (?!-->|<!--) (?:.|{_SOFT_BREAK}) )*+"
_INLINE = rf"""(?x)
      \\[^\w\s]
    | `(?P<ticks>`*+) (?: (?P<code>{_CODE}) `(?P=ticks)(?!`) )?
    | !\[ | \[
    | \] (?P<target> \( {_GAP} (?: <(?P<wrapped>[^<>\n]*+)> | (?!<)(?P<bare>{_ADDRESS}) )
                        (?: (?=\s){_GAP}{_TITLE} )? {_GAP} \) )?
    | <(?P<autolink> [a-zA-Z][\w+.-]{{1,31}}+ : [^\s<>]*+ )>
    | <(?P<tag> /?[a-zA-Z][a-zA-Z\d-]*+ (?=[\s/>]) (?:{_ATTRIBUTE}){{0,100}}+ \s*+ /? )>
    | <!(?P<comment> (?=--){_IN_COMMENT} (?:<!--{_IN_COMMENT}){{0,8}}+ )-->
    | \n(?={_NEW_BLOCK})"""

_EMPHASIS = r"""(?x)
      (?<!\\) (?P<stars>\*\*?) (?!\s) (?P<starred>(?:\\.|[^\\*\n])++) (?<!\s) (?P=stars)
    | (?<![\\\w]) (?P<bars>__?) (?!\s) (?P<barred>(?:\\.|[^\\_\n])++) (?<!\s) (?P=bars) \b"""
_STYLING_TAG = r"</?(?:a|b|i|em|strong|span|code|img|small|kbd)\b"


class Mark(NamedTuple):
    """A stretch of markup, from `start` to `end`. A `block` is code in whole lines."""

    kind: Literal["block", "code", "link", "image", "autolink", "tag", "comment"]
    start: int
    end: int
    inner: tuple[int, int] = (0, 0)
    """Where its code or its label is. A block that is never closed ends with its code."""
    address: str = ""


def blocks(markdown: str) -> Iterator[Mark]:
    """Fenced code, and the comments that open a line and so may hold anything, in order."""
    # With a newline put in front, a match starts where its line does in `markdown`.
    padded, position, pattern = f"\n{markdown}", 0, re.compile(_BLOCK)
    while opening := pattern.search(padded, position):
        if opening["fence"]:
            block = _code_block(opening)
            position = block.end
        else:
            closer = markdown.find("-->", opening.end() - 1)
            position = len(markdown) if closer < 0 else closer + len("-->")
            block = Mark("comment", opening.start("comment") - 1, position)
        yield block


def _code_block(opening: re.Match[str]) -> Mark:
    """The code up to its closing fence, or else to the end of its quotation or of the text."""
    padded, length = opening.string, len(opening.string) - 1
    start, code = opening.start(), min(opening.end(), length)
    fence, quotes = opening["fence"], opening["margin"].count(">")
    widest_margin = len(opening["margin"]) + MAX_FENCE_INDENT
    for line in re.compile(_LINE if quotes else _LINE_LIKE_A_FENCE).finditer(padded, opening.end()):
        margin, rest = line["margin"], line["rest"].rstrip()
        if margin.count(">") < quotes:
            return Mark("block", start, line.start(), (code, line.start()))
        is_in_line = margin.count(">") == quotes and len(margin) <= widest_margin
        if is_in_line and rest.startswith(fence) and not rest.strip(fence):
            return Mark("block", start, min(line.end(), length), (code, line.start()))
    return Mark("block", start, length, (code, length))


def closing_fence(markdown: str, block: Mark) -> str:
    """The line that would close a block. Its margin has spaces in place of any bullet."""
    opening = re.match(r"([^`~]*)(`+|~+)", markdown[block.start : block.inner[0]])
    return re.sub(r"[^>\t]", " ", opening[1]) + opening[2] if opening else ""


def outside_blocks(pattern: str, markdown: str, position: int = 0) -> Iterator[re.Match[str]]:
    """The matches from `position` on that are in no fenced code and no comment of `blocks`."""
    compiled = re.compile(pattern)
    for block in blocks(markdown):
        yield from compiled.finditer(markdown, position, block.start)
        position = max(position, block.end)
    yield from compiled.finditer(markdown, position)


def marks(markdown: str) -> Iterator[Mark]:
    """All the markup, in the order in which it ends. A link or image may hold other marks."""
    position = 0
    for block in blocks(markdown):
        yield from _inline_marks(markdown, position, block.start)
        yield block
        position = block.end
    yield from _inline_marks(markdown, position, len(markdown))


def _inline_marks(markdown: str, start: int, end: int) -> Iterator[Mark]:
    openings: list[tuple[int, int]] = []
    last_link = -1  # Where it starts. The brackets around a link make no second one.
    pattern, position = re.compile(_INLINE), start
    while token := pattern.search(markdown, position, end):
        kind, position = token.lastgroup, token.end()
        if kind == "code":
            yield Mark("code", *token.span(), token.span("code"))
        elif kind == "autolink":
            yield Mark("autolink", *token.span(), address=_unescaped(token["autolink"]))
        elif kind in ("tag", "comment"):
            yield Mark("tag" if kind == "tag" else "comment", *token.span())
        elif token[0] in ("[", "!["):
            openings.append(token.span())
        elif token[0] == "\n":
            openings.clear()
        elif token[0][0] == "]":
            link = _link(token, *openings.pop()) if openings else None
            if link and (link.kind == "image" or link.start > last_link):
                last_link = link.start if link.kind == "link" else last_link
                yield link
            else:  # What looked like its address is text, which may hold marks of its own.
                position = token.start() + 1


def _link(closing: re.Match[str], start: int, label: int) -> Mark | None:
    """The link or image from `start` on, if an address follows its closing bracket."""
    if not closing["target"]:
        return None
    kind: Literal["image", "link"] = "image" if closing.string[start] == "!" else "link"
    address = _unescaped(closing["bare"] or closing["wrapped"])
    return Mark(kind, start, closing.end(), (label, closing.start()), address)


def _unescaped(text: str | None) -> str:
    """`text` with its backslash escapes and entities as the characters that they stand for."""
    if not text or ("\\" not in text and "&" not in text):
        return text or ""
    return re.sub(r"\\([!-/:-@\[-`{-~])|&#?\w{1,32};", lambda m: m[1] or html.unescape(m[0]), text)


def address_cuts(markdown: str) -> list[tuple[int, int, str]]:
    """The edits that take out each `[` and `](address)`. A space keeps backticks apart."""
    links = (mark for mark in marks(markdown) if mark.kind in ("link", "image"))
    stretches: list[tuple[int, int]] = []
    for start, end in sorted(span for link in links for span in _around_inner(link)):
        touches = bool(stretches) and stretches[-1][1] == start
        stretches.append((stretches.pop()[0] if touches else start, end))
    return [
        (start, end, " " if markdown[start - 1 : start] == markdown[end : end + 1] == "`" else "")
        for start, end in stretches
    ]


def without_addresses(markdown: str) -> str:
    """`markdown` with only the label of each link and image."""
    return replaced(markdown, address_cuts(markdown)) if "](" in markdown else markdown


def _around_inner(mark: Mark) -> tuple[tuple[int, int], tuple[int, int]]:
    return (mark.start, mark.inner[0]), (mark.inner[1], mark.end)


def without_code(markdown: str) -> str:
    """`markdown` with NULs in the lines of its code, so that a search keeps its offsets."""
    code = ((m.start, m.end) for m in marks(markdown) if m.kind in ("block", "code"))
    return replaced(markdown, ((a, b, re.sub(".", "\0", markdown[a:b])) for a, b in code))


def plain_text(markdown: str) -> str:
    """The words that inline Markdown and fenced code show, on one line."""
    edits = []
    for mark in marks(markdown):
        if mark.kind in ("link", "image"):
            edits += [(start, end, "") for start, end in _around_inner(mark)]
        elif mark.kind in ("block", "code"):
            code = markdown[slice(*mark.inner)].replace("\\|", "|")  # As a table's cell writes it.
            edits.append((mark.start, mark.end, re.sub(r"[\\*_~&]", r"\\\g<0>", code)))
        elif markdown.startswith("<br", mark.start):
            edits.append((mark.start, mark.end, " "))
        elif re.match(_STYLING_TAG, markdown[mark.start : mark.end]):
            edits.append((mark.start, mark.end, ""))
    text = replaced(markdown, sorted(edits)).replace("~~", "")
    for _ in ("inner", "outer"):
        if "*" in text or "_" in text:
            text = re.sub(_EMPHASIS, lambda found: found["starred"] or found["barred"], text)
    return one_line(_unescaped(text))


def replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """`text` with a new text between each start and end, which are in order and do not overlap."""
    pieces: list[str] = []
    position = 0
    for start, end, new in edits:
        pieces += text[position:start], new
        position = end
    return "".join(pieces) + text[position:]
