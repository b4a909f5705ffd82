"""The boundary at which network exceptions become `WebError`s."""

import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpcore

from .._errors import WebError


class Dropped(WebError):
    """The connection failed in a way that may not happen twice."""


@contextmanager
def translated(peer: str) -> Iterator[None]:
    """Word what goes wrong while talking to `peer`. httpcore's own words can quote a header."""
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise WebError(
            f"The TLS certificate of {peer} was refused: {error.verify_message.rstrip('.')}. If "
            "a private authority signed it, point SSL_CERT_FILE at that authority's certificate."
        ) from None
    except ssl.SSLError as error:
        reason = getattr(error, "reason", None) or "no reason given"
        raise WebError(f"TLS with {peer} failed ({reason}). Check that it serves HTTPS.") from None
    except (socket.gaierror, UnicodeError):
        raise WebError(
            f"The name of {peer} could not be resolved. Check its spelling and the network."
        ) from None
    except httpcore.ProxyError as error:
        raise WebError(
            f"The connection to {peer} was refused with {str(error)[:60]!r}. Check HTTPS_PROXY."
        ) from None
    except httpcore.LocalProtocolError:
        raise WebError(
            f"A header for {peer} holds a character that HTTP forbids. Check the key."
        ) from None
    except (httpcore.NetworkError, httpcore.RemoteProtocolError):
        raise Dropped(
            f"{peer} broke off the connection or did not send valid HTTP. Try again later."
        ) from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else "Connection lost"
        raise Dropped(
            f"Could not connect to {peer}: {reason}. Check the address, or try again later."
        ) from None
