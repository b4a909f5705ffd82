"""The text around a model's blocks, and enough about its end to tell a call from a mention."""

import re

_LINE_LEAD = re.compile(r"[ \t]{0,16}(?:[-*•][ \t]?)?")
_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})(.*)")
_SENTENCE_ENDS = (*".!?:。！？：", "</think>")
_LINE_HEAD = 24


class Prose:
    """Takes text in any pieces, and gives out what is certain to be shown."""

    def __init__(self) -> None:
        self._ready: list[str] = []
        self._blank: list[str] | None = []  # Space is shown only once words follow it.
        self._lead: str | None = ""  # The line so far, while it is only an indent or a bullet.
        self._head = ""
        self._ticks = 0
        self._fence = ""
        self._first = self._last = ""  # A few characters, without spaces.
        self._thought_is_over = False
        self._fence_to_hide = 0

    @property
    def at_line_start(self) -> bool:
        return self._lead is not None

    @property
    def after_sentence(self) -> bool:
        return self._last.endswith(_SENTENCE_ENDS)

    @property
    def quoting(self) -> bool:
        thinking = self._first == "<think>" and not self._thought_is_over
        in_code = bool(self._fence) or self._ticks % 2 == 1
        return thinking or in_code or self._head.lstrip().startswith(">")

    def add(self, text: str) -> None:
        text = self._hide_fence(text)
        solid = "".join(text.split())
        self._first += solid[: len("<think>") - len(self._first)]
        self._thought_is_over |= "</think>" in self._last + solid
        self._last = (self._last + solid)[-len("</think>") :]
        *whole, last = text.split("\n")
        for line in whole:
            self._extend_line(line + "\n")
            self._track_fence()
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

    def _track_fence(self) -> None:
        if not (line := _FENCE.match(self._head)):
            return
        mark, rest = line.groups()
        if self._fence:
            self._fence = "" if mark.startswith(self._fence) and not rest.strip() else self._fence
        elif self._ticks == mark.count("`"):  # With more, the line is inline code.
            self._fence = mark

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
