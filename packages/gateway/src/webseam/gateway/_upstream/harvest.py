"""Lift heredoc tool calls out of a model's text as it streams.

    <<RCC_TOOL_CALLS_JSON
    {"tool_calls": [{"name": "websearch", "input": {"query": "tides"}}]}
    RCC_TOOL_CALLS_JSON

Invariants:

- The result does not depend on how the text is cut. Every pattern has a bounded length, and no
  decision is made until all the text that could change it has come.
- Work is linear. Only that bounded tail is ever scanned twice.
- Prose is held back only while it could still become an opener.
- A marker is only a mention inside inline code, a quotation or a code fence, or when prose follows
  it on its line. A fence that opens the reply is a wrapper, since models add those unasked.
"""

import re

MARKER = "RCC_TOOL_CALLS_JSON"

_MARK = r"RCC_TOOL_CALLS(?:_JSON)?+"
_INDENT = r"[ \t]{0,16}(?:[-*•][ \t]?)?"
_FLAGS = re.IGNORECASE | re.ASCII

_OPENER = re.compile(rf"<< ?['\"]?{_MARK}['\"]?+(?P<gap>\s{{0,64}}+)", _FLAGS)
_OPENER_START = re.compile(r"<(?:< ?['\"]?(?P<name>[A-Z_]{0,19}))?\Z", _FLAGS)
_LINE_LEAD = re.compile(_INDENT)
_FENCE = re.compile(r"[ \t]*(```|~~~)")
_WRAPPER = re.compile(r"\s{0,16}```\w{0,12}[ \t]{0,4}\r?\n[ \t]{0,16}(?=<<)")
_WRAPPER_START = re.compile(r"\s{0,16}(`{0,2}|```\w{0,12}[ \t]{0,4}\r?(\n[ \t]{0,16}<?)?)")
_LINE_HEAD = 24
_LOOKAHEAD = 48

_END = rf"(?P<next><< ?['\"]?{_MARK})|(?P<closer>{_MARK})"
_IN_JSON = re.compile(rf"{_END}|[\[\]{{}}\"']", _FLAGS)
_BEFORE_JSON = re.compile(rf"{_END}|[\[{{]", _FLAGS)
_AFTER_JSON = re.compile(rf"{_END}|```|[\[{{]|(?P<prose>[^\s,\]}}])", _FLAGS)
# As in a shell, a closer at the start of a line ends the block even if a quote is still open.
_IN_STRING = {
    quote: re.compile(rf"\\[^\n]|{quote}|(?P<closer>\n[ \t]{{0,16}}{_MARK})", _FLAGS)
    for quote in "\"'"
}


class Harvester:
    """`feed` and `close` return the text to show, and `blocks` collects the bodies."""

    def __init__(self) -> None:
        self.blocks: list[str] = []
        self._held = ""
        self._prose = _Prose()
        self._block: _Block | None = None
        self._begun = False
        self._wrapper = ""

    def feed(self, text: str) -> str:
        return self._scan(self._held + text, final=False)

    def close(self) -> str:
        return self._scan(self._held, final=True)

    def _scan(self, text: str, *, final: bool) -> str:
        at = 0
        if not self._begun:
            if not final and _WRAPPER_START.fullmatch(text):
                self._held = text
                return ""
            self._begun = True
            if wrapper := _WRAPPER.match(text):
                self._wrapper, at = wrapper[0], wrapper.end()
        while True:
            inside = self._block
            if inside:
                at = self._in_block(inside, text, at, final)
            else:
                at = self._in_prose(text, at, final)
            if self._block is inside:
                self._held = text[at:]
                return self._prose.take(final=final)

    def _in_block(self, block: "_Block", text: str, at: int, final: bool) -> int:
        at, ended = block.scan(text, at, len(text) if final else len(text) - _LOOKAHEAD)
        if ended or final:
            self.blocks.append("".join(block.body))
            self._block = None
            self._prose.resume(hide_fence=bool(self._wrapper))
            self._wrapper = ""
        return at

    def _in_prose(self, text: str, at: int, final: bool) -> int:
        for opener in _OPENER.finditer(text, at):
            self._show(text[at : opener.start()])
            at = opener.start()
            follows = text[opener.end() : opener.end() + 5]
            if not final and _could_grow(follows):
                return at
            if self._opens(opener["gap"], follows):
                self._prose.drop_lead()
                self._block = _Block()
                return opener.end()
        end = len(text) if final else _undecided_from(text, at)
        self._show(text[at:end])
        return end

    def _opens(self, gap: str, follows: str) -> bool:
        if self._prose.quoting:
            return False
        starts_json = follows.startswith(("{", "```")) or re.match(r"\[\s*\{", follows)
        ends_line = "\n" in gap or not follows
        return bool(starts_json) or (ends_line and self._prose.at_line_start)

    def _show(self, text: str) -> None:
        if text:
            self._prose.add(self._wrapper + text)
            self._wrapper = ""


