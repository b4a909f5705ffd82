"""Recognise words with the program tesseract, if it is on the PATH.

It reads any marks as words, in whatever language it is given, so its own confidence decides
what is kept. It is only ever given pixels that we have decoded.
"""

import os
import re
import shutil
import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import attrs
from PIL import Image

from webseam.extract._document import Scan
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.pictures.encoding import saved
from webseam.text.invisible import one_line

USUAL_PIXELS = 4_000_000  # A sheet of A4 at 200 dots an inch.
MAX_PIXELS = 16_000_000
MAX_SIDE = 32_000
MAX_PAGES_AT_ONCE = 4
# Each language takes time and memory, and some packages install over a hundred.
MAX_DEFAULT_LANGUAGES = 6
# Confidence, out of 100. Clean print has 85 or more, and a script that is not installed under 50.
SURE, LEGIBLE = 75, 55

_COMMONEST = ("eng", "chi_sim", "spa", "deu", "jpn", "fra", "rus", "por")
_NO_LANGUAGES = ("osd", "equ", "snum")
_LIST_SECONDS = 10
_WORDS_WORTH_TURNING = 5
_UNSPACED = "[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"  # Thai, Chinese, Japanese
_FALSE_SPACE = re.compile(f"(?<={_UNSPACED}) (?={_UNSPACED}|[,.;:!?)])")
# A line of 25 characters is full, and no title or item of a list.
_BREAK_IN_WORD = re.compile(
    rf"(?<=[^\W\d]{{2}})-\n(?=[a-z])|(?<=.{{24}}{_UNSPACED})\n(?={_UNSPACED})"
)


class _Failed(Exception):
    """tesseract could not be started, or ended with an error."""


class _Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    confidence: float
    text: str


@attrs.frozen
class Tesseract:
    program: str
    languages: tuple[str, ...]

    @property
    def language_list(self) -> str:
        return "+".join(self.languages)

    @property
    def advice(self) -> str:
        return (
            f"The print may be poor, or in a language other than {self.language_list} "
            "([read] ocr_languages)."
        )

    def read(
        self, pages: Sequence[int], draw: Callable[[int], Image.Image], budget: Budget, until: float
    ) -> tuple[Scan, ...]:
        """A scan for each page, in order, with text for as many as there is time for.

        `draw` is called on this thread alone.
        """
        ends_at = min(until, time.time() + budget.left)
        at_once = min(os.cpu_count() or 1, MAX_PAGES_AT_ONCE)
        running: deque[Future[Scan]] = deque()
        done: list[Scan] = []
        with ThreadPoolExecutor(at_once) as threads:
            for page in pages:
                if len(running) == at_once:
                    done.append(running.popleft().result())
                if time.time() >= ends_at or (done and not budget.allows()):
                    break
                running.append(threads.submit(self._scan, page, saved(draw(page), "PPM"), ends_at))
            done += (each.result() for each in running)
        return (*done, *map(Scan, pages[len(done) :]))

    def _scan(self, page: int, pixels: bytes, ends_at: float) -> Scan:
        try:
            words = self._words(pixels, ends_at)
            if len(words) >= _WORDS_WORTH_TURNING and _confidence(words) < LEGIBLE:
                # It may be upside down, which takes too long to find out for every page.
                with suppress(_Failed):
                    words = max(words, self._words(pixels, ends_at, "--psm", "1"), key=_confidence)
        except subprocess.TimeoutExpired:
            return Scan(page)
        except _Failed:
            return Scan(page, "", is_doubtful=True)
        return Scan(page, _text(words), is_doubtful=bool(words) and _confidence(words) < SURE)

    def _words(self, pixels: bytes, ends_at: float, *options: str) -> list[_Word]:
        arguments = ("-", "-", "-l", self.language_list, *options, "-c", "tessedit_create_tsv=1")
        table = _run(self.program, arguments, pixels, ends_at - time.time())
        rows = (line.split("\t") for line in table.splitlines()[1:])
        return [
            _Word((row[2], row[3]), row[4], float(row[10]), text)
            for row in rows
            if len(row) == 12 and (text := one_line(row[11]))
        ]


def installed(languages: Sequence[str]) -> Tesseract | None:
    """tesseract with these languages, or by default its own. `why_not` explains `None`."""
    program = shutil.which("tesseract")
    present = _languages_of(program) if program else []
    if not (program and present and set(languages) <= set(present)):
        return None
    commonest_first = dict.fromkeys([*(each for each in _COMMONEST if each in present), *present])
    return Tesseract(program, tuple(languages or list(commonest_first)[:MAX_DEFAULT_LANGUAGES]))


def why_not(languages: Sequence[str]) -> str:
    if not (program := shutil.which("tesseract")):
        return (
            "To read the words of scans and pictures, install tesseract: `apt install "
            "tesseract-ocr`, `brew install tesseract` or `winget install UB-Mannheim.TesseractOCR`."
        )
    present = _languages_of(program)
    missing = next((each for each in languages if each not in present), "eng")
    return (
        f"No words were recognised, since tesseract lacks the language {missing}. Install it, as "
        f"with `apt install tesseract-ocr-{missing.lower().replace('_', '-')}`, or change [read] "
        f"ocr_languages. It has: {', '.join(present) or 'none'}."
    )


def _languages_of(program: str) -> list[str]:
    try:
        names = _run(program, ["--list-langs"], b"", _LIST_SECONDS).splitlines()[1:]
    except (_Failed, subprocess.TimeoutExpired):
        return []
    return [name for name in names if name not in _NO_LANGUAGES]


def _run(program: str, arguments: Sequence[str], data: bytes, seconds: float) -> str:
    try:
        return subprocess.run(
            [program, *arguments],
            input=data,
            capture_output=True,
            check=True,
            timeout=seconds if seconds < float("inf") else None,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # Its threads mostly wait for each other.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.CalledProcessError) as error:
        raise _Failed from error


def _confidence(words: Sequence[_Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(letters, 1)


def _text(words: Sequence[_Word]) -> str:
    """Paragraphs of lines. Of a page that is mostly noise, only the legible lines are kept."""
    least = 0 if _confidence(words) >= SURE else LEGIBLE
    paragraphs = []
    for _, paragraph in groupby(words, key=lambda word: word.paragraph):
        lines = (list(line) for _, line in groupby(paragraph, key=lambda word: word.line))
        kept = (
            " ".join(word.text for word in line) for line in lines if _confidence(line) >= least
        )
        paragraphs.append(_BREAK_IN_WORD.sub("", _FALSE_SPACE.sub("", "\n".join(kept))))
    return "\n\n".join(filter(None, paragraphs))
