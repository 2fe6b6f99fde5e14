"""A stand-in for Anthropic and OpenAI-compatible servers, on loopback."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

CUT = '{"notes": [{"kind": "ru'


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, "body": body})
        answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        is_cut = answer is CUT
        text = answer if isinstance(answer, str) else json.dumps(answer)
        if self.path.endswith("/messages"):
            blocks = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}]
            reply = {"content": blocks, "usage": {"input_tokens": 1000, "output_tokens": 1000}}
        else:
            usage = {"prompt_tokens": 1000, "completion_tokens": 1000}
            reply = {"choices": [{"message": {"content": text}}], "usage": usage}
        if is_cut:
            reply |= {
                "stop_reason": "max_tokens",
                "choices": [{"message": {"content": text}, "finish_reason": "length"}],
            }
        self.send_response(answer if isinstance(answer, int) else 200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def llm_server(*answers):
    """Gives each answer in turn, and then the last one again. An answer is JSON, text, or an HTTP status."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answers, server.requests = list(answers), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
