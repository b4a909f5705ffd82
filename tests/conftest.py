"""Keep every test away from the user's settings and keys, and on loopback."""

import functools
import gc
import ipaddress
import os
import socket
import sys
from importlib.metadata import entry_points

import pytest
from hypothesis import HealthCheck, settings

from webseam.web._providers import plugins

pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.postgres",
    "tests.support.tools",
    "tests.support.valkey",
]

_PATIENT = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=100, derandomize=True, **_PATIENT)
settings.register_profile("fuzz", max_examples=20_000, derandomize=False, **_PATIENT)
settings.load_profile("quick")


def _refuse_outside(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        inside = ipaddress.ip_address(host).is_loopback
    except ValueError:
        inside = host in ("localhost", None)
    if not inside:
        pytest.fail(f"A test tried to reach {host}, which is not on loopback.")


@pytest.fixture(autouse=True)
def _isolated(request, monkeypatch, tmp_path_factory):
    if request.node.get_closest_marker("live"):
        return
    keep_proxies = request.node.get_closest_marker("dist")  # Installers may need them.
    for name in list(os.environ):
        is_proxy = name.upper().endswith("_PROXY") and not keep_proxies
        if is_proxy or name.startswith("WEBSEAM_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    empty = tmp_path_factory.getbasetemp() / "empty.toml"
    empty.touch()
    monkeypatch.setenv("WEBSEAM_CONFIG", str(empty))
    if not request.node.get_closest_marker("dist"):  # Installers keep their downloads there.
        monkeypatch.setenv("WEBSEAM_SEMANTIC_ENABLED", "false")
        monkeypatch.setenv("XDG_CACHE_HOME", str(empty.with_name(f"cache-{id(request.node)}")))

    connect, getaddrinfo = socket.socket.connect, socket.getaddrinfo

    def guarded_connect(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            _refuse_outside(address[0])
        return connect(self, address)

    def guarded_getaddrinfo(host, *args, **kwargs):
        _refuse_outside(host)
        return getaddrinfo(host, *args, **kwargs)

    monkeypatch.setattr(socket.socket, "connect", guarded_connect)
    monkeypatch.setattr(socket, "getaddrinfo", guarded_getaddrinfo)


@functools.cache
def _installed(group, path):
    return entry_points(group=group)


@pytest.fixture(autouse=True, scope="session")
def _plugins_found_once():
    """Spare every `load` a search through all that is installed. `install` changes the path."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plugins, "entry_points", lambda group: _installed(group, tuple(sys.path)))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep Python's collector off the SDKs' many classes, which live until the run ends."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
