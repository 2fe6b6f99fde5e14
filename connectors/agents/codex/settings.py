from connectors.agents.settings import OUR_TOOLS, SESSION_EVENTS, HookFile, Settings, TomlServers, folder_from

TRUST_ADVICE = (
    "Codex skips hooks until you trust them: start `codex`, type /hooks, and trust the Hippocampus entries. "
    "An upgrade may add an entry, and leaves those that you trust as they are."
)


def settings() -> Settings:
    folder = folder_from("CODEX_HOME", ".codex")
    matchers = {"PreToolUse": f"Bash|apply_patch|{OUR_TOOLS}", "PostToolUse": "Bash"}
    return Settings(
        "Codex",
        folder,
        HookFile(folder / "hooks.json", SESSION_EVENTS | matchers),
        TomlServers(folder / "config.toml"),
        variables=("CODEX_HOME",),
        trust_advice=TRUST_ADVICE,
        trust_mark="trusted_hash",
    )
