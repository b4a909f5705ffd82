"""Fixtures for every package's tests."""

import contextlib
import socket
import sys
from types import SimpleNamespace

import pytest
import trustme

from tests.support.command import write_plugin
from tests.support.servers import Site
from webseam.web import WebError
from webseam.web.http._transport import network as _network


@pytest.fixture
def sites():
    with contextlib.ExitStack() as stack:
        yield lambda certificate=None: stack.enter_context(Site(certificate))


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    ca = trustme.CA()
    ca.file = str(tmp_path_factory.mktemp("tls") / "ca.pem")
    ca.cert_pem.write_to_path(ca.file)
    return ca


@pytest.fixture
def tls_site(sites, authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    return sites(authority.issue_cert("127.0.0.1", "site.test", "www.site.test"))


@pytest.fixture
def network(monkeypatch):
    """A fake resolver and a recording backend, so that even a broken guard reaches nothing.

    `names` maps a host to its addresses, or to a function that gives them. A connection to any
    address is recorded, and then led to the loopback site that `ports` has for its port.
    """
    fake = SimpleNamespace(names={}, ports={}, lookups=[], connections=[], down=set())
    open_socket = _network.open_socket

    def getaddrinfo(host, *_):
        fake.lookups.append(host)
        if host not in fake.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        found = fake.names[host]() if callable(fake.names[host]) else fake.names[host]
        return [(socket.AF_INET6 if ":" in a else socket.AF_INET, 1, 6, "", (a, 0)) for a in found]

    async def record(address, port):
        fake.connections.append(address)
        if port not in fake.ports or address in fake.down:
            raise ConnectionRefusedError(111, "Connection refused")
        return await open_socket("127.0.0.1", fake.ports[port].port)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(_network, "open_socket", record)
    return fake


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a plugin from source, for this process and for commands that it runs."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def add(name, source):
        write_plugin(tmp_path, name, source)
        sys.modules.pop(name, None)
        monkeypatch.syspath_prepend(tmp_path)

    return add


@pytest.fixture
def fails():
    """`with fails(code, *phrases)` expects a `WebError` with that code and those words."""

    @contextlib.contextmanager
    def expect(code, *phrases):
        with pytest.raises(WebError) as caught:
            yield caught
        assert caught.value.code == code, caught.value.message
        for phrase in phrases:
            assert phrase in caught.value.message

    return expect
