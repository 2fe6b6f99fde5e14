"""One JSON request, by a deadline.

Hooks cannot afford `memories.outgoing`, and so httpx. Even `http.client` takes three bare Python starts to
import, and `socket` one, so the usual case is written on `_socket`. Only a proxy needs more.
"""

from __future__ import annotations

import _socket
import os
import time

from hippocampus import __version__
from hippocampus.client import quickjson
from hippocampus.client.config import Config, is_loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ssl
    from typing import Any
    from urllib.parse import SplitResult

HOOK_SECONDS = 1.3
_MAX_ANSWER_BYTES = 20 * 1024 * 1024
_PROXY_VARIABLES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")
_MACOS_CERTIFICATES = "/etc/ssl/cert.pem"


class WireError(Exception):
    """`status` is 0 when no usable answer came."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def post(config: Config, path: str, payload: dict[str, Any], seconds: float = HOOK_SECONDS) -> dict[str, Any]:
    headers = {
        "Authorization": f"Bearer {config.token}",
        "Content-Type": "application/json",
        "Accept": "application/json",
        "User-Agent": f"hippocampus/{__version__}",
    }
    if not config.token.isprintable():
        raise WireError("the token has a line break in it", 401)
    try:
        status, body = _exchange(f"{config.url}/api/v1/{path}", headers, quickjson.dumps(payload), seconds)
        answer = quickjson.loads(body.decode(errors="replace")) if 200 <= status < 300 else None
    except Exception as error:
        raise WireError(str(error) or type(error).__name__) from error
    if not isinstance(answer, dict):
        raise WireError(f"it answered {status}", status)
    return answer


def tls_context() -> ssl.SSLContext:
    import ssl

    context = ssl.create_default_context()
    # The python.org build for macOS comes with no certificates of its own.
    if not ssl.get_default_verify_paths().cafile and os.path.exists(_MACOS_CERTIFICATES):
        context.load_verify_locations(_MACOS_CERTIFICATES)
    return context


def _exchange(url: str, headers: dict[str, str], body: str, seconds: float) -> tuple[int, bytes]:
    deadline = time.monotonic() + seconds
    scheme, _, rest = url.partition("://")
    authority, _, path = rest.partition("/")
    has_port = ":" in authority.rpartition("]")[2]
    host, _, port = authority.rpartition(":") if has_port else (authority, "", "")
    host = host.strip("[]")
    may_have_proxy = not is_loopback(host) and any(map(os.environ.get, _PROXY_VARIABLES))
    proxy = _proxy_for(scheme, authority) if may_have_proxy else None
    if proxy and proxy.scheme in ("http", "https"):
        return _exchange_by_proxy(proxy, url, headers, body, seconds)

    headers = {"Host": authority, **headers, "Content-Length": str(len(body)), "Connection": "close"}
    lines = [f"POST /{path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
    target = host, int(port or (443 if scheme == "https" else 80))
    connection = _connect_by_socks(proxy, *target, deadline) if proxy else _connect(*target, deadline)
    try:
        if scheme == "https":
            import socket

            connection = socket.socket(fileno=connection.detach())
            connection.settimeout(_left(deadline))
            connection = tls_context().wrap_socket(connection, server_hostname=host)
        connection.sendall("\r\n".join(lines).encode())
        return _read_answer(connection, deadline)
    finally:
        connection.close()


def _left(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError("timed out")
    return seconds


def _connect(host: str, port: int, deadline: float) -> _socket.socket:
    # Bytes spare the resolver the import of the IDNA codec.
    name = host.encode("ascii" if host.isascii() else "idna")
    addresses = _socket.getaddrinfo(name, port, 0, _socket.SOCK_STREAM)
    failure = OSError("no address")
    for index, (family, kind, protocol, _, address) in enumerate(addresses):
        try:
            connection = _socket.socket(family, kind, protocol)
            # An IPv6 route that swallows packets must leave time for IPv4.
            connection.settimeout(_left(deadline) / min(2, len(addresses) - index))
            connection.connect((str(address[0]).encode(), *address[1:]))
        except OSError as error:
            failure = error
        else:
            return connection
    raise failure


def _read_answer(connection: _socket.socket, deadline: float) -> tuple[int, bytes]:
    received = bytearray()
    headers: dict[bytes, bytes] = {}
    body_at, end = 0, _MAX_ANSWER_BYTES
    while len(received) < end:
        connection.settimeout(_left(deadline))
        if not (piece := connection.recv(65536)):
            break
        received += piece
        if not body_at and (blank_line := received.find(b"\r\n\r\n")) >= 0:
            body_at = blank_line + 4
            lines = bytes(received[:blank_line]).lower().split(b"\r\n")[1:]
            headers = {line.partition(b":")[0]: line.partition(b":")[2].strip() for line in lines}
            end = min(end, body_at + int(headers.get(b"content-length", end)))
    if not body_at or not received.startswith(b"HTTP/"):
        raise ConnectionError("it gave no HTTP answer")
    body = bytes(received[body_at:end])
    return int(received[9:12]), _join_chunks(body) if b"transfer-encoding" in headers else body


def _join_chunks(body: bytes) -> bytes:
    chunks: list[bytes] = []
    position = 0
    while True:
        start = body.index(b"\r\n", position) + 2
        size = int(body[position:start].partition(b";")[0], 16)
        if size <= 0:
            return b"".join(chunks)
        chunks.append(body[start : start + size])
        position = start + size + 2


def _proxy_for(scheme: str, authority: str) -> SplitResult | None:
    """The one that httpx chooses for the commands."""
    from urllib import parse, request

    proxies = request.getproxies_environment()
    address = proxies.get(scheme) or proxies.get("all")
    if not address or request.proxy_bypass(authority):
        return None
    proxy = parse.urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme not in ("http", "https", "socks5", "socks5h") or not proxy.hostname:
        raise ValueError("a proxy's address starts with http://, https:// or socks5://")
    return proxy


def _connect_by_socks(proxy: SplitResult, host: str, port: int, deadline: float) -> _socket.socket:
    from hippocampus.client.hooks import socks

    connection = _connect(str(proxy.hostname), proxy.port or socks.PORT, deadline)
    socks.ask_for(connection, proxy, host, port, lambda: _left(deadline))
    return connection


def _exchange_by_proxy(
    proxy: SplitResult, url: str, headers: dict[str, str], body: str, seconds: float
) -> tuple[int, bytes]:
    from urllib import request

    # Built by hand to leave redirects out: following one would take the token elsewhere.
    opener = request.OpenerDirector()
    for handler in (
        request.ProxyHandler(dict.fromkeys(("http", "https"), proxy.geturl())),
        request.HTTPHandler(),
        request.HTTPSHandler(context=tls_context()),
    ):
        opener.add_handler(handler)
    with opener.open(request.Request(url, body.encode(), headers), timeout=seconds) as response:
        return response.status, response.read(_MAX_ANSWER_BYTES)
