"""TLS contexts, and advice that fits each way in which a handshake fails."""

import functools
import os
import ssl

import httpx

from ..._errors import SettingsError

# Python's own choice first, then the older suites that browsers still offer.
_BROWSER_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:kRSA+AESGCM:kRSA+AES"
    ":!aNULL:!eNULL:!aDSS:!PSK:!AESCCM"
)
_LEGACY_SERVER_CONNECT = 0x4  # ssl.OP_LEGACY_SERVER_CONNECT, which Python 3.11 does not name.

# By OpenSSL's X509_V_ERR number.
_CERTIFICATE_ADVICE = {
    (2, 18, 19, 20, 21): (
        "If a private authority signed it, point SSL_CERT_FILE at that authority's certificate."
    ),
    (9, 10): "Check this machine's clock. If that is right, only the site's owner can mend it.",
    (62, 64): "It belongs to another name, so check the host in the URL, with and without www.",
}
_BEYOND_US = "Only the site's owner can mend that, so use another source."
_NOTHING_IN_COMMON = ("HANDSHAKE_FAILURE", "CIPHER", "PROTOCOL", "SECURITY", "TOO_SMALL", "LEGACY")


def tls_context(*, lenient: bool = False) -> ssl.SSLContext:
    return _context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), lenient)


@functools.cache
def _context(file: str | None, folder: str | None, lenient: bool) -> ssl.SSLContext:
    """Loading the authorities takes some 20 ms, so it is done once for each choice of them."""
    try:
        context = httpx.create_ssl_context()
    except OSError:
        raise SettingsError(
            f"No certificates could be read from {file or folder}. Point SSL_CERT_FILE at a PEM "
            "file, or unset it."
        ) from None
    context.set_alpn_protocols(["http/1.1"])
    if lenient:
        context.set_ciphers(_BROWSER_CIPHERS)
        context.options |= _LEGACY_SERVER_CONNECT
    return context


def explain_tls(error: ssl.SSLError, peer: str) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = error.verify_message.rstrip(".")
        return f"The TLS certificate of {peer} was refused: {problem}. {_advice(error.verify_code)}"
    reason = getattr(error, "reason", None) or "no reason given"
    if any(word in reason for word in _NOTHING_IN_COMMON):
        return (
            f"{peer} has no secure TLS version or cipher in common with this machine ({reason}). "
            + _BEYOND_US
        )
    return f"TLS with {peer} failed ({reason}). Check that it serves HTTPS."


def _advice(verify_code: int) -> str:
    fitting = (advice for codes, advice in _CERTIFICATE_ADVICE.items() if verify_code in codes)
    return next(fitting, _BEYOND_US)
