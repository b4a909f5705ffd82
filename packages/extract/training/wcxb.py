"""Load WCXB, the Web Content eXtraction Benchmark (Murrough Foley, CC BY 4.0)."""

import gzip
import json
import re
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import attrs

FOLDS = 5


@attrs.frozen
class Sample:
    name: str
    url: str | None
    kind: str
    html: str
    truth: str
    wanted: tuple[str, ...]  # Phrases that the content holds.
    unwanted: tuple[str, ...]  # Phrases from the clutter.

    @property
    def site(self) -> str:
        """The registered name, which all of a site's hosts and countries share."""
        labels = (urlsplit(self.url or "").hostname or self.name).split(".")
        has_second_level = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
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
        html=data.decode("utf-8", "replace"),
        truth=labels["main_content"] or "",
        wanted=tuple(labels.get("with") or ()),
        unwanted=tuple(labels.get("without") or ()),
    )


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
