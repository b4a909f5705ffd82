"""Which texts are URLs of the web, and which two of them are of one site."""

from ada_url import URL


def web_url(written: str, base: str | None = None) -> URL | None:
    """The URL as a browser reads it, or `None` unless it is a valid HTTP(S) one."""
    try:
        url = URL(written, base)
    except ValueError:
        return None
    return url if url.protocol in ("http:", "https:") else None


def is_same_site(asked: str, reached: str) -> bool:
    """Tell whether a redirect did no more than move to https, or add or drop `www.`."""
    start, end = URL(asked), URL(reached)
    is_same_host = start.hostname.removeprefix("www.") == end.hostname.removeprefix("www.")
    is_upgraded = (start.protocol, end.protocol) == ("http:", "https:")
    is_same_service = (start.protocol, start.port) == (end.protocol, end.port)
    return is_same_host and (is_upgraded or is_same_service)
