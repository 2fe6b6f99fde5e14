"""/agents/: a new token, and the exact text that connects an agent with it."""

import json
import shlex
from typing import NamedTuple

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from api.tokens import create_token, visible_tokens
from hippocampus.web.middleware import PageRequest
from hippocampus.web.team.common import Form, refusals_on, secret_of_submission, server_url
from memories import limits
from memories.actor import READ, WRITE


class Recipe(NamedTuple):
    agent: str
    how: str
    text: str


class AgentForm(Form):
    name = forms.CharField(
        label="Name this machine or agent",
        max_length=limits.LABEL_CHARS,
        help_text="Reviewers see it beside what the agent proposes.",
        widget=forms.TextInput({"placeholder": "work laptop", "autofocus": True}),
    )


def client_commands(url: str, token: str) -> str:
    return f"hippocampus login {shlex.quote(url)} --token {token} && hippocampus init"


def mcp_recipes(url: str, token: str) -> list[Recipe]:
    mcp, bearer = f"{url}/mcp", f"Bearer {token}"
    entry = {"url": mcp, "headers": {"Authorization": bearer}}
    claude = ["claude", "mcp", "add", "--transport", "http", "--scope", "user", "hippocampus", mcp]
    return [
        Recipe(
            "Claude Code", "Run in a terminal.", shlex.join([*claude, "--header", f"Authorization: {bearer}"])
        ),
        Recipe(
            "Codex",
            "Add to ~/.codex/config.toml.",
            f'[mcp_servers.hippocampus]\nurl = "{mcp}"\nhttp_headers = {{ Authorization = "{bearer}" }}',
        ),
        Recipe(
            "OpenCode",
            "Merge into ~/.config/opencode/opencode.json.",
            json.dumps({"mcp": {"hippocampus": {"type": "remote", **entry, "oauth": False}}}),
        ),
        Recipe(
            "Cursor", "Merge into ~/.cursor/mcp.json.", json.dumps({"mcpServers": {"hippocampus": entry}})
        ),
        Recipe(
            "Copilot CLI",
            "Merge into ~/.copilot/mcp-config.json.",
            json.dumps({"mcpServers": {"hippocampus": {"type": "http", **entry, "tools": ["*"]}}}),
        ),
        Recipe(
            "VS Code",
            "Run “MCP: Open User Configuration”, and merge this in.",
            json.dumps({"servers": {"hippocampus": {"type": "http", **entry}}}),
        ),
        Recipe(
            "Gemini CLI",
            "Merge into ~/.gemini/settings.json.",
            json.dumps({"mcpServers": {"hippocampus": {"type": "http", **entry}}}),
        ),
        Recipe(
            "CI and scripts",
            "Set these as secrets. For CI, a service account's token outlives any person.",
            f"export HIPPOCAMPUS_URL={shlex.quote(url)} HIPPOCAMPUS_TOKEN={token}",
        ),
    ]


@login_required
@never_cache
def agents(request: PageRequest) -> HttpResponse:
    actor, url = request.actor, server_url(request)
    form = AgentForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            token, secret = create_token(
                actor,
                actor.user,
                scopes=(READ, WRITE),
                name=form.cleaned_data["name"],
                randomness=secret_of_submission(request),
            )
            made = {
                "token": token,
                "commands": client_commands(url, secret),
                "recipes": mcp_recipes(url, secret),
            }
            return render(request, "team/agent_made.html", made)
    return render(request, "team/agents.html", {"form": form, "url": url})


@login_required
def first_use(request: PageRequest, token_id: int) -> HttpResponse:
    """Polled until the new token is used."""
    token = visible_tokens(request.actor).filter(pk=token_id, revoked_at=None).first()
    return render(request, "team/_first_use.html", {"token": token})
