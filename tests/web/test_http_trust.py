"""Which authorities are trusted, on every Python."""

import shutil
import ssl
import subprocess
import sys

import certifi
import pytest
import trustme

from tests.support.servers import reply
from webseam.web.http import HttpCall, HttpClient
from webseam.web.http._transport import tls

reads_files = pytest.mark.skipif(sys.platform in ("darwin", "win32"), reason="The system checks.")


async def get(url):
    async with HttpClient() as client, client.open(HttpCall("GET", url)) as response:
        return (await response.read(9))[0]


@pytest.fixture(autouse=True)
def _fresh_contexts(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    tls._context.cache_clear()
    yield
    tls._context.cache_clear()


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on the PATH.")
async def test_an_authority_without_key_usage_is_accepted(sites, tmp_path, monkeypatch):
    key, root = tmp_path / "key.pem", tmp_path / "root.pem"
    command = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=Company -keyout {key} -out {root}"
    subprocess.run(["openssl", *command.split()], check=True, capture_output=True)
    company = trustme.CA.from_pem(root.read_bytes(), key.read_bytes())
    monkeypatch.setenv("SSL_CERT_FILE", str(root))
    assert await get(sites(company.issue_cert("127.0.0.1")).add("/", reply("hi"))) == b"hi"


@reads_files
async def test_the_public_authorities_the_systems_and_the_named_one_all_count(
    sites, tmp_path, monkeypatch
):
    authorities = {name: trustme.CA() for name in ("public", "system", "named")}
    for name, authority in authorities.items():
        authority.cert_pem.write_to_path(tmp_path / name)
    monkeypatch.setattr(certifi, "where", lambda: tmp_path / "public")
    monkeypatch.setattr(tls, "_SYSTEM_BUNDLES", [tmp_path / "absent", tmp_path / "system"])
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "named"))
    for authority in authorities.values():
        assert await get(sites(authority.issue_cert("127.0.0.1")).add("/", reply("hi"))) == b"hi"


async def test_the_advice_on_an_unknown_authority_drops_no_other(sites, authority, fails):
    with fails("WEB_PROVIDER_ERROR", "trust store", "SSL_CERT_FILE", "stay trusted"):
        await get(sites(authority.issue_cert("127.0.0.1")).url)


async def test_plain_http_loads_no_authority(site, monkeypatch):
    monkeypatch.delattr(ssl, "SSLContext")
    assert await get(site.add("/", reply("hi"))) == b"hi"
