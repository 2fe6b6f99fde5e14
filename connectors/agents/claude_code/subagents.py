"""A subagent's task. `SubagentStart` does not name it, so it is looked up in the parent's transcript."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from connectors.agents.events import tail_of

# The transcript is written about a tenth of a second after the fact.
_LAG_SECONDS = 0.15


def tasks_of(transcript: str, agent_id: str, agent_type: str) -> list[str]:
    """A call in the background is answered at once, with the subagent's id.

    Any other is one of those that have neither begun nor ended. If several start at once, nothing says which.
    """
    time.sleep(_LAG_SECONDS)
    begun = _calls_begun(transcript)
    tasks: dict[str, str] = {}
    for line in tail_of(transcript).splitlines():
        if b'"tool_use"' not in line and not any(call.encode() in line for call in tasks):
            continue
        # The last line may be half written, and the first cut off.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            for block in json.loads(line)["message"]["content"]:
                if (task := tasks.pop(block.get("tool_use_id"), "")) and agent_id in str(
                    block.get("content")
                ):
                    return [task]
                if _starts(block, agent_type):
                    tasks[str(block["id"])] = str(block["input"]["prompt"])
    return [task for call, task in tasks.items() if call not in begun]


def _starts(block: dict[str, Any], agent_type: str) -> bool:
    is_call = block.get("type") == "tool_use" and block.get("name") in ("Agent", "Task")
    return is_call and (block["input"].get("subagent_type") or "general-purpose") == agent_type


def _calls_begun(transcript: str) -> set[str]:
    """Once its start hook has run, a subagent has a file that names the call."""
    calls = set()
    for path in _files_in(os.path.join(transcript.removesuffix(".jsonl"), "subagents"), ".meta.json"):
        with suppress(ValueError, LookupError, TypeError):
            calls.add(json.loads(tail_of(path))["toolUseId"])
    return calls


def _files_in(folder: str, ending: str) -> Iterator[str]:
    with suppress(OSError, ValueError):
        yield from (os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(ending))
