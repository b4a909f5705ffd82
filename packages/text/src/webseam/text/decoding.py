"""Bytes to text. A package that calls this depends on `webseam-text[decoding]`."""

import re

_JSON_WITHOUT_CHARSET = re.compile(r"(?!.*charset=)[^;,]*json\s*(;|$)", re.IGNORECASE)


def decode(
    data: bytes, content_type: str | None = None, url: str | None = None, kind: str = "text/html"
) -> str:
    """`data` as a browser decodes a body of the media type `kind`, sent with this whole header.

    This can take a second for megabytes that name no encoding, so keep it off an event loop.
    """
    from w3lib.encoding import html_encoding, to_unicode  # Here, so that no search pays for it.

    if _JSON_WITHOUT_CHARSET.match(content_type or ""):
        content_type = "application/json; charset=utf-8"  # As RFC 8259 defines the type.
    # w3lib takes every body for HTML, so it is not shown the tags that other text only quotes.
    own = len(data) if kind == "text/html" else len("<?") if kind.endswith("xml") else 0
    shown = data[:own] + data[own:].replace(b"<", b" ")
    return to_unicode(data, html_encoding(content_type, shown, url=url)).removeprefix("\ufeff")
