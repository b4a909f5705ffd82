"""Load labelled pages that are laid out as WCXB's, the Web Content eXtraction Benchmark."""

import gzip
import json
import re
import unicodedata
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import attrs

FOLDS = 5
CREDIT = (
    "Pages and labels: WCXB, by Murrough Foley (CC BY 4.0); magic-html's benchmark, by OpenDataLab "
    "(Apache-2.0); Fundus, by its contributors (MIT)."
)

# What countries put between a site's name and their own code, as in `co.uk`.
_SECOND_LEVELS = frozenset({
    "ac", "co", "com", "edu", "go", "gob", "gouv", "gov", "govt", "ne", "net", "or", "org",
})  # fmt: skip
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


@attrs.frozen
class Sample:
    name: str
    url: str | None
    kind: str
    writing: str | None  # The script or language. Only the multilingual set states it.
    html: str
    truth: str
    wanted: tuple[str, ...]  # Phrases that the content holds.
    unwanted: tuple[str, ...]  # Phrases from the clutter.

    @property
    def site(self) -> str:
        """The registered name, which all of a site's hosts and countries share."""
        labels = (urlsplit(self.url or "").hostname or self.name).split(".")
        has_second_level = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
        return labels[-3:][0] if has_second_level else labels[-2:][0]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS


def load(folder: str) -> list[Sample]:
    """The pages of a split: `ground-truth/N.json` beside `html/N.html` or `html/N.html.gz`."""
    paths = sorted(Path(folder, "ground-truth").glob("*.json"))
    if not paths:
        raise SystemExit(
            f"No ground-truth/*.json in {folder or '.'}. Set DATA to the dev folder of "
            "github.com/Murrough-Foley/web-content-extraction-benchmark."
        )
    return [_sample(path) for path in paths]


def _sample(path: Path) -> Sample:
    record = json.loads(path.read_text(encoding="utf-8"))
    page = path.parent.parent / "html" / f"{path.stem}.html"
    packed = page.with_suffix(".html.gz")
    data = page.read_bytes() if page.exists() else gzip.decompress(packed.read_bytes())
    labels = record["ground_truth"]
    return Sample(
        name=path.stem,
        url=record.get("url") or None,
        kind=record["_internal"]["page_type"]["primary"],
        writing=record["_internal"].get("writing"),
        html=data.decode("utf-8", "replace"),
        truth=labels["main_content"] or "",
        wanted=tuple(labels.get("with") or ()),
        unwanted=tuple(labels.get("without") or ()),
    )


def words(text: str) -> list[str]:
    """Runs of letters and digits. In a script without spaces, each character is a word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())
