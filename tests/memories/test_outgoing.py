import gzip
import socketserver
import threading
import time
from email.utils import formatdate

import httpx
import pytest

from memories import outgoing

OK = b"HTTP/1.0 200 OK\r\n\r\nhello"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        while self.rfile.readline().strip():
            pass
        self.server.asked += 1
        reply = self.server.replies.pop(0)
        self.wfile.write(reply)
        while reply.endswith(b"Slow: ") and not self.server.done.wait(0.02):
            self.wfile.write(b"x")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(outgoing, "FIRST_PAUSE_SECONDS", 0)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.done = 0, threading.Event()

        def send(*replies, **options):
            server.replies = list(replies)
            url = httpx.URL(f"http://127.0.0.1:{server.server_address[1]}/")
            return outgoing.send("GET", url, **{"seconds": 60, "attempts": 3, **options})

        server.send = send
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.done.set()
        server.shutdown()


def busy(retry_after):
    return f"HTTP/1.0 429 Busy\r\nRetry-After: {retry_after}\r\n\r\n".encode()


def test_a_busy_server_is_asked_again_after_the_pause_that_it_names(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(outgoing.time, "sleep", pauses.append)

    assert server.send(busy(7), b"HTTP/1.0 503 Down\r\n\r\n", OK).text == "hello"
    assert pauses == [7, 0]


@pytest.mark.parametrize(
    ("reply", "asked"),
    [
        (busy(0), 3),
        (busy(3600), 1),
        (busy(0) + b"insufficient_quota", 1),
        (b"HTTP/1.0 302 Moved\r\nLocation: /elsewhere\r\n\r\n", 1),
    ],
)
def test_the_last_reply_is_returned_when_asking_again_cannot_help(server, reply, asked):
    assert server.send(reply, reply, reply, OK).status_code == int(reply[9:12])
    assert server.asked == asked


def test_a_request_without_a_reply_is_repeated_only_where_that_is_safe(server):
    assert server.send(b"", OK, is_repeatable=True).text == "hello"
    with pytest.raises(outgoing.NoReply):
        server.send(b"", OK)


def test_the_deadline_holds_against_headers_that_trickle(server):
    with pytest.raises(outgoing.Late):
        server.send(b"HTTP/1.0 200 OK\r\nSlow: ", seconds=0.3)


def test_the_cap_counts_the_reply_as_unpacked(server):
    packed = b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"x" * 1000)

    assert server.send(packed, most_bytes=1000).text == "x" * 1000
    with pytest.raises(outgoing.TooLong):
        server.send(packed, OK, most_bytes=999, is_repeatable=True)


def test_loopback_is_reached_without_the_proxy(server, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "")

    assert server.send(OK).text == "hello"


@pytest.mark.parametrize(
    ("value", "seconds"), [("30", 30), ("0.5", 0.5), ("-1", 0), ("", None), ("soon", None), ("nan", None)]
)
def test_retry_after_as_a_number(value, seconds):
    assert outgoing.retry_after(httpx.Headers({"Retry-After": value})) == seconds


def test_retry_after_as_a_date():
    headers = httpx.Headers({"Retry-After": formatdate(time.time() + 3600, usegmt=True)})

    assert 3000 < outgoing.retry_after(headers) <= 3600
