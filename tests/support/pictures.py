"""Pictures and scans with known words in them."""

import base64
import io
import re
import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont

needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract"), reason="tesseract is not on the PATH."
)


def sign(text="", size=(480, 90), mode="RGB", ground="white", ink="black"):
    image = Image.new(mode, size, ground)
    ImageDraw.Draw(image).text((20, 20), text, ink, ImageFont.load_default(28), spacing=12)
    return image


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def scan(*texts):
    """A PDF that has a picture of each text for a page."""
    first, *others = (sign(text, mode="L") for text in texts)
    return saved(first, "PDF", save_all=True, append_images=others, resolution=200)


def opened(data):
    return Image.open(io.BytesIO(data))


def sizes_in(request):
    """The size of each picture in a request to an upstream, which is given as JSON text."""
    written = re.findall(r'(?:"url": "data:image/\w+;base64,|"data": ")([\w+/=]{50,})"', request)
    return [opened(base64.b64decode(each)).size for each in written]
