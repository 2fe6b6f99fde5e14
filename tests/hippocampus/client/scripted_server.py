"""A server that records what it is sent and answers as told, for what the real one would never do."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedServer(ThreadingHTTPServer):
    """`answer` is a JSON object, a status, raw bytes, or a function of the connection's output."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        self.answer = {"context": "<notes>\nA note\n</notes>", "triggers": []}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def sent_to(self, route):
        return [body for path, body in self.received if path.endswith(f"/api/v1/{route}")]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(
            (self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )
        answer = self.server.answer
        with contextlib.suppress(OSError):
            if callable(answer):
                answer(self.wfile)
            elif isinstance(answer, bytes):
                self.wfile.write(answer)
            else:
                status, value = (answer, {"detail": "No."}) if isinstance(answer, int) else (200, answer)
                self.wfile.write(f"HTTP/1.0 {status} Scripted\r\n\r\n{json.dumps(value)}".encode())
