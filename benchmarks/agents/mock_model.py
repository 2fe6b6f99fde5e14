"""A model API on loopback that records each request, makes the tool calls it is given, then says "Understood."

It speaks Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's API, all as event streams.
"""

import itertools
import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

_ANSWER = "Understood."
_FOR_NOTES = "You keep a software team's shared memory."
# The person's prompt, and what the agent then asks of its subagent. They tell the two conversations apart.
DELEGATE = "Hand this to a subagent."
TASK = "Find out how the warehouse labels are printed."
_SUBAGENT_SECONDS = 60
Events = Iterator[dict[str, Any]]


class ToolCall(NamedTuple):
    name: str
    arguments: dict[str, Any] | str  # Text for a free-form tool.
    namespace: str = ""


class Conversation:
    """The requests of one agent or subagent, and the tool calls that it is yet to be given."""

    def __init__(self, calls: tuple[ToolCall, ...]) -> None:
        self.requests: list[str] = []
        self.planned = list(calls)
        self.is_over = threading.Event()

    def answer(self, request: str) -> ToolCall | None:
        self.requests.append(request)
        if self.planned:
            return self.planned.pop(0)
        self.is_over.set()
        return None


class MockModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.numbers = itertools.count(1)
        self.expect()
        # Requests for notes are kept apart, and each gets the next of `answers`.
        self.for_notes: list[dict[str, Any]] = []
        self.answers: list[dict[str, Any] | ToolCall] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def expect(self, *calls: ToolCall, of_subagent: tuple[ToolCall, ...] = ()) -> None:
        self.main, self.subagent = Conversation(calls), Conversation(of_subagent)

    def next_call(self, request: str) -> ToolCall | None:
        if TASK not in request:
            return self.main.answer(request)
        if DELEGATE not in request:
            return self.subagent.answer(request)
        # A subagent may run in the background, and would be ended with its parent.
        self.subagent.is_over.wait(_SUBAGENT_SECONDS)
        return self.main.answer(request)


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        stream = next((stream for ending, stream in _STREAMS.items() if path.endswith(ending)), None)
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
            if isinstance(answer, ToolCall):
                call = answer
            elif '"StructuredOutput"' in whole:
                [tool] = [tool for tool in request["tools"] if tool["name"] == "StructuredOutput"]
                call = ToolCall("StructuredOutput", _filled(answer, tool["input_schema"]))
            text = json.dumps(answer)
        elif tools_in(request):  # One without tools is a side job, such as finding a title.
            call = self.server.next_call(whole)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(call, str(next(self.server.numbers)), text):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _filled(value: Any, schema: dict[str, Any]) -> Any:
    """With an empty value for each field that it leaves out, since Claude Code holds an answer to its schema."""
    if schema["type"] == "object":
        return {name: _filled(value.get(name), field) for name, field in schema["properties"].items()}
    if schema["type"] == "array":
        return [_filled(item, schema["items"]) for item in value or []]
    return {"string": "", "boolean": False, "integer": 0}[schema["type"]] if value is None else value


def tools_in(request: dict[str, Any]) -> set[str]:
    """The names of the tools that a request offers. In code mode, Codex lists them among its input."""
    added = [item for item in request.get("input", []) if item.get("type") == "additional_tools"]
    return {name for holder in (request, *added) for name in _names(holder.get("tools") or [])}


def _names(tools: list[dict[str, Any]]) -> Iterator[str]:
    for tool in tools:
        group = tool.get("tools", tool.get("functionDeclarations"))
        yield from (
            [tool.get("function", tool).get("name") or tool["type"]] if group is None else _names(group)
        )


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


def _gemini(call: ToolCall | None, number: str, text: str) -> Events:
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": text}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }


_STREAMS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat_completions,
    ":streamGenerateContent": _gemini,
}
