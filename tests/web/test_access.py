"""The rules of access that the gateway and the MCP server share."""

import pytest

from webseam.web import SettingsError
from webseam.web._policy.access import Access, bearer_key


def access(host="127.0.0.1", keys=("sesame",), hosts=(), origins=()):
    return Access(
        host, keys=keys, allowed_hosts=hosts, allowed_origins=origins, how_to_set_a_key="Set KEY"
    )


HOSTS = {
    "loopback":             ("127.0.0.1", (),              "LOCALHOST:1",         True),
    "IPv6":                 ("127.0.0.1", (),              "[::1]:1",             True),
    "rebound name":         ("127.0.0.1", (),              "localhost.evil.test", False),
    "none":                 ("127.0.0.1", ("",),           "",                    False),
    "listed":               ("127.0.0.1", ("a.test:*",),   "A.test:443",          True),
    "its own address":      ("192.0.2.1", (),              "192.0.2.1:80",        True),
    "another name":         ("192.0.2.1", (),              "a.test",              False),
    "every address":        ("0.0.0.0",   (),              "a.test",              True),
    "every address, lists": ("::",        ("a.test",),     "b.test",              False),
}  # fmt: skip


@pytest.mark.parametrize(("host", "listed", "sent", "allowed"), HOSTS.values(), ids=list(HOSTS))
def test_a_host_must_be_the_servers(host, listed, sent, allowed):
    assert access(host, hosts=listed).allows_host(sent) == allowed


ORIGINS = {
    None:                         True,
    "http://localhost:6274":      True,
    "http://localhost.evil.test": False,
    "https://a.test":             True,
    "https://a.test:1":           False,
    "https://b.test:1":           True,
    "moz-extension://abc":        True,
    "https://evil.test":          False,
    "null":                       False,
    "":                           False,
}  # fmt: skip


@pytest.mark.parametrize(("sent", "allowed"), ORIGINS.items())
def test_an_origin_must_be_local_or_listed(sent, allowed):
    listed = ("https://A.test/", "https://b.test:*", "moz-extension://*", "https://*")
    assert access(origins=listed).allows_origin(sent) == allowed


def test_only_a_whole_key_matches():
    sent = ("bearer  sesame ", "Bearer sesam", "Bearer sésame", "Basic sesame", "")
    matches = [access(keys=("", "sesame")).matching_key(bearer_key(header)) for header in sent]
    assert matches == ["sesame", None, None, None, None]


def test_off_loopback_a_key_is_needed():
    with pytest.raises(SettingsError, match="Set KEY, or use 127"):
        access("0.0.0.0", keys=("",))
