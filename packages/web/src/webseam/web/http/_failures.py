"""The boundary at which network exceptions become `WebError`s."""

import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import h11

from .._errors import WebError
from ._transport.tls import explain_tls


class Dropped(WebError):
    """The connection failed in a way that may not happen twice."""


class ConnectionLost(Exception):
    """The peer left before its reply was whole."""


class TunnelRefused(Exception):
    """A proxy answered CONNECT with this status."""


@contextmanager
def translated(peer: str) -> Iterator[None]:
    """Word what goes wrong while talking to `peer`. h11's own words can quote a header."""
    try:
        yield
    except ssl.SSLError as error:
        raise WebError(explain_tls(error, peer)) from None
    except (socket.gaierror, UnicodeError):
        raise WebError(
            f"The name of {peer} could not be resolved. Check its spelling and the network."
        ) from None
    except TunnelRefused as status:
        raise WebError(
            f"The connection to {peer} was refused with HTTP {status}. Check HTTPS_PROXY."
        ) from None
    except h11.LocalProtocolError:
        raise WebError(
            f"A header for {peer} holds a character that HTTP forbids. Check the key."
        ) from None
    except h11.RemoteProtocolError:
        raise WebError(
            f"{peer} did not send valid HTTP. Check the scheme and port, or use another source."
        ) from None
    except ConnectionLost:
        raise Dropped(f"{peer} broke off the connection. Try again later.") from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else "Connection lost"
        raise Dropped(
            f"Could not connect to {peer}: {reason}. Check the address, or try again later."
        ) from None
