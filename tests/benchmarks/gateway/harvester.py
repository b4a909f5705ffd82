"""Time the harvester on replies of 1 and 10 MB, in the shapes that could make it quadratic."""

import time
from contextlib import suppress

from tests.gateway.upstream import MARKER, heredoc, pieces, search
from webseam.gateway._json import Malformed
from webseam.gateway._text_mode.blocks import read_block
from webseam.gateway._text_mode.harvest import Harvester

OPEN = f'<<{MARKER}\n{{"tool_calls": [{{"name": "websearch", "input": {{"query": "'
SHAPES = {
    "prose": ("", "Some ordinary words.\n"),
    "near misses on one line": ("", "<<RCC_TOOL_CALL "),
    "mentions": ("", f"the <<{MARKER} marker "),
    "only spaces": ("", " "),
    "a string that never ends": (OPEN, 'words \\" '),
    "many blocks": ("", heredoc(search("tides")) + "\n"),
}
CHUNK = 64


def _seconds(start, unit, size):
    chunks = pieces(start + unit * (size // len(unit)), CHUNK)
    started, harvester = time.process_time(), Harvester()
    for chunk in chunks:
        harvester.feed(chunk)
    harvester.close()
    for block in harvester.blocks:
        with suppress(Malformed):
            read_block(block, ["websearch"])
    return time.process_time() - started


def harvester_seconds():
    for shape, (start, unit) in SHAPES.items():
        yield shape, _seconds(start, unit, 10**6), _seconds(start, unit, 10**7)
