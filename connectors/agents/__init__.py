"""The coding agents, one folder each. A folder's files build on the files of the same name here:

- `events.py`: `Event`, what its hooks send and take back. A hook loads this file of its own agent, and no other.
- `settings.py`: `settings()`, where its hooks and its MCP entry go.
- `transcript.py`: `Reader`, its conversations as turns.
- `headless.py`: `Program`, its own model asked for notes. An agent that cannot be asked has none.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AGENTS = ("claude-code", "codex", "opencode", "cursor", "copilot", "gemini")


def part(agent: str, name: str) -> Any:
    """One file of an agent's folder, as a module."""
    # Not `importlib`, which a hook would have to import first.
    return __import__(f"{__name__}.{agent.replace('-', '_')}.{name}", fromlist=["_"])


def parts(name: str) -> dict[str, Any]:
    """That file of each agent that has one."""
    from importlib.util import find_spec

    return {
        agent: part(agent, name)
        for agent in AGENTS
        if find_spec(f"{__name__}.{agent.replace('-', '_')}.{name}")
    }
