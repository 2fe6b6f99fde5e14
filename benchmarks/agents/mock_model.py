"""A model API on loopback that records each request, makes the tool calls it is given, then says "Understood."

It speaks Anthropic's Messages, and OpenAI's Responses and Chat Completions, all as event streams.
"""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

_ANSWER = "Understood."
_FOR_NOTES = "You keep a software team's shared memory."
Events = Iterator[dict[str, Any]]


class ToolCall(NamedTuple):
    name: str
    arguments: dict[str, Any] | str  # Text for a free-form tool.
    namespace: str = ""


class MockModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[str] = []
        self.planned: list[ToolCall] = []
        # Requests for notes are kept apart, and each gets the next of `answers`.
        self.for_notes: list[dict[str, Any]] = []
        self.answers: list[dict[str, Any]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def expect(self, *calls: ToolCall) -> None:
        self.requests, self.planned = [], list(calls)


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stream = _STREAMS.get(self.path.partition("?")[0])
        if stream is None:
            self.send_error(404)
            return
        call, text, whole = None, _ANSWER, json.dumps(request, ensure_ascii=False)
        if _FOR_NOTES in whole:
            self.server.for_notes.append(request)
            if not self.server.answers:
                self.send_error(401)
                return
            answer = self.server.answers.pop(0)
            call = ToolCall("StructuredOutput", answer) if '"StructuredOutput"' in whole else None
            text = json.dumps(answer)
        elif request.get("tools"):  # One without tools is a side job, such as finding a title.
            self.server.requests.append(whole)
            call = self.server.planned.pop(0) if self.server.planned else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(call, str(len(self.server.requests)), text):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _messages(call: ToolCall | None, number: str, text: str) -> Events:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if call else "end_turn"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def _responses(call: ToolCall | None, number: str, text: str) -> Events:
    item: dict[str, Any]
    if call is None:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    elif isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "input": call.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(call.arguments)}
    if call:
        item |= {"name": call.name, "call_id": f"call_{number}", "namespace": call.namespace or None}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": {"id": f"item_{number}", **item}}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}"}}


def _chat_completions(call: ToolCall | None, number: str, text: str) -> Events:
    delta: dict[str, Any] = {"role": "assistant", "content": None if call else text}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
    yield {"id": number, "choices": [{"index": 0, "delta": delta}]}
    yield {
        "id": number,
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}],
    }


_STREAMS = {"/v1/messages": _messages, "/v1/responses": _responses, "/v1/chat/completions": _chat_completions}
