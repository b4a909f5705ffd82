"""What the person typed, without the context that their client put around it.

Coding agents send instruction files, open editors and command output as user text. The model gets
all of it, but only the question may become a search query or count as a wish to search. When in
doubt text is left out, since a query goes to a third party.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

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
        # Cursor
        "system_reminder",
        # Cline and its forks
        "environment_details",
        "file_content",
    )
)
"""These tags hold context wherever they stand, closed or not."""

_LINE_CONTEXT_TAGS = frozenset(("attachment", "attachments", "context", "env", "rules"))
"""People type these tags too, so they count as context only where they open a line."""

_TYPED_TAGS = frozenset(("command-args", "user_query", "user_message", "userRequest", "task"))
"""These tags hold what was typed, so only they themselves are dropped."""

_CONTEXT_SENTENCES = (
    "This session is being continued from a previous conversation",  # Claude Code
    "Base directory for this skill:",
    "Another language model started to solve this problem",  # Codex
    "# AGENTS.md instructions",
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "Called the Read tool with the following input",  # opencode, which sends the file next
    "This is the Gemini CLI. We are setting up",
    "This is the Qwen Code. We are setting up",
    "--- Content from referenced files ---",
)
"""Each of these sentences opens a line, and begins context whose end nothing marks."""

_CONTEXT_OPENINGS = ("<file>", "<path>", "<image name=", "</image>")
"""A text that opens with one of these is the client's from end to end."""

_PROMPT_COMMAND = "<command-message>"  # In Claude Code, the command's file is the next text.
_REQUEST_HEADING = "\n## My request for Codex:"  # It ends the context from an editor.

_ENDLESS_CONTEXT = re.compile(
    rf"^[ \t]*+(?:{'|'.join(map(re.escape, _CONTEXT_SENTENCES))})", re.MULTILINE
)
_INSTRUCTIONS_HEADING = re.compile(r"^# AGENTS\.md instructions\b.*", re.MULTILINE)
_NOTICE = re.compile(
    r"^(?:\[Request interrupted by user.*|Tool loaded\.|Caveat: The messages below were .*)$",
    re.MULTILINE,
)
_SEVERAL_WORDS = re.compile(r"[-_]|^[a-z]+[A-Z]")
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w-]{0,60}+)(?:\s[^<>]{0,2000}+)?>")


def question(messages: Sequence[Message]) -> str:
    """Return the last thing that the person typed, or nothing."""
    room = MAX_CHARACTERS
    for message in (message for message in reversed(messages) if message.role == "user"):
        texts = [part.text for part in each(Text, message.parts) if not part.is_attachment]
        room -= sum(map(len, texts))
        if room < 0:
            break
        if typed := "\n\n".join(filter(None, map(_typed_in, _without_command_files(texts)))):
            return typed
    return ""


def _without_command_files(texts: list[str]) -> Iterator[str]:
    for previous, text in itertools.pairwise(["", *texts]):
        if not previous.lstrip().startswith(_PROMPT_COMMAND):
            yield text


def _typed_in(text: str) -> str:
    if text.lstrip().startswith(_CONTEXT_OPENINGS):
        return ""
    outside = _outside_elements(text, _CONTEXT_TAGS | _other_context_tags(text))
    if "<INSTRUCTIONS>" in text:  # The element has marked their end, and only the heading is left.
        outside = _INSTRUCTIONS_HEADING.sub("", outside)
    outside = outside.rpartition(_REQUEST_HEADING)[2]
    outside = _ENDLESS_CONTEXT.split(outside, maxsplit=1)[0]
    outside = _NOTICE.sub("", outside)
    return _TAG.sub(lambda tag: "" if tag["name"] in _TYPED_TAGS else tag[0], outside).strip()


def _other_context_tags(text: str) -> set[str]:
    """Guess at clients' new tags, which have names of several words, open a line and close."""
    opened, closed = set(), set()
    for tag in _TAG.finditer(text):
        if tag["closes"]:
            closed.add(tag["name"])
        elif tag.start() == 0 or text[tag.start() - 1] in "\n\t>" or _is_indented(tag):
            opened.add(tag["name"])
    elements = (opened & closed) - _TYPED_TAGS
    return {name for name in elements if name in _LINE_CONTEXT_TAGS or _SEVERAL_WORDS.search(name)}


def _is_indented(tag: re.Match[str]) -> bool:
    return tag.string.endswith("  ", 0, tag.start())


def _outside_elements(text: str, names: frozenset[str]) -> str:
    """Return the text outside these elements. Tags are counted, as a file may quote its own."""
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
    return "\n".join(kept)
