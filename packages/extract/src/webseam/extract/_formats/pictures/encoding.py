"""Write a picture in a size and format that every model takes."""

import io

from PIL import Image

from webseam.extract._document import Picture

# Anthropic refuses a longer side once a conversation has over 20 pictures.
MAX_SIDE = 2_000
# Every later request of a conversation sends the picture again.
MAX_BYTES = 1_000_000


def scaled(image: Image.Image) -> Image.Image:
    if (scale := MAX_SIDE / max(image.size)) >= 1:
        return image
    width, height = (max(round(side * scale), 1) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)


def encoded(image: Image.Image, *, is_photograph: bool = False) -> Picture:
    """A PNG, which keeps small print sharp, or else the best JPEG that is small enough."""
    if not is_photograph and len(data := saved(image, "PNG")) <= MAX_BYTES:
        return Picture("image/png", data)
    for quality in (90, 75, 50, 20):
        if len(data := saved(image, "JPEG", quality=quality)) <= MAX_BYTES:
            break
    return Picture("image/jpeg", data)


def saved(image: Image.Image, format: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()
