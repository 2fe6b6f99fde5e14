"""Asks a SOCKS5 proxy for a connection (RFC 1928), with a user and password if its address has them (RFC 1929)."""

import _socket
from collections.abc import Callable
from urllib.parse import SplitResult, unquote_to_bytes

PORT = 1080
_OPEN, _PASSWORD = b"\x00", b"\x02"
_IPV4, _NAME, _IPV6 = 1, 3, 4


def ask_for(
    connection: _socket.socket, proxy: SplitResult, host: str, port: int, seconds_left: Callable[[], float]
) -> None:
    """From then on, `connection` leads to the host. The proxy looks its name up, as it does for the commands."""

    def exchange(request: bytes, size: int) -> bytes:
        connection.sendall(request)
        answer = b""
        while len(answer) < size:
            connection.settimeout(seconds_left())
            if not (piece := connection.recv(size - len(answer))):
                raise ConnectionError("the SOCKS proxy hung up")
            answer += piece
        return answer

    method = _PASSWORD if proxy.username else _OPEN
    if exchange(b"\x05\x01" + method, 2) != b"\x05" + method:
        raise ConnectionError("the proxy is not SOCKS5, or wants another kind of login")
    if proxy.username:
        login = b"".join(_counted(unquote_to_bytes(part or "")) for part in (proxy.username, proxy.password))
        if exchange(b"\x01" + login, 2)[1]:
            raise ConnectionError("the SOCKS proxy refused the user or the password")
    _, failure, _, kind = exchange(b"\x05\x01\x00" + _address(host) + port.to_bytes(2), 4)
    if failure:
        raise ConnectionError(f"the SOCKS proxy could not connect, with code {failure}")
    # The proxy's own address and port come before the server's first byte.
    exchange(b"", ({_IPV4: 4, _IPV6: 16}.get(kind) or exchange(b"", 1)[0]) + 2)


def _address(host: str) -> bytes:
    for kind, family in ((_IPV4, _socket.AF_INET), (_IPV6, _socket.AF_INET6)):
        try:
            return bytes([kind]) + _socket.inet_pton(family, host)
        except OSError:
            continue
    return bytes([_NAME]) + _counted(host.encode("idna"))


def _counted(value: bytes) -> bytes:
    return bytes([len(value)]) + value
