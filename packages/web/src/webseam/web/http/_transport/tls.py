"""TLS contexts, and advice that fits each way in which a handshake fails."""

import functools
import os
import re
import ssl
import sys
from contextlib import suppress
from pathlib import Path

from ..._errors import SettingsError

# Where Debian, Fedora and SUSE keep their authorities. Python's own OpenSSL may look elsewhere.
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
)
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
# Python's own choice first, then the older suites that browsers still offer.
_BROWSER_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:kRSA+AESGCM:kRSA+AES"
    ":!aNULL:!eNULL:!aDSS:!PSK:!AESCCM"
)
_LEGACY_SERVER_CONNECT = 0x4  # ssl.OP_LEGACY_SERVER_CONNECT, which Python 3.11 does not name.

# By OpenSSL's X509_V_ERR numbers, and last by the status that macOS gives.
_CERTIFICATE_ADVICE = {
    (2, 18, 19, 20, 21, -67843): (
        "If a private authority signed it, add that authority to the system's trust store, or name "
        "its certificate in SSL_CERT_FILE. The public authorities stay trusted either way."
    ),
    (9, 10, -67818): (
        "Check this machine's clock. If that is right, only the site's owner can mend it."
    ),
    (62, 64, -67602): (
        "It belongs to another name, so check the host in the URL, with and without www."
    ),
}
_BEYOND_US = "Only the site's owner can mend that, so use another source."
_NOTHING_IN_COMMON = ("HANDSHAKE_FAILURE", "CIPHER", "PROTOCOL", "SECURITY", "TOO_SMALL", "LEGACY")


def tls_context(*, lenient: bool = False) -> ssl.SSLContext:
    """The context for HTTPS, built at the first handshake only, as loading authorities is slow."""
    return _context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), lenient)


@functools.cache
def _context(_file: str | None, _folder: str | None, lenient: bool) -> ssl.SSLContext:
    context = new_tls_context()
    context.set_alpn_protocols(["http/1.1"])
    if lenient:
        context.set_ciphers(_BROWSER_CIPHERS)
        context.options |= _LEGACY_SERVER_CONNECT
    return context


def new_tls_context() -> ssl.SSLContext:
    """A context that trusts the public authorities, the system's, and those the variables name."""
    import certifi

    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    context = _trusting_the_system(besides=certifi.where())
    context.load_verify_locations(certifi.where())
    try:
        if file:
            context.load_verify_locations(file)
        if folder:
            _trust_folder(context, folder)
    except OSError:
        raise SettingsError(
            f"No certificates could be read from {file or folder}. Point SSL_CERT_FILE at a PEM "
            "file, or unset it."
        ) from None
    # The flags are our own, because Python's change: from 3.13 they refuse many companies' roots.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _trusting_the_system(besides: str) -> ssl.SSLContext:
    """A context with the system's authorities. Only macOS hides them from `ssl`."""
    if sys.platform == "darwin":
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if sys.platform == "win32":
        context.load_default_certs()
        return context
    # `load_default_certs` would take SSL_CERT_FILE in place of these.
    built_in = ssl.get_default_verify_paths()
    bundle = next(filter(os.path.isfile, _SYSTEM_BUNDLES), built_in.openssl_cafile)
    context.load_verify_locations(capath=built_in.openssl_capath)
    # Nearly all are public ones, and loading those twice would slow each command's start.
    if others := _certificates_in(bundle) - _certificates_in(besides):
        with suppress(ssl.SSLError):
            context.load_verify_locations(cadata="\n".join(sorted(others)))
    return context


def _certificates_in(file: str) -> set[str]:
    try:
        return set(_PEM.findall(Path(file).read_text("ascii", "ignore")))
    except OSError:  # A bare container has no bundle.
        return set()


def _trust_folder(context: ssl.SSLContext, folder: str) -> None:
    context.load_verify_locations(capath=folder)
    if sys.platform == "darwin":  # It checks the chain itself, with what is already loaded.
        for file in Path(folder).glob("*.[0-9]"):
            context.load_verify_locations(file)


def explain_tls(error: ssl.SSLError, peer: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = error.verify_message.rstrip(".")
        fitting = (say for codes, say in _CERTIFICATE_ADVICE.items() if error.verify_code in codes)
        return f"The TLS certificate of {peer} was refused: {problem}. {next(fitting, _BEYOND_US)}"
    reason = getattr(error, "reason", None) or "no reason given"
    if any(word in reason for word in _NOTHING_IN_COMMON):
        return (
            f"{peer} has no secure TLS version or cipher in common with this machine ({reason}). "
            + _BEYOND_US
        )
    return f"TLS with {peer} failed ({reason}). Check that it serves HTTPS."
