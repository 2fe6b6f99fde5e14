"""The `hippocampus` server in each agent's list of MCP servers."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from connectors import jsonc
from connectors.agents.settings import JsonServers, TomlServers
from hippocampus.client.config import Config
from hippocampus.client.install.edits import Edit
from hippocampus.client.repository import locate

NAME = "hippocampus"
TOKEN_VARIABLE = "HIPPOCAMPUS_TOKEN"


def mcp_edit(file: JsonServers | TomlServers, config: Config) -> Edit:
    return _json_edit(file, config) if isinstance(file, JsonServers) else codex_entry(file.path, config)


def json_entry(path: Path, config: Config, section: str, variable_syntax: str, **fields: Any) -> Edit:
    return _json_edit(JsonServers(path, section, variable_syntax, fields), config)


def _json_edit(file: JsonServers, config: Config) -> Edit:
    path, section = file.path, file.section
    token = _token_for(path, config)
    authorization = f"Bearer {token or file.variable_syntax % TOKEN_VARIABLE}"

    def add(text: str) -> str:
        found = jsonc.get(text, [section, NAME], dict)
        headers = jsonc.get(text, [section, NAME, "headers"], dict) | {"Authorization": authorization}
        entry = found | file.fields | {file.url_key: f"{config.url}/mcp", "headers": headers}
        return text if entry == found else jsonc.put(text, [section, NAME], entry)

    def remove(text: str) -> str:
        return jsonc.remove(text, [section, NAME]) if NAME in jsonc.get(text, [section], dict) else text

    return Edit(path, _describe(token), add, remove, holds_token=bool(token))


def codex_entry(path: Path, config: Config) -> Edit:
    token = _token_for(path, config)
    wanted: dict[str, Any] = {"url": f"{config.url}/mcp"}
    if token:
        wanted["http_headers"] = {"Authorization": f"Bearer {token}"}
    else:
        wanted["bearer_token_env_var"] = TOKEN_VARIABLE

    def add(text: str) -> str:
        document = _parse_toml(text)
        entry = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True)).setdefault(NAME, {})
        entry.pop("bearer_token_env_var" if token else "http_headers", None)
        for key, value in wanted.items():
            if entry.get(key) != value:
                entry[key] = _inline(value) if isinstance(value, dict) else value
        edited = tomlkit.dumps(document)
        tomllib.loads(edited)  # Codex does not start at all on a file that is invalid.
        return edited

    def remove(text: str) -> str:
        document = _parse_toml(text)
        if document.get("mcp_servers", {}).pop(NAME, None) is None:
            return text
        return tomlkit.dumps(document)

    return Edit(path, _describe(token), add, remove, holds_token=bool(token))


def _token_for(path: Path, config: Config) -> str:
    """None for a file inside a repository, as when dotfiles are kept in git."""
    return "" if locate(path.resolve().parent).is_git else config.token


def _describe(token: str) -> str:
    return "MCP entry" if token else f"MCP entry (it reads the token from ${TOKEN_VARIABLE})"


def _parse_toml(text: str) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from error
    servers = document.get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get(NAME, {}), dict):
        raise ValueError("'mcp_servers' holds something unexpected")
    return document


def _inline(fields: dict[str, str]) -> Any:
    table = tomlkit.inline_table()
    table.update(fields)
    return table
