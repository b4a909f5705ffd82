"""Wording what goes wrong on a connection, and raising it as httpx's own transport would."""

import os
import socket
import ssl
from typing import NoReturn

import h11
import httpx

from ..._errors import WebError
from .._failures import Dropped
from .tls import explain_tls


class ConnectionLost(Exception):
    """The peer left before its reply was whole."""


class TunnelRefused(Exception):
    """A proxy would not connect. The argument completes "was refused"."""


NETWORK_FAILURES = (OSError, UnicodeError, h11.ProtocolError, ConnectionLost, TunnelRefused)


def raise_as_httpx(failure: Exception, peer: str, late: type[httpx.TimeoutException]) -> NoReturn:
    """Raise httpx's exception for a failure, with the `WebError` for `HttpClient` as its cause."""
    kind, error = _explained(failure, peer, late)
    raise kind(error.message) from error


def _explained(
    failure: Exception, peer: str, late: type[httpx.TimeoutException]
) -> tuple[type[httpx.TransportError], WebError]:
    """The failure in our own words, since h11's can quote a header."""
    match failure:
        case ssl.SSLError():
            return httpx.ConnectError, WebError(explain_tls(failure, peer))
        case socket.gaierror() | UnicodeError():
            return httpx.ConnectError, WebError(
                f"The name of {peer} could not be resolved. Check its spelling and the network."
            )
        case TunnelRefused():
            return httpx.ProxyError, WebError(
                f"The connection to {peer} was refused {failure}. Check the address and the proxy."
            )
        case h11.LocalProtocolError():
            return httpx.LocalProtocolError, WebError(
                f"A header for {peer} holds a character that HTTP forbids. Check the key."
            )
        case h11.RemoteProtocolError():
            return httpx.RemoteProtocolError, WebError(
                f"{peer} did not send valid HTTP. Check the scheme and port, or use another source."
            )
        case TimeoutError():
            return late, Dropped(f"{peer} did not answer in time. Try again later.")
        case OSError():
            return httpx.ConnectError, Dropped(
                f"Could not connect to {peer}: {_reason(failure)}. Check the address, or try again "
                "later."
            )
        case _:
            return httpx.ReadError, Dropped(f"{peer} broke off the connection. Try again later.")


def _reason(failure: OSError) -> str:
    """The system's words. asyncio's own name the address, which the guard keeps unsaid."""
    if getattr(failure, "winerror", None) and failure.strerror:  # Its errno is only approximate.
        return failure.strerror.rstrip(".")
    return os.strerror(failure.errno) if failure.errno else "Connection lost"
