from __future__ import annotations

import os

from connectors.agents import events
from connectors.agents.events import text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TRANSCRIPT_TAIL_BYTES = 4_000_000
# In a line of JSON. Inside a string, as when a tool prints a transcript, its quotes would be escaped.
_SUMMARY = b'"type":"user","content":[{"text":"'
# Its own. Another may run on someone else's server, which is not to get the team's notes.
_SUBAGENTS = ("generalist", "codebase_investigator")


def without_hook_context(text: str) -> str:
    """What hooks add stands in these tags, before or after a prompt, with its own `<` and `>` escaped."""
    kept, *others = text.split("<hook_context>")
    return (kept + "".join(other.partition("</hook_context>")[2] for other in others)).strip()


def has_failed(output: str) -> bool:
    """A command's output ends with a few lines about it, and one names its exit code unless that is 0."""
    return any(line.startswith("Exit Code: ") for line in output.splitlines()[-4:])


class Event(events.Event):
    agent = "gemini"
    # Not `PreCompress`: it comes before every request to the model, whether anything is compressed or not.
    names = {
        "SessionStart": "SessionStart",
        "BeforeAgent": "UserPromptSubmit",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "SessionEnd": "SessionEnd",
    }
    our_tool_prefixes = ("mcp_hippocampus_",)
    shell_tools = ("run_shell_command",)
    edit_tools = ("write_file", "replace")
    # `gemini -p` would put it in front of the prompt, and `--resume` forgets a prompt that starts so.
    takes_context_at_start = False
    takes_context_before_action = False
    instruction_files = (("GEMINI.md",),)
    import_hops = 5

    def __init__(self, agent: str, fields: dict[str, Any]) -> None:
        super().__init__(agent, fields)
        self.prompt = without_hook_context(self.prompt.partition("--- Content from referenced files ---")[0])
        calls_subagent = self.tool == "invoke_agent" and self.arguments.get("agent_name") in _SUBAGENTS
        if self.name == "PreToolUse" and calls_subagent:
            # It has no event for this, and no id for a subagent.
            self.name, self.subagent = "SubagentStart", text_in(fields, "timestamp")
        if not self.tool:
            self.transcript = _written_to(self.transcript)

    def task(self) -> str:
        return text_in(self.arguments, "prompt")

    def failure(self) -> str:
        response = self.fields.get("tool_response")
        if not (self.command and isinstance(response, dict)):
            return ""
        output = text_in(response, "llmContent")
        return output if response.get("error") or has_failed(output) else ""

    def last_compaction(self) -> int:
        """Its summary is written to the transcript as a prompt."""
        try:
            with open(self.transcript, "rb") as file:
                start = file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL_BYTES))
                tail = file.read()
        except (OSError, ValueError):
            return 0
        end = len(tail)
        while (found := tail.rfind(b"<state_snapshot>", 0, end)) >= 0:
            end = tail.rfind(b"\n", 0, found) + 1
            if _SUMMARY in tail[end:found]:
                return start + found
        return 0

    def refusal_output(self, reason: str) -> dict[str, Any]:
        return {"decision": "deny", "reason": reason}

    def context_output(self, context: str) -> dict[str, Any]:
        if self.name == "SubagentStart":
            return self.arguments_output(self.arguments | {"prompt": f"{self.task()}\n\n{context}"})
        return super().context_output(context)

    def arguments_output(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self.specific_output(tool_input=arguments)


def _written_to(given: str) -> str:
    """After `--resume` it names a new file of the same session, but goes on writing to the first one."""
    folder, name = os.path.split(given)
    ending = "-" + name.rpartition("-")[2]
    try:
        paths = [os.path.join(folder, other) for other in os.listdir(folder) if other.endswith(ending)]
        return max(paths, key=os.path.getsize)
    except (OSError, ValueError):
        return given
