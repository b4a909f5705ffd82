"""Bytes to text. A package that calls this depends on `webseam-text[decoding]`."""

import re

_JSON_WITHOUT_CHARSET = re.compile(r"(?!.*charset=)[^;,]*json\s*(;|$)", re.IGNORECASE)


def decode(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """`data` as a browser decodes it. `content_type` is the whole header.

    This can take a second for megabytes that name no encoding, so keep it off an event loop.
    """
    from w3lib.encoding import html_to_unicode  # Here, so that no search pays for the import.

    if _JSON_WITHOUT_CHARSET.match(content_type or ""):
        content_type = "application/json; charset=utf-8"  # As RFC 8259 defines the type.
    return html_to_unicode(content_type, data, url=url)[1]
