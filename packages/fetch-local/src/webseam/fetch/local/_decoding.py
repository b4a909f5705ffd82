"""A download as the result of a fetch: HTML or text in characters, or a PDF."""

from webseam.web import Download, HtmlBody, PdfBody, TextBody, WebFetchBody, WebFetchResult

from ._media import HTML, PDF, SNIFF_BYTES, declared_type, media_type


def decoded(download: Download) -> WebFetchResult:
    content, is_cut = download.content, False
    head = content[:SNIFF_BYTES]
    if isinstance(head, str):
        head = head.encode(errors="replace")
    declared = declared_type(download.content_type, documents=False)
    kind = media_type(declared, head, documents=False)

    body: WebFetchBody
    if kind == PDF and isinstance(content, bytes):
        body = PdfBody(content)
    else:
        whole = content if isinstance(content, str) else as_text(content, kind, download)
        text = whole[: download.max_chars]
        is_cut = len(text) < len(whole)
        body = HtmlBody(text) if kind == HTML else TextBody(text, kind)
    return WebFetchResult(
        url=download.url,
        status_code=download.status_code,
        body=body,
        truncated=download.truncated or is_cut,
        retry_after=download.retry_after,
    )


def as_text(data: bytes, kind: str, download: Download) -> str:
    from w3lib.encoding import html_encoding, to_unicode  # Here, so that no search pays for it.

    content_type = download.content_type or ""
    if kind.endswith(("json", "markdown")) and "charset" not in content_type.lower():
        content_type = f"{kind}; charset=utf-8"
    encoding = html_encoding(content_type, _without_quoted_tags(data, kind), url=download.url)
    return to_unicode(data, encoding).removeprefix("\ufeff")


def _without_quoted_tags(data: bytes, kind: str) -> bytes:
    """Only HTML names its encoding in a `<meta>`, and only XML in the tag that opens it."""
    if kind == HTML:
        return data
    own_tag = len(b"<?") if kind.endswith("xml") else 0
    return data[:own_tag] + data[own_tag:].replace(b"<", b" ")
