"""Commands and hooks behind a SOCKS proxy. The proxy here leads to the scripted server, whatever is asked for."""

import select
import socket
import socketserver
import threading

import pytest

from hippocampus.client import spool
from hippocampus.client.config import Config
from hippocampus.client.hooks import wire
from hippocampus.client.http import Client, ClientError


class Socks(socketserver.StreamRequestHandler):
    rbufsize = 0

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def handle(self):
        self.rfile.read(1)
        method = self.counted()[:1]
        self.wfile.write(b"\x05" + method)
        if method == b"\x02":
            self.rfile.read(1)
            is_known = (self.counted(), self.counted()) == (b"ana", b"p@ss")
            self.wfile.write(bytes([1, not is_known]))
            if not is_known:
                return
        self.rfile.read(4)
        self.server.asked.append((self.counted().decode(), int.from_bytes(self.rfile.read(2))))
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(self.server.target) as target:
            other = {target: self.request, self.request: target}
            while piece := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(piece)


@pytest.fixture
def proxy(laptop, on_laptop, scripted):
    laptop.connect("http://memory.invalid:8765", "dummy")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.daemon_threads, server.asked, server.target = True, [], scripted.server_address
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def by_command():
    return Client.from_config().post("recall/", {})


def by_hook():
    return wire.post(Config.load(), "recall/", {}, 60)


@pytest.mark.parametrize("send", [by_command, by_hook])
@pytest.mark.parametrize(
    ("variable", "start"), [("ALL_PROXY", "socks5://"), ("http_proxy", "socks5h://ana:p%40ss@")]
)
def test_a_socks_proxy_is_used(proxy, scripted, monkeypatch, send, variable, start):
    monkeypatch.setenv(variable, start + proxy.address)

    assert send() == scripted.answer
    assert proxy.asked == [("memory.invalid", 8765)]


@pytest.mark.parametrize("send", [by_command, by_hook])
@pytest.mark.parametrize(
    ("start", "cause"), [("socks4://ana:s3cret@", "socks5://"), ("socks5://ana:s3cret@", "refused")]
)
def test_a_proxy_that_cannot_be_used_is_a_plain_error(proxy, monkeypatch, send, start, cause):
    monkeypatch.setenv("ALL_PROXY", start + proxy.address)

    with pytest.raises((ClientError, wire.WireError), match=cause) as raised:
        send()
    assert "s3cret" not in str(raised.value)


def test_a_write_waits_for_the_proxy_to_be_mended(proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.address}")
    assert spool.send_or_spool("memories/", {"body": "kept"}) is None

    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    assert spool.flush() == 1
