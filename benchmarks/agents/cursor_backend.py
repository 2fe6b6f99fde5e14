"""Cursor's service, on loopback. The real one runs the model and tells the program which tools and hooks to run.

It speaks Connect over HTTP/1.1, as `@cursor/sdk` does with an http:// address: `RunSSE` streams to the program,
and `BidiAppend` brings its answers. A message is a dictionary by field number, from the SDK's `agent.v1` types.
"""

import gzip
import hashlib
import json
import queue
import struct
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

Message = dict[int, Any]
_SECONDS = 120


def encode(message: Message) -> bytes:
    """Protobuf, for numbers, text, bytes, messages and lists of those."""
    encoded = b""
    for number, given in message.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, int):
                encoded += _varint(number << 3) + _varint(value)
                continue
            raw = (
                encode(value)
                if isinstance(value, dict)
                else value.encode()
                if isinstance(value, str)
                else value
            )
            encoded += _varint(number << 3 | 2) + _varint(len(raw)) + raw
    return encoded


def decode(raw: bytes) -> Message:
    """One level of it: an inner message stays bytes."""
    message: Message = {}
    rest = iter(raw)
    while tag := _read_varint(rest):
        if tag & 7 == 0:
            message[tag >> 3] = _read_varint(rest)
        else:
            size = {1: 8, 5: 4}.get(tag & 7) or _read_varint(rest)
            message[tag >> 3] = bytes(next(rest) for _ in range(size))
    return message


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(rest: Iterator[int]) -> int:
    byte = next(rest, 0)
    return byte if byte < 128 else byte & 127 | _read_varint(rest) << 7


class Run:
    """One prompt's turn. Each method returns all that the program sent back, which the model would be shown."""

    def __init__(self, send: Callable[[Message], None], received: "queue.Queue[Message]") -> None:
        self._send, self._received, self._ids = send, received, count(1)
        self.conversation = decode(self._next(1))[5].decode()

    def context(self) -> str:
        return self._execute({10: {}})

    def submit(self, prompt: str) -> str:
        """The hook at a prompt, in the form whose answer the service takes."""
        return self._hook(7, {1: prompt, 4: self.conversation})

    def compact(self) -> str:
        return self._hook(1, {1: "auto", 8: self.conversation})

    def start_subagent(self, task: str) -> str:
        return self._hook(2, {1: "child", 2: "explore", 3: task, 4: self.conversation, 9: self.conversation})

    def shell(self, command: str, *, streamed: bool = True) -> str:
        return self._execute({14 if streamed else 2: {1: command, 3: 30_000, 8: {}, 12: 1}})

    def write(self, path: str) -> str:
        return self._execute({3: {1: path, 2: "new\n"}})

    def read(self, path: str) -> str:
        return self._execute({7: {1: path}})

    def mcp(self, tool: str, server: str = "hippocampus", **arguments: str) -> str:
        given = [{1: name, 2: {3: value}} for name, value in arguments.items()]
        return self._execute({11: {1: f"{server}-{tool}", 2: given, 4: server, 5: tool, 8: 1, 9: server}})

    def record(self, *texts: str) -> None:
        """The conversation so far, the person first. The program writes its transcript from it."""
        blobs = []
        for at, text in enumerate(texts):
            role, text = ("assistant", text) if at % 2 else ("user", f"<user_query>\n{text}\n</user_query>")
            blob = json.dumps({"role": role, "content": [{"type": "text", "text": text}]}).encode()
            blobs.append(hashlib.sha256(blob).digest())
            self._send({4: {1: next(self._ids), 3: {1: blobs[-1], 2: blob}}})
            self._next(3)
        self._send({3: {1: blobs}})

    def _hook(self, event: int, fields: Message) -> str:
        return self._execute({27: {1: {event: fields}}})

    def _execute(self, request: Message) -> str:
        self._send({2: {1: next(self._ids), **request}})
        answer = b""
        while True:
            message = self._received.get(timeout=_SECONDS)
            control = decode(message.get(5, b""))
            if 2 in control:
                raise RuntimeError(f"Cursor could not run {request}: {control[2]!r}")
            if 1 in control:
                return answer.decode(errors="replace")
            answer += message.get(2, b"")

    def _next(self, kind: int) -> bytes:
        while kind not in (message := self._received.get(timeout=_SECONDS)):
            pass
        return message[kind]


class Backend(ThreadingHTTPServer):
    """`scripts` are what it does with the next prompts. The result of each, or its error, goes to `results`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts: list[Callable[[Run], object]] = []
        self.results: queue.Queue[Any] = queue.Queue()
        self.received: queue.Queue[Message] = queue.Queue()
        self._early: dict[tuple[bytes, int], Message] = {}
        self._due: dict[bytes, int] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def receive(self, run: bytes, place: int, message: Message) -> None:
        """Each comes in its own request, so they can overtake each other."""
        with self._lock:
            self._early[run, place] = message
            while (run, self._due.setdefault(run, 0)) in self._early:
                self.received.put(self._early.pop((run, self._due[run])))
                self._due[run] += 1


class _Handler(BaseHTTPRequestHandler):
    server: Backend

    def do_GET(self) -> None:
        self._answer("application/json", b'{"items": [{"id": "mock", "displayName": "mock"}]}')

    def do_POST(self) -> None:
        body, method = self._body(), self.path.rpartition("/")[2]
        if method == "exchange_user_api_key":
            self._answer("application/json", b'{"accessToken": "dummy"}')
        elif method == "RunSSE":
            self._answer("application/connect+proto", b"")
            self._run()
        else:
            if method == "BidiAppend":
                sent = decode(body)
                self.server.receive(
                    sent[2], sent.get(3, 0), decode(sent.get(4) or bytes.fromhex(sent[1].decode()))
                )
            self._answer("application/proto", b"")

    def _run(self) -> None:
        def send(message: Message) -> None:
            self._frame(0, encode(message))

        try:
            self.server.results.put(self.server.scripts.pop(0)(Run(send, self.server.received)))
        except Exception as error:
            self.server.results.put(error)
        send({1: {1: {1: "Understood."}}})
        send({1: {14: {}}})  # The turn has ended.
        self._frame(2, b"{}")

    def _frame(self, flags: int, content: bytes) -> None:
        self.wfile.write(struct.pack(">BI", flags, len(content)) + content)

    def _body(self) -> bytes:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:-2]
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _answer(self, kind: str, content: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
