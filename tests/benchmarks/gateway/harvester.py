"""Time the harvester on replies of 1 and 10 MB, in the shapes that could make it quadratic."""

import time

from tests.gateway.text_mode.reading import read
from tests.gateway.upstream import MARKER, heredoc, pieces, search

OPEN = f'<<{MARKER}\n{{"tool_calls": [{{"name": "websearch", "input": {{"query": "'
SHAPES = {
    "prose": ("", "Some ordinary words.\n"),
    "near misses on one line": ("", "<<RCC_TOOL_CALL <tool_cal [TOOL_ "),
    "mentions": ("", 'the <tool_call>{"name": </tool_call> markup, or `<function=read>{` '),
    "only spaces": ("", " "),
    "a string that never ends": (OPEN, 'words \\" '),
    "a value that never ends": ("<function=read><parameter=path>", "words </parameter> "),
    "a thought that never ends": ("<think>", "words </thin "),
    "many blocks": ("", heredoc(search("tides")) + "\n"),
}
CHUNK = 64


def _seconds(start, unit, size):
    chunks = pieces(start + unit * (size // len(unit)), CHUNK)
    started = time.process_time()
    read(chunks)
    return time.process_time() - started


def harvester_seconds():
    for shape, (start, unit) in SHAPES.items():
        yield shape, _seconds(start, unit, 10**6), _seconds(start, unit, 10**7)
