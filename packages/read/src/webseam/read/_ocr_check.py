"""Proving that scans can be read, for `webseam providers --check`."""

from PIL import Image, ImageDraw, ImageFont

from webseam.extract._formats.pictures import encoding, tesseract
from webseam.web import Settings, WebError, WebService

from ._reader import WebReader
from ._settings import ReadSettings

_DIGITS = "2468 1357"  # Every language has them.


async def read_own_picture(settings: Settings) -> str:
    """Have a worker recognise a picture, and say so. Raises `WebError`."""
    languages = settings.table("read", ReadSettings).ocr_languages
    if not (engine := tesseract.installed(languages)):
        raise WebError(tesseract.why_not(languages), "WEB_UNREADABLE")
    image = Image.new("L", (300, 80), "white")
    ImageDraw.Draw(image).text((20, 20), _DIGITS, "black", ImageFont.load_default(32))
    async with WebReader(WebService(), settings) as reader:
        document = await reader.convert(encoding.saved(image, "PNG"))
    if _DIGITS[:4] not in document.text:
        message = f"{engine.program} could not read a test picture. Install it again."
        raise WebError(message, "WEB_UNREADABLE")
    return f"Read a test picture with {engine.language_list}"
