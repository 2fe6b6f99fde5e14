"""Writes docs/configuration.md. A test fails when it is stale, or when the code reads a variable that it lacks.

The meanings are declared here. A default comes from the code, unless it has to be put into words.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from connectors.agents.settings import all_settings
from hippocampus.client.config import OPTIONS
from memories.embedding import config as models

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "configuration.md"
PACKAGES = ("hippocampus", "api", "connectors", "memories")

# Heading -> variables (separated by spaces) -> meaning.
VARIABLES = {
    "The server": {
        "HIPPOCAMPUS_DATA": "The data folder: the database, the [mirror](mirror.md) and the secret key. "
        "Only its owner may read it",
        "HIPPOCAMPUS_DATABASE_URL": "A [PostgreSQL](postgres.md) database, in place of SQLite",
        "HIPPOCAMPUS_PUBLIC_URL": "The [address](operations.md#the-public-address) that people and agents use",
        "HIPPOCAMPUS_ALLOWED_HOSTS": "More host names to answer to",
        "HIPPOCAMPUS_PROXIES": "How many reverse proxies add to `X-Forwarded-For`",
        "HIPPOCAMPUS_SECRET_KEY": "Signs sessions, and encrypts the credentials for Slack and GitHub",
        "HIPPOCAMPUS_AUTO_APPROVE": "New projects skip review, which suits a team of one",
        "HIPPOCAMPUS_WEB_WORKERS": "Web processes",
        "HIPPOCAMPUS_WEB_THREADS": "Threads in each of them",
        "HIPPOCAMPUS_JOB_WORKERS": "Processes for background jobs",
        "HIPPOCAMPUS_RATE_LIMIT": "Requests/seconds for each token, counted in each web process. `0` for no limit",
        "HIPPOCAMPUS_BACKUP_DIR": "Where [backups](operations.md#backups) go",
        "HIPPOCAMPUS_BACKUPS_KEPT": "How many nightly backups stay, and how many from before migrations. "
        "`0` stops the nightly one. Those made by hand all stay",
        "HIPPOCAMPUS_DELIVERY_DAYS": "How long the record of each recall is kept",
        "HIPPOCAMPUS_LOG_FORMAT": "`json` or `text`",
        "HIPPOCAMPUS_LOG_REQUESTS": "Log every request, not just the failed and the slow",
        "HIPPOCAMPUS_METRICS_TOKEN": "A token for [`/metrics`](operations.md#logs-and-metrics) alone",
        "HIPPOCAMPUS_DEBUG": "Django's debug pages, for development only",
    },
    "Sign-in and mail": {
        "HIPPOCAMPUS_OIDC_ISSUER HIPPOCAMPUS_OIDC_CLIENT_ID HIPPOCAMPUS_OIDC_CLIENT_SECRET": (
            "An OpenID Connect provider, for [single sign-on](team.md#single-sign-on)"
        ),
        "HIPPOCAMPUS_OIDC_NAME": "The name on its button",
        "HIPPOCAMPUS_OIDC_TRUST_EMAIL": "For a provider that sends no `email_verified` claim. "
        "Set it only if people cannot choose their own address there",
        "HIPPOCAMPUS_GITHUB_LOGIN_CLIENT_ID HIPPOCAMPUS_GITHUB_LOGIN_CLIENT_SECRET": "A GitHub OAuth app",
        "HIPPOCAMPUS_GITHUB_LOGIN_URL": "A GitHub Enterprise Server",
        "HIPPOCAMPUS_SSO_DOMAINS": "Email domains whose people join as writers, uninvited",
        "HIPPOCAMPUS_OAUTH_CLIENT_DOCUMENTS": "Fetch the [metadata document]"
        "(api.md#claudeai-and-other-oauth-clients) of an OAuth client that names one",
        "HIPPOCAMPUS_EMAIL_URL": "The mail server for the [digest](team.md#the-daily-digest), "
        "such as `smtp+tls://user:password@mail.example.com:587`",
        "HIPPOCAMPUS_EMAIL_FROM": "The sender, required with a mail server",
        "HIPPOCAMPUS_WEBHOOK_HOSTS": "Where a digest's webhook may be besides `hooks.slack.com`, "
        "as `host` or `host:port`",
    },
    "Search, recall and upkeep": {
        "HIPPOCAMPUS_EMBEDDER": "The [embedding model](models.md): a Hugging Face name, a folder, "
        "a provider, or `none`",
        "HIPPOCAMPUS_RERANKER": "A [cross-encoder](models.md#rerankers) by name or folder, or `jev`",
        "HIPPOCAMPUS_EMBEDDER_URL HIPPOCAMPUS_RERANKER_URL": "A compatible server, in place of the provider's",
        "HIPPOCAMPUS_EMBEDDER_TIMEOUT HIPPOCAMPUS_RERANKER_TIMEOUT": "Seconds that a search waits for each",
        "OPENAI_API_KEY VOYAGE_API_KEY COHERE_API_KEY CO_API_KEY TYPESAFE_API_KEY": "The providers' keys",
        "HF_HOME": "Holds downloaded and converted models. `HF_TOKEN`, `HF_ENDPOINT` and `HF_HUB_OFFLINE` work too",
        "HIPPOCAMPUS_RECALL_WEIGHTS": "A file of [your own weights](recall.md#fitting-your-own-weights)",
        "HIPPOCAMPUS_UPKEEP_OFF": "Parts of [upkeep](upkeep.md) to turn off: `outcomes`, `decay` and `trust` "
        "(in ranking and recall too), `conflicts`, `proof`, `citations`, `migrations`, `sleep`, `shelving`",
        "HIPPOCAMPUS_UPKEEP_LLM": "Let the hosted model in the server's `HIPPOCAMPUS_LLM` "
        "[help with upkeep](upkeep.md#with-a-language-model)",
    },
    "The client": {
        "HIPPOCAMPUS_URL HIPPOCAMPUS_TOKEN": "Override the saved login. Both together also enrol the current "
        "folder, as CI needs",
        "HIPPOCAMPUS_HOME": "Holds the login, the options and the client's state",
        "HIPPOCAMPUS_LLM HIPPOCAMPUS_LLM_DAILY_CALLS HIPPOCAMPUS_LLM_URL HIPPOCAMPUS_LLM_DAILY_USD "
        "HIPPOCAMPUS_LLM_PRICES": "Override the [options](#client-options) of the same names",
        "HIPPOCAMPUS_LLM_KEY": "The key of a [hosted model](capture.md#hosted-models)",
        "ANTHROPIC_API_KEY OPENAI_API_KEY": "Used in its place, but sent only to that provider's own address",
        "CI CI_DEFAULT_BRANCH CI_COMMIT_BRANCH": "Tell [`check`](upkeep.md#in-a-pull-request) "
        "whether it runs on the default branch",
        "CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME CURSOR_DATA_DIR GEMINI_CLI_HOME XDG_CONFIG_HOME XDG_DATA_HOME "
        "APPDATA": "Where the [agents](agents.md) keep their settings and sessions",
        "GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_GEMINI_BASE_URL": (
            "Passed on to Gemini CLI when it writes notes"
        ),
        "COPILOT_PROVIDER_BASE_URL COPILOT_PROVIDER_TYPE COPILOT_PROVIDER_WIRE_API "
        "COPILOT_PROVIDER_API_KEY_COMMAND COPILOT_MODEL COPILOT_OFFLINE COPILOT_GH_HOST GH_HOST": (
            "Passed on to Copilot when it [writes notes](capture.md#choosing-the-model)"
        ),
        "HTTPS_PROXY HTTP_PROXY ALL_PROXY": "A proxy on the way to the server: `http://`, `https://` or "
        "`socks5://`. The server's own calls use them too. Loopback and the hosts in `NO_PROXY` are reached directly",
    },
}
# The defaults that no `env.int("NAME", 7)` or the like states.
DEFAULTS = {
    "HIPPOCAMPUS_DATA": "the platform's, such as `~/.local/share/hippocampus-team`",
    "HIPPOCAMPUS_PROXIES": "`1` with an https address, else `0`",
    "HIPPOCAMPUS_SECRET_KEY": "made at the first start",
    "HIPPOCAMPUS_BACKUP_DIR": "`backups/` in the data folder",
    "HIPPOCAMPUS_LOG_FORMAT": "`text` on a terminal, else `json`",
    "HIPPOCAMPUS_OAUTH_CLIENT_DOCUMENTS": "`1`, but `0` where a proxy is set",
    "HIPPOCAMPUS_EMBEDDER": f"`{models.DEFAULT_MODEL}`",
    "HIPPOCAMPUS_EMBEDDER_TIMEOUT": f"`{models.QUERY_SECONDS}`",
    "HF_HOME": "`~/.cache/huggingface`",
    "HIPPOCAMPUS_HOME": "`~/.hippocampus`",
}
# Not for anyone to set: what our processes and the agents tell us, and what describes the machine.
NOT_SETTINGS = {
    "HIPPOCAMPUS_NESTED",
    "HIPPOCAMPUS_PROBE",
    "PROMETHEUS_MULTIPROC_DIR",
    "CURSOR_PROJECT_DIR",
    "PATH",
    "BROWSER",
    "DISPLAY",
    "WAYLAND_DISPLAY",
}

_READS = re.compile(r"(os\.environ|self\.environment)(\.get)?|os\.getenv|folder_from|setting")


def _names_in(*nodes: ast.AST) -> Iterator[str]:
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Constant) and re.fullmatch(r"[A-Z][A-Z0-9_]*[A-Z0-9]", str(node.value)):
            yield str(node.value)


def read_by(source: str) -> dict[str, object]:
    """The variables that a module names in full, each with its default if the lookup states one."""
    found: dict[str, object] = {}
    for node in ast.walk(ast.parse(source)):
        named: list[ast.AST] = []
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name("env")), args=[ast.Constant(name), *rest]):
                found[f"HIPPOCAMPUS_{name}"] = getattr(rest[0], "value", None) if rest else None
            case ast.Constant(str(text)) if re.fullmatch(r"HIPPOCAMPUS_\w+|[A-Z]+_API_KEY", text):
                named = [node]
            case ast.Call(func=ast.Name("map"), args=[reader, names]) if _READS.fullmatch(
                ast.unparse(reader)
            ):
                named = [names]
            case (
                ast.Call(func=reader, args=[name, *_])
                | ast.Subscript(value=reader, slice=name, ctx=ast.Load())
                | ast.Compare(left=name, comparators=[reader])
            ) if _READS.fullmatch(ast.unparse(reader)):
                named = [name]
            case ast.Assign(targets=[ast.Name(label)], value=value) if "VARIABLE" in label:
                named = [value]
        for variable in _names_in(*named):
            found.setdefault(variable, None)
    return found


@cache
def in_the_code() -> dict[str, object]:
    found: dict[str, object] = {name: None for agent in all_settings().values() for name in agent.variables}
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        if re.search(
            r"environ|\benv\b|getenv|folder_from|HIPPOCAMPUS_|API_KEY|(?i:variable)",
            source := path.read_text(),
        ):
            found |= {name: found.get(name) or default for name, default in read_by(source).items()}
    return found


def listed() -> set[str]:
    return {name for table in VARIABLES.values() for names in table for name in names.split()}


def _shown(default: object, yes: str = "true", no: str = "false") -> str:
    if isinstance(default, bool):
        return f"`{yes if default else no}`"
    return "" if default in (None, "") else f"`{default}`"


def _table(first: str, rows: list[tuple[str, str, str]]) -> str:
    lines = (
        f"| `{'`, `'.join(names.split())}` | {default} | {meaning} |" for names, default, meaning in rows
    )
    return "\n".join([f"| {first} | Default | Meaning |", "|---|---|---|", *lines])


def _variables() -> Iterator[str]:
    for heading, table in VARIABLES.items():
        rows = []
        for names, meaning in table.items():
            first = names.split()[0]
            rows.append((names, DEFAULTS.get(first) or _shown(in_the_code().get(first)), meaning))
        yield from (f"## {heading}", _table("Variable", rows))


def render() -> str:
    options = [
        (name, _shown(default, "on", "off"), meaning.removesuffix("."))
        for name, (default, meaning) in OPTIONS.items()
    ]
    parts = [
        "# Configuration",
        "<!-- Written by scripts/write_configuration.py. Edit that, not this page. -->",
        "The server has no settings file. It reads environment variables, all optional; a list is separated by "
        "commas.",
        "By default it calls out only to download the model from huggingface.co, and to fetch an OAuth client's "
        "metadata.\nEvery other service stays off until you name it: an API key alone turns nothing on.",
        *_variables(),
        "## Client options",
        "`hippocampus config NAME VALUE` sets one for this machine. "
        "[Capture](capture.md#choosing-the-model) explains those that begin with `llm`.",
        _table("Option", options),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
