"""From a picture file to a document, which has the picture and the words in it."""

import io
import math
import warnings
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageStat

from webseam.extract._document import Document, ExtractError, Scan
from webseam.extract._formats.limits import Budget
from webseam.extract._formats.pictures import tesseract
from webseam.extract._formats.pictures.encoding import encoded, scaled
from webseam.extract._formats.source import Source
from webseam.text.escaping import escape, escape_start

MAX_PIXELS = 64_000_000  # A phone's camera has up to 50 million.

# Pillow knows many more, and starts other programs for some.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")
_MARK = "(Words in the picture, recognised by OCR)"
_TOO_LARGE = f"This picture has over {MAX_PIXELS:,} pixels. Look for a smaller copy."
_NEARLY_WHITE = 230


def convert_picture(source: Source) -> Document:
    budget = Budget(source.seconds)
    file = _opened(source.data)
    try:
        has_more_frames = file.format != "MPO" and getattr(file, "is_animated", False)
        ImageOps.exif_transpose(file, in_place=True)
        image = _opaque(file)
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise _damaged() from error
    shown = scaled(image)
    scans: tuple[Scan, ...] = ()
    if engine := tesseract.installed(source.ocr.languages):
        scans = engine.read([1], lambda _: _for_reading(image), budget, source.ocr.until)
    text = "".join(scan.text or "" for scan in scans)
    lines = (escape_start(escape(line)) for line in text.splitlines())
    notices = [
        *_description(image, shown, has_more_frames),
        _about_words(scans[0], engine) if engine else tesseract.why_not(source.ocr.languages),
    ]
    return Document(
        title=None,
        markdown="\n".join([_MARK, "", *lines]) if text else "",
        text=text,
        images=(encoded(shown, is_photograph=file.format in ("JPEG", "MPO")),),
        scans=scans,
        notice=" ".join(notices),
    )


def _opened(data: bytes) -> Image.Image:
    """Read the header alone, and refuse what would take too much memory to decode."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that we refuse.
            file = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise ExtractError(_TOO_LARGE) from error
    except (OSError, ValueError) as error:
        raise _damaged() from error
    if file.width * file.height > MAX_PIXELS:
        raise ExtractError(_TOO_LARGE)
    return file


def _damaged() -> ExtractError:
    return ExtractError("This picture is damaged or incomplete. Look for another copy.")


def _opaque(image: Image.Image) -> Image.Image:
    """The picture in 8-bit colour, on a ground against which its drawing shows."""
    if image.mode.startswith("I"):  # Converting would clip 16 bits of grey, not scale them.
        image = image.convert("I").point(lambda value: value / 257)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    drawing = image if image.mode == "RGBA" else image.convert("RGBA")
    alpha = drawing.getchannel("A")
    darkest, _ = ImageStat.Stat(drawing.convert("L"), alpha).extrema[0]
    ground = Image.new("RGB", image.size, "black" if darkest > _NEARLY_WHITE else "white")
    ground.paste(drawing, mask=alpha)
    return ground


def _for_reading(image: Image.Image) -> Image.Image:
    """The picture in grey. A screen's letters are too small for tesseract, so it is enlarged."""
    pixels = image.width * image.height
    scale = max(1, min(2, math.sqrt(tesseract.USUAL_PIXELS / pixels)))
    scale = min(
        scale, math.sqrt(tesseract.MAX_PIXELS / pixels), tesseract.MAX_SIDE / max(image.size)
    )
    return ImageOps.scale(image.convert("L"), max(scale, 1 / min(image.size)))


def _description(image: Image.Image, shown: Image.Image, has_more_frames: bool) -> Iterator[str]:
    scale = f", scaled to {shown.width} by {shown.height}" if shown.size != image.size else ""
    yield f"This is a picture of {image.width} by {image.height} pixels{scale}."
    if has_more_frames:
        yield "It has several frames or pages, and only the first was read."


def _about_words(scan: Scan, engine: tesseract.Tesseract) -> str:
    if scan.text is None:
        return tesseract.NO_TIME
    if scan.is_doubtful:
        return f"OCR could not make out all that may be words in it. {engine.advice}"
    if not scan.text:
        return "OCR found no words in it."
    return "Its words were recognised by OCR, and may have mistakes."
