"""A loopback server that plays a vendor, on threads, so that even a blocking provider gets on."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import attrs


@attrs.frozen
class Answer:
    """A vendor's reply. A string goes as HTML and any other body as JSON. Status 0 hangs up."""

    status: int = 200
    body: object = ""
    headers: Mapping[str, str] = attrs.Factory(dict)
    stall: float = 0
    at_path: Mapping[str, "Answer"] = attrs.Factory(dict)
    """What to answer at these paths instead."""


class Vendor(ThreadingHTTPServer):
    def __init__(self, answer: Answer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.heard: list[str] = []
        self.closing = threading.Event()


@contextmanager
def vendor(answer: Answer) -> Iterator[Vendor]:
    with Vendor(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Vendor

    def do_GET(self) -> None:
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.heard.append(f"{self.path}\n{self.headers}\n{sent!r}")
        answer = self.server.answer.at_path.get(self.path, self.server.answer)
        if self.server.closing.wait(answer.stall) or not answer.status:
            return
        is_html = isinstance(answer.body, str)
        data = (str(answer.body) if is_html else json.dumps(answer.body)).encode()
        with suppress(OSError):
            self.send_response(answer.status)
            self.send_header("content-type", "text/html" if is_html else "application/json")
            self.send_header("content-length", str(len(data)))
            for name, value in answer.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_PUT = do_GET

    def log_message(self, *_: object) -> None:
        pass