def _could_grow(follows: str) -> bool:
    """Whether more text could change the meaning of a marker that `follows` comes after."""
    return len(follows) < 5


def _undecided_from(text: str, at: int) -> int:
    """Return where the start of an opener may have been cut off, or the end of the text."""
    for start in range(max(at, len(text) - _LOOKAHEAD), len(text)):
        cut = _OPENER_START.match(text, start) if text[start] == "<" else None
        if cut and MARKER.startswith((cut["name"] or "").upper()):
            return start
    return len(text)


class _Prose:
    """The visible text, and enough about its last line to tell a call from a mention."""

    def __init__(self) -> None:
        self._ready: list[str] = []
        self._blank: list[str] | None = []  # Space is shown only once words follow it.
        self._lead: str | None = ""  # The line so far, while it is only an indent or a bullet.
        self._head = ""
        self._ticks = 0
        self._fenced = False
        self._fence_to_hide = 0

    @property
    def at_line_start(self) -> bool:
        return self._lead is not None

    @property
    def quoting(self) -> bool:
        return self._fenced or self._ticks % 2 == 1 or self._head.lstrip().startswith(">")

    def add(self, text: str) -> None:
        text = self._hide_fence(text)
        *whole, last = text.split("\n")
        for line in whole:
            self._extend_line(line + "\n")
            self._fenced ^= bool(_FENCE.match(self._head)) and self._ticks < 6
            self._lead, self._head, self._ticks = "", "", 0
        self._extend_line(last)

    def drop_lead(self) -> None:
        self._lead = None

    def resume(self, *, hide_fence: bool) -> None:
        self._blank, self._lead, self._head, self._ticks = self._blank or [], "", "", 0
        self._fence_to_hide += 3 * hide_fence

    def take(self, *, final: bool) -> str:
        if final:
            self._release(self._lead or "")
            self._lead = None
        text = "".join(self._ready)
        self._ready.clear()
        return text

    def _hide_fence(self, text: str) -> str:
        at = 0
        while self._fence_to_hide and at < len(text):
            if not text[at].isspace() and text[at] != "`":
                self._fence_to_hide = 0
                break
            self._fence_to_hide -= text[at] == "`"
            at += 1
        return text[at:]

    def _extend_line(self, text: str) -> None:
        self._head += text[: _LINE_HEAD - len(self._head)]
        self._ticks += text.count("`")
        if self._lead is not None:
            text = self._lead + text
            self._lead = text if _LINE_LEAD.fullmatch(text) else None
        if self._lead is None:
            self._release(text)

    def _release(self, text: str) -> None:
        if self._blank is not None and not text.strip():
            self._blank.append(text)
        else:
            self._ready += [*(self._blank or ()), text]
            self._blank = None


class _Block:
    """Finds where a body ends: at its closer, at the next opener, or at prose after its JSON."""

    def __init__(self) -> None:
        self.body: list[str] = []
        self._expect = _BEFORE_JSON
        self._depth = 0

    def scan(self, text: str, start: int, limit: int) -> tuple[int, bool]:
        """Take tokens that begin before `limit`. Return the new place, and whether it ended."""
        at = start
        while (token := self._expect.search(text, at)) and token.start() < limit:
            if token.lastgroup:
                self.body.append(text[start : token.start()])
                return token.end() if token.lastgroup == "closer" else token.start(), True
            self._step(token[0])
            at = token.end()
        at = max(at, limit)
        self.body.append(text[start:at])
        return at, False

    def _step(self, token: str) -> None:
        if token in _IN_STRING:
            self._expect = _IN_STRING[token] if self._expect is _IN_JSON else _IN_JSON
        elif token in ("{", "[", "}", "]"):
            self._depth += 1 if token in "{[" else -1
            self._expect = _IN_JSON if self._depth else _AFTER_JSON
