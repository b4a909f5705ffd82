"""Lift heredoc tool calls out of a model's text as it streams.

    <<RCC_TOOL_CALLS_JSON
    {"tool_calls": [{"name": "websearch", "input": {"query": "tides"}}]}
    RCC_TOOL_CALLS_JSON

Invariants:

- The result does not depend on how the text is cut. Every pattern has a bounded length, and no
  decision is made until all the text that could change it has come.
- Work is linear. Only that bounded tail is ever scanned twice.
- Prose is held back only while it could still become an opener.
- A marker is only a mention inside a sentence, inline code, a quotation, a code fence or an opening
  `<think>`. A fence that opens the reply is a wrapper, since models add those unasked.
- A result that the model writes for its own call is invented, and ends the reply.
"""

import re

from .prose import Prose

MARKER = "RCC_TOOL_CALLS_JSON"

_MARK = r"RCC_TOOL_CALLS(?:_JSON)?+"
_FLAGS = re.IGNORECASE | re.ASCII

_OPENER = re.compile(rf"<< ?['\"]?{_MARK}['\"]?+(?P<gap>\s{{0,64}}+)", _FLAGS)
_OPENER_START = re.compile(r"<(?:< ?['\"]?(?P<name>[A-Z_]{0,19}))?\Z", _FLAGS)
_OWN_RESULT = "<tool_result"
_WRAPPER = re.compile(r"\s{0,16}```\w{0,12}[ \t]{0,4}\r?\n[ \t]{0,16}(?=<<)")
_WRAPPER_START = re.compile(r"\s{0,16}(`{0,2}|```\w{0,12}[ \t]{0,4}\r?(\n[ \t]{0,16}<?)?)")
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
        self._prose = Prose()
        self._block: _Block | None = None
        self._begun = False
        self._wrapper = ""
        self._inventing = False

    def feed(self, text: str) -> str:
        return self._scan(self._held + text, final=False)

    def close(self) -> str:
        return self._scan(self._held, final=True)

    def _scan(self, text: str, *, final: bool) -> str:
        at = 0
        if self._inventing:
            return self._prose.take(final=final)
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
            if self._inventing:
                return at
            follows = text[opener.end() : opener.end() + 5]
            if not final and _could_grow(follows):
                return at
            if self._opens(opener["gap"], follows):
                self._prose.drop_lead()
                self._block = _Block()
                return opener.end()
        end = len(text) if final else _undecided_from(text, at, results_too=bool(self.blocks))
        self._show(text[at:end])
        return end

    def _opens(self, gap: str, follows: str) -> bool:
        if self._prose.quoting:
            return False
        starts_json = follows.startswith(("{", "```")) or re.match(r"\[\s*\{", follows)
        ends_line = "\n" in gap or not follows
        if self._prose.at_line_start:
            return bool(starts_json) or ends_line
        return bool(starts_json) and ends_line and self._prose.after_sentence

    def _show(self, text: str) -> None:
        if self.blocks and _OWN_RESULT in text:
            text, self._inventing = text.partition(_OWN_RESULT)[0], True
        if text:
            self._prose.add(self._wrapper + text)
            self._wrapper = ""


def _could_grow(follows: str) -> bool:
    """Whether more text could change the meaning of a marker that `follows` comes after."""
    return len(follows) < 5


def _undecided_from(text: str, at: int, *, results_too: bool) -> int:
    """Return where an opener or a result may have been cut off, or the end of the text."""
    for start in range(max(at, len(text) - _LOOKAHEAD), len(text)):
        if text[start] != "<":
            continue
        cut = _OPENER_START.match(text, start)
        if cut and MARKER.startswith((cut["name"] or "").upper()):
            return start
        if results_too and _OWN_RESULT.startswith(text[start:]):
            return start
    return len(text)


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
