"""Writes conversations as Claude Code does."""

import json
import uuid

from connectors.formats.transcripts import Turn


def user(text, **fields):
    return [{"type": "user", "promptSource": "typed", "message": {"role": "user", "content": text}, **fields}]


def agent(text):
    return [
        {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": text}]}}
    ]


def tool(name, arguments, output="", *, failed=False, **fields):
    call = {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": failed}
    return [
        {"type": "assistant", "message": {"role": "assistant", "content": [call]}},
        {"type": "user", "message": {"role": "user", "content": [result]}, **fields},
    ]


def shell(command, output="", *, failed=False):
    return tool("Bash", {"command": command}, output, failed=failed)


def append(path, *moves):
    with path.open("a", encoding="utf-8") as file:
        for record in (record for move in moves for record in move):
            print(json.dumps({"sessionId": "one", **record}, ensure_ascii=False), file=file)
    return path


def talk(*texts):
    """Turns in which the person and the agent speak by turns."""
    return [
        text if isinstance(text, Turn) else Turn(("user", "assistant")[at % 2], text)
        for at, text in enumerate(texts)
    ]


def ran(command, output="", *, failed=False):
    return Turn("tool", output, command=command, failed=failed)
