"""A page that `providers --check` serves to itself, to prove reading without asking any site."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from webseam.read import WebReader
from webseam.web import WebError

_PAGE = b"<p id=p>Sent by the server.<script>p.innerText = 'Drawn by ' + 'a script.'</script>"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(_PAGE)

    def log_message(self, *_: object, **__: object) -> None:
        pass


async def read_own_page(config: str | None, provider: str) -> str:
    """Read the page through `local` or `browser`, and say so. Raises `WebError`."""
    reader = WebReader.load(
        config,
        allowed_domains=[],
        blocked_domains=[],
        store_url="",
        local={"allow_private": True},
        browser={"allow_private": True},
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            async with reader:
                url = f"http://127.0.0.1:{server.server_port}/"
                page = await reader.read(url, provider=provider)
        finally:
            server.shutdown()
    is_rendered = provider == "browser"
    if ("Drawn by a script" if is_rendered else "Sent by the server") not in page.markdown:
        message = f"A test page came back without its text. Check [{provider}], and any proxy."
        raise WebError(message, "WEB_UNREADABLE")
    return "Rendered a test page" if is_rendered else "Fetched and converted a test page"
