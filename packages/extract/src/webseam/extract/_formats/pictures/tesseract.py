"""Recognise words with the program tesseract, if it is on the PATH.

It is only ever given pixels that we have decoded.
"""

import os
import shutil
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import attrs
from PIL import Image, ImageOps

from webseam.extract._document import Scan
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.pictures.encoding import saved
from webseam.extract._formats.pictures.rules import in_rows, without_rules
from webseam.extract._formats.pictures.tilt import straightened
from webseam.extract._formats.pictures.words import (
    LEGIBLE,
    SURE,
    Word,
    confidence,
    has_unspaced,
    parse,
    runs_by_doubt,
    text_of,
)

USUAL_PIXELS = 4_000_000  # A sheet of A4 at 200 dots an inch.
MAX_PIXELS = 16_000_000
MAX_SIDE = 32_000
MAX_PAGES_AT_ONCE = 4
# Each language takes time and memory, and some packages install over a hundred.
MAX_DEFAULT_LANGUAGES = 6
NO_TIME = "Time ran out before any words were recognised ([tools] convert_timeout)."

_COMMONEST = ("eng", "chi_sim", "spa", "deu", "jpn", "fra", "rus", "por")
_NO_LANGUAGES = ("osd", "equ", "snum")
_LIST_SECONDS = 10
_WORDS_WORTH_TURNING = 5
_UNSPACED_LANGUAGES = ("chi", "jpn")
_MARGIN = 6  # Pixels around words that are read again.


class _Failed(Exception):
    """tesseract could not be started, or ended with an error."""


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

        The first is read alone, since a container may have far fewer cores than it sees, and then
        none of several would end in time. `draw` is called on this thread alone.
        """
        ends_at = min(until, time.time() + budget.left)
        at_once = min(os.cpu_count() or 1, MAX_PAGES_AT_ONCE)
        running: deque[Future[Scan]] = deque()
        done: list[Scan] = []
        with ThreadPoolExecutor(at_once) as threads:
            for page in pages:
                if len(running) == (at_once if done else 1):
                    done.append(running.popleft().result())
                if time.time() >= ends_at or (done and not budget.allows()):
                    break
                running.append(threads.submit(self._scan, page, draw(page), ends_at))
            done += (each.result() for each in running)
        return (*done, *map(Scan, pages[len(done) :]))

    def _scan(self, page: int, image: Image.Image, ends_at: float) -> Scan:
        image, rows = without_rules(straightened(image))
        try:
            words = self._words([image], ends_at)
        except subprocess.TimeoutExpired:
            return Scan(page)
        except _Failed:
            return Scan(page, "", is_doubtful=True)
        with suppress(_Failed, subprocess.TimeoutExpired):
            if len(words) >= _WORDS_WORTH_TURNING and confidence(words) < LEGIBLE:
                # It may be upside down, which takes too long to find out for every page.
                words = max(words, self._words([image], ends_at, "--psm", "1"), key=confidence)
                rows = []
            else:
                words = list(self._with_second_look(words, image, ends_at))
        is_doubtful = bool(words) and confidence(words) < SURE
        return Scan(page, text_of(in_rows(words, rows)), is_doubtful)

    def _with_second_look(
        self, words: Sequence[Word], image: Image.Image, ends_at: float
    ) -> Iterator[Word]:
        """Read again, with no Latin language, the Chinese or Japanese that passed for Latin."""
        runs = list(runs_by_doubt(words))
        cuttings = [_cut_out(image, run) for in_doubt, run in runs if in_doubt]
        languages = tuple(each for each in self.languages if each.startswith(_UNSPACED_LANGUAGES))
        again: list[Word] = []
        if cuttings and languages:
            again = Tesseract(self.program, languages)._words(cuttings, ends_at, "--psm", "7")
        numbers = count()
        for in_doubt, run in runs:
            number = next(numbers) if in_doubt else None
            second = [word for word in again if word.picture == number]
            if has_unspaced(second) and confidence(second) > confidence(run):
                yield from (run[0]._replace(text=w.text, confidence=w.confidence) for w in second)
            else:
                yield from run

    def _words(self, images: Sequence[Image.Image], ends_at: float, *options: str) -> list[Word]:
        pixels = saved(images[0], "TIFF", save_all=True, append_images=images[1:])
        arguments = ("-", "-", "-l", self.language_list, *options, "-c", "tessedit_create_tsv=1")
        return list(parse(_run(self.program, arguments, pixels, ends_at - time.time())))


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


def _cut_out(image: Image.Image, words: Sequence[Word]) -> Image.Image:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    cutting = image.crop((min(lefts), min(tops), max(rights), max(bottoms)))
    return ImageOps.expand(cutting, _MARGIN, "white")
