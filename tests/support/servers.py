"""Real servers on loopback: a scriptable site, with or without TLS, and a proxy."""

import atexit
import contextlib
import http.server
import json
import select
import socket
import ssl
import threading
import time
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Heard:
    method: str
    target: str
    headers: dict
    body: bytes
    port: int

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.target).query))


def reply(body=b"", status=200, type="text/html; charset=utf-8", **headers):
    """A route that answers at once. A dict or list goes as JSON; `None` omits a header."""
    if isinstance(body, dict | list):
        body, type = json.dumps(body), "application/json"
    data = body.encode() if isinstance(body, str) else body
    headers = {"content_type": type, "content_length": len(data), **headers}
    lines = [f"HTTP/1.1 {status} Status"]
    lines += [f"{k.replace('_', '-')}: {v}" for k, v in headers.items() if v is not None]

    def route(handler):
        handler.wfile.write("\r\n".join([*lines, "", ""]).encode() + data)
        handler.close_connection = headers["content_length"] != len(data)

    return route


def redirect(location, status=302, **headers):
    return reply(status=status, location=location, **headers)


def raw(data):
    """A route that sends these bytes and hangs up."""

    def route(handler):
        handler.wfile.write(data)
        handler.close_connection = True

    return route


def drip(start=b"HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\n\r\n"):
    """A route that sends a byte now and then until the client leaves, and then sets `left`."""

    def route(handler):
        handler.close_connection = True
        handler.wfile.write(start)
        route.started.set()
        with contextlib.suppress(OSError):
            while not handler.server.closing.wait(0.02):
                handler.wfile.write(b"x")
        route.left.set()

    route.started, route.left = threading.Event(), threading.Event()
    return route


def after(seconds, then):
    def route(handler):
        handler.server.closing.wait(seconds)
        then(handler)

    return route


def in_turn(*routes):
    """Each request gets the next route, and the last one repeats."""
    waiting = list(routes)
    return lambda handler: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(handler)


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.heard = Heard(self.command, self.path, headers, body, self.client_address[1])
        self.server.heard.append(self.heard)
        routes = self.server.routes
        routes.get(self.heard.path, routes.get("*", reply("Not found", 404)))(self)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass


class Site(http.server.ThreadingHTTPServer):
    """`routes` maps a path, or "*", to a function of the request handler."""

    request_queue_size = 512

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_port
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        self.routes, self.heard, self.closing = {}, [], threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def add(self, path, route):
        self.routes[path] = route
        return self.url + path

    def handle_error(self, *_):
        pass  # Clients leave on purpose.

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def proxy_to(site):
    """A proxy's route. Whatever is asked for, it connects to `site` and nowhere else."""

    def route(handler):
        handler.close_connection = True
        with _connected_to(site) as far:
            if handler.command == "CONNECT":
                handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                head = f"{handler.requestline}\n{handler.headers}".replace("\n", "\r\n")
                far.sendall(head.encode() + handler.heard.body)
            _relay(handler, far)

    return route


def _connected_to(site):
    far = socket.socket()
    far.connect(("127.0.0.1", site.port))  # With no lookup, since the resolver may be a fake.
    return far


def _relay(handler, far):
    ends = {far: handler.connection, handler.connection: far}
    while not handler.server.closing.is_set():
        for source in select.select(list(ends), [], [], 0.05)[0]:
            if not (data := source.recv(65536)):
                return
            ends[source].sendall(data)


SOCKS_GRANTED = b"\5\0\0\1" + bytes(6)


def serve_socks(proxy, site, login=None, answer=SOCKS_GRANTED):
    """Turn `proxy` into a SOCKS5 proxy that leads only to `site`. It hears hosts and ports."""

    def handle(handler):
        read = handler.rfile.read

        def counted():
            return read(read(1)[0])

        def send(data):
            for byte in data:  # A client must not count on a reply coming in one piece.
                handler.wfile.write(bytes([byte]))
                time.sleep(0.001)

        method = 2 if login else 0
        if read(1) != b"\5" or method not in counted():
            send(b"\5\xff")
            return
        send(bytes([5, method]))
        if login:
            if (read(1), counted(), counted())[1:] != login:
                send(b"\1\1")
                return
            send(b"\1\0")
        kind = read(4)[3]
        host = counted().decode() if kind == 3 else str(ip_address(read(4 if kind == 1 else 16)))
        proxy.heard.append((host, int.from_bytes(read(2))))
        send(answer)
        with _connected_to(site) as far:
            _relay(handler, far)

    proxy.RequestHandlerClass = type("Socks", (_Handler,), {"handle": handle})
    return f"127.0.0.1:{proxy.port}"


_held = socket.socket()
_held.bind(("127.0.0.1", 0))
atexit.register(_held.close)
NOWHERE = f"127.0.0.1:{_held.getsockname()[1]}"
"""An address that refuses connections. The tests hold its port, so nothing else can be there."""


def eventually(condition, seconds=10):
    gives_up = time.monotonic() + seconds
    while not condition() and time.monotonic() < gives_up:
        time.sleep(0.02)
    return condition()
