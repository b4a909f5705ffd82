"""The SOCKS5 handshake. The proxy is given the host's name, and resolves it, as httpx has it."""

from socksio import ProtocolError, socks5

from .._urls import Origin
from .failures import ConnectionLost, TunnelRefused
from .network import Socket

_SHORT_REPLY_BYTES = 2
_IPV4, _IPV6 = 1, 4  # Types of address. The third, a name, opens with its length.


async def open_tunnel(socket: Socket, origin: Origin, login: tuple[bytes, bytes] | None) -> None:
    """Have the proxy at the socket's far end connect it to `origin`."""
    try:
        await _log_in(socket, login)
        await _connect(socket, origin)
    except (ProtocolError, ValueError):
        raise TunnelRefused("in something other than SOCKS5") from None
    except OverflowError:
        raise TunnelRefused("for a name or a login of over 255 bytes") from None


async def _log_in(socket: Socket, login: tuple[bytes, bytes] | None) -> None:
    methods = [socks5.SOCKS5AuthMethod.NO_AUTH_REQUIRED]
    if login:
        methods.append(socks5.SOCKS5AuthMethod.USERNAME_PASSWORD)
    socket.write(socks5.SOCKS5AuthMethodsRequest(methods).dumps())
    chosen = socks5.SOCKS5AuthReply.loads(await _read(socket, _SHORT_REPLY_BYTES)).method
    if chosen not in methods:
        raise TunnelRefused("for want of a login that the proxy accepts")
    if login and chosen == socks5.SOCKS5AuthMethod.USERNAME_PASSWORD:
        socket.write(socks5.SOCKS5UsernamePasswordRequest(*login).dumps())
        verdict = await _read(socket, _SHORT_REPLY_BYTES)
        if not socks5.SOCKS5UsernamePasswordReply.loads(verdict).success:
            raise TunnelRefused("for a wrong user name or password")


async def _connect(socket: Socket, origin: Origin) -> None:
    command, address = socks5.SOCKS5Command.CONNECT, (origin.host, origin.port)
    socket.write(socks5.SOCKS5CommandRequest.from_address(command, address).dumps())
    # The reply is a version, a code, a zero, the type of an address, that address and a port.
    reply = await _read(socket, _SHORT_REPLY_BYTES)
    if (code := socks5.SOCKS5ReplyCode(reply[1:2])) != socks5.SOCKS5ReplyCode.SUCCEEDED:
        raise TunnelRefused(f"with {code.name}")
    reply = await _read(socket, 5, reply)
    address_bytes = {_IPV4: 4, _IPV6: 16}.get(reply[3], 1 + reply[4])
    await _read(socket, 4 + address_bytes + 2, reply)


async def _read(socket: Socket, size: int, received: bytes = b"") -> bytes:
    """What has been `received`, and more until there are at least `size` bytes."""
    while len(received) < size:
        if not (data := await socket.read()):
            raise ConnectionLost
        received += data
    return received
