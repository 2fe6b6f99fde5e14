"""The agents that we can connect, each with the edits that connect it."""

from dataclasses import dataclass, replace
from pathlib import Path

from connectors.agents.claude_code import settings as claude_code
from connectors.agents.settings import all_settings
from hippocampus.client.config import Config
from hippocampus.client.install.edits import Edit
from hippocampus.client.install.hook_files import hooks_edit
from hippocampus.client.install.mcp_entries import mcp_edit


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    folder: Path
    hooks: Edit
    mcp: Edit
    trust_advice: str = ""
    trust_mark: str = ""
    more_mcp: tuple[Edit, ...] = ()

    @property
    def all_mcp(self) -> tuple[Edit, ...]:
        return (self.mcp, *self.more_mcp)


def all_agents(config: Config) -> list[Agent]:
    return [
        Agent(
            name,
            settings.title,
            settings.folder,
            hooks_edit(name, settings.hooks),
            replace(mcp_edit(settings.mcp, config), is_second=settings.mcp.path == settings.hooks.path),
            settings.trust_advice,
            settings.trust_mark,
            tuple(mcp_edit(servers, config) for servers in settings.more_mcp),
        )
        for name, settings in all_settings().items()
    ]


def found_agents(config: Config) -> list[Agent]:
    return [agent for agent in all_agents(config) if agent.folder.is_dir()]


def claude_folder() -> Path:
    return claude_code.settings().folder
