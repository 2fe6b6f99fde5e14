"""A loopback stand-in for OpenAI, Voyage, Cohere and Jev."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np

LETTERS = "abcdefgh"
HANG = "hang"
TRICKLE = "trickle"


class Request(NamedTuple):
    path: str
    authorization: str | None
    body: dict


def raw_vector(text):
    return [text.count(letter) + 0.01 for letter in LETTERS]


def vector_of(text):
    return np.array(raw_vector(text)) / np.linalg.norm(raw_vector(text))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class StandIn(ThreadingHTTPServer):
    """Answers as a provider would, unless `fault(body)` gives (status, body[, headers]), HANG or TRICKLE."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.fault = lambda body: None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def fail_with(self, *faults):
        remaining = iter(faults)
        self.fault = lambda body: next(remaining, None)

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(Request(self.path, self.headers["Authorization"], body))
        fault = self.server.fault(body)
        with contextlib.suppress(OSError):
            if fault == HANG:
                self.server.closing.wait()
            elif fault == TRICKLE:
                self.send_response(200)
                while not self.server.closing.wait(0.02):
                    self.send_header("Still", "here")
                    self.flush_headers()
            else:
                self.reply(*(fault or (200, answer(body))))

    def reply(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def answer(body):
    if "questions" in body:
        query, *notes = body["state"].split("\n")
        scores = [0.9 if query.split()[-1] in note else 0.1 for note in notes]
        pairs = zip(body["questions"], scores, strict=True)
        return {"answers": {name: {"type": "noul", "noul": score} for name, score in pairs}}
    if "texts" in body:
        return {"embeddings": {"float": [raw_vector(text) for text in body["texts"]]}}
    items = [{"index": index, "embedding": raw_vector(text)} for index, text in enumerate(body["input"])]
    return {"data": items[::-1]}
