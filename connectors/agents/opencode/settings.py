from pathlib import Path

from connectors.agents.settings import JsonServers, Plugin, Settings, folder_from

PLUGIN_SOURCE = Path(__file__).with_name("plugin.js")


def settings() -> Settings:
    folder = folder_from("XDG_CONFIG_HOME", ".config") / "opencode"
    plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
    servers = commented if commented.exists() and not plain.exists() else plain
    return Settings(
        "OpenCode",
        folder,
        Plugin(folder / "plugins/hippocampus.js", PLUGIN_SOURCE),
        JsonServers(servers, "mcp", "{env:%s}", {"type": "remote", "oauth": False}),
        variables=("XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    )
