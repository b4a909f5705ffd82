"""What the person typed, without the context that their client put around it.

Coding agents send instruction files, open editors and command output as user text. The model gets
all of it, but only the question may become a search query or count as a wish to search. When in
doubt text is left out, since a query goes to a third party.
"""

import re
from collections.abc import Sequence

from .values import Message, Text, each

MAX_CHARACTERS = 2_000_000
"""How much user text is looked through, in whole messages, from the last one back."""

_CONTEXT_TAGS = frozenset(
    (
        # Claude Code
        "system-reminder",
        "local-command-caveat",
        "local-command-stdout",
        "local-command-stderr",
        "ide_opened_file",
        "ide_selection",
        # Codex
        "environment_context",
        "user_instructions",
        "INSTRUCTIONS",
        "skill",
        # Cline and its forks
        "environment_details",
        "file_content",
    )
)
"""These hold context wherever they stand, closed or not."""

_TYPED_TAGS = frozenset(("command-args", "user_query", "user_message", "task"))
"""These hold what was typed, so only the tags themselves are dropped."""

_CONTEXT_OPENINGS = (
    "This session is being continued from a previous conversation",  # Claude Code
    "Base directory for this skill:",
    "[Request interrupted by user",
    "Another language model started to solve this problem",  # Codex
    "Called the Read tool with the following input",  # opencode, which sends the file next
    "<file>",
    "<path>",
)
"""A text that opens with one of these is the client's from end to end."""

_INSTRUCTIONS_HEADING = re.compile(r"^# AGENTS\.md instructions\b.*", re.MULTILINE)
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w-]{0,60}+)(?: [^<>\n]{0,500}+)?>")


def question(messages: Sequence[Message]) -> str:
    """Return the last thing that the person typed, or nothing."""
    room = MAX_CHARACTERS
    for message in (message for message in reversed(messages) if message.role == "user"):
        texts = [part.text for part in each(Text, message.parts) if not part.is_attachment]
        room -= sum(map(len, texts))
        if room < 0:
            break
        if typed := "\n\n".join(filter(None, map(_without_context, texts))):
            return typed
    return ""


def _without_context(text: str) -> str:
    if text.lstrip().startswith(_CONTEXT_OPENINGS):
        return ""
    outside = _outside_elements(text, _CONTEXT_TAGS | _other_context_tags(text))
    if "<INSTRUCTIONS>" in text:
        outside = _INSTRUCTIONS_HEADING.sub("", outside)
    elif heading := _INSTRUCTIONS_HEADING.search(outside):
        outside = outside[: heading.start()]  # Nothing marks where these instructions end.
    return _TAG.sub(lambda tag: "" if tag["name"] in _TYPED_TAGS else tag[0], outside).strip()


def _other_context_tags(text: str) -> set[str]:
    """Clients keep adding tags. Theirs have names of several words, open a line, and are closed."""
    opened, closed = set(), set()
    for tag in _TAG.finditer(text):
        if tag["closes"]:
            closed.add(tag["name"])
        elif tag.start() == 0 or text[tag.start() - 1] in "\n\t>" or _is_indented(tag):
            opened.add(tag["name"])
    return {name for name in opened & closed if "-" in name or "_" in name} - _TYPED_TAGS


def _is_indented(tag: re.Match[str]) -> bool:
    return tag.string.endswith("  ", 0, tag.start())


def _outside_elements(text: str, names: frozenset[str]) -> str:
    """An instruction file may quote the tag that it stands in, so tags are counted."""
    kept: list[str] = []
    element, depth, outside_from = "", 0, 0
    for tag in _TAG.finditer(text):
        if tag["name"] not in names or (depth and tag["name"] != element):
            continue
        if tag["closes"]:
            # With none open, an earlier closer was a quotation, and the text since is context.
            depth, outside_from = max(depth - 1, 0), tag.end()
        else:
            if not depth:
                kept.append(text[outside_from : tag.start()])
            element, depth = tag["name"], depth + 1
    if not depth:
        kept.append(text[outside_from:])
    return " ".join(kept)
