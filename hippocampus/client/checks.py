"""What `doctor` looks at. Each check yields findings that say how to mend what is wrong."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from connectors.llm import LLMError
from hippocampus import __version__
from hippocampus.client import backlog, files, machine, spool, writer
from hippocampus.client.config import Config, config_path, last_daily_run_path, state_path
from hippocampus.client.hooks import PROBE_VARIABLE, problems
from hippocampus.client.http import Client, ClientError
from hippocampus.client.install import executable, hook_files, old_hooks, schedules
from hippocampus.client.install.agents import Agent, found_agents
from hippocampus.client.install.edits import Edit, EditError
from hippocampus.client.install.report import short
from hippocampus.client.withholding import pause_end

_INIT = "Run `hippocampus init`."
_LOGIN = "Run `hippocampus login URL`."
_DAY = 86400


class Finding(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    subject: str
    detail: str
    mend: str = ""


def run_all(config: Config) -> Iterator[Finding]:
    server = list(_server(config))
    yield from server
    yield from _this_folder(config)
    is_reachable = not any(finding.level == "fail" and finding.subject != "worker" for finding in server)
    agents = found_agents(config)
    if not agents:
        yield Finding(
            "warn", "hooks", "no agent's settings folder was found", f"Start your agent once. {_INIT}"
        )
    for agent in agents:
        try:
            yield from _hooks(agent, is_reachable)
            yield from (_mcp(agent.title, entry) for entry in agent.all_mcp)
        except EditError as error:
            yield Finding("fail", agent.title, str(error), f"Mend that file. {_INIT}")
    yield from _old_hooks()
    yield from _capture(config, agents)
    yield from _schedule()
    yield from _spool(config)
    if files.age(problems.log_path()) < _DAY:
        yield Finding("warn", "errors", "a hook failed within a day", f"See {short(problems.log_path())}.")


def _server(config: Config) -> Iterator[Finding]:
    if config.damage:
        yield Finding("fail", "settings", config.damage)
        return
    if not config.url:
        yield Finding("fail", "server", "no server is set", _LOGIN)
        return
    try:
        health = Client(config.url, timeout=5).get("/health")
    except ClientError as error:
        yield Finding(
            "fail", "server", error.message, "Check the address, your network, and `hippocampus serve`."
        )
        return
    yield Finding("ok", "server", config.url)
    health = health if isinstance(health, dict) else {}
    yield _model(health)
    try:
        who = Client.from_config(config, timeout=5).post("machines/check/", {"machine": machine.describe()})
    except ClientError as error:
        yield Finding("fail", "token", error.message, _LOGIN)
        return
    yield _token(who)
    if health.get("worker"):
        yield Finding("ok", "worker", "running")
    else:
        yield Finding(
            "fail",
            "worker",
            "not running: background jobs wait",
            "Restart `hippocampus serve` on the server.",
        )
    if health.get("backup") == "overdue":
        yield Finding("warn", "backup", "the server's backup is overdue", "Read the server's log.")
    if _release(who["version"]) > _release(__version__):
        detail = f"this client is {__version__}, the server {who['version']}; they work together"
        yield Finding("warn", "version", detail, "Upgrade the hippocampus-team package for the new features.")


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2] if part.isdecimal()]


def _model(health: dict[str, Any]) -> Finding:
    state = health.get("vectors")
    if state == "ready":
        return Finding("ok", "model", f"ready, {health.get('unindexed', 0)} memories waiting for it")
    if state == "off":
        cause = health.get("error") or "HIPPOCAMPUS_EMBEDDER is `none` on the server"
        return Finding("warn", "model", f"off: {cause}", "Until that is mended, search goes by words alone.")
    return Finding(
        "warn", "model", "loading: search goes by words meanwhile", "Wait, or read the server's log."
    )


def _token(who: dict[str, Any]) -> Finding:
    detail = f"{who['user']}, with {', '.join(who['scopes'])}"
    if "write" not in who["scopes"]:
        return Finding("warn", "token", f"{detail}: nothing can be saved", _LOGIN)
    if "read" not in who["scopes"]:
        return Finding("warn", "token", f"{detail}: agents are given no notes", _LOGIN)
    path = Path(config_path())
    if os.name == "posix" and path.exists() and path.stat().st_mode & 0o077:
        return Finding(
            "warn", "token", f"{detail}, but others can read it", f"Run `chmod 600 {short(path)}`."
        )
    return Finding("ok", "token", detail)


def _this_folder(config: Config) -> Iterator[Finding]:
    if config.paused:
        yield Finding("warn", "pause", f"paused until {pause_end(config)}", "Run `hippocampus resume`.")
    if config.is_enrolled("."):
        yield Finding("ok", "folder", f"enrolled, as project {config.project_for('.')}")
    else:
        yield Finding("warn", "folder", "not enrolled: hooks do nothing here", "Run `hippocampus enrol`.")


def _hooks(agent: Agent, is_reachable: bool) -> Iterator[Finding]:
    subject = f"{agent.title} hooks"
    if not agent.hooks.is_present():
        yield Finding("warn", subject, "not installed", _INIT)
        return
    commands = hook_files.installed_commands(agent.hooks.read())
    outcomes = {event: _run_hook(event, command, is_reachable) for event, command in commands.items()}
    if broken := {event: why for event, why in outcomes.items() if why}:
        yield Finding("fail", subject, f"{', '.join(broken)}: {next(iter(broken.values()))}", _INIT)
    elif not agent.hooks.is_current():
        missing = [
            event for event in hook_files.installed_commands(agent.hooks.add("")) if event not in commands
        ]
        detail = f"an upgrade is due, to add {', '.join(missing)}" if missing else ""
        yield Finding("warn", subject, detail or "they are of another version or installation", _INIT)
    else:
        yield Finding("ok", subject, f"ran {', '.join(commands)}")
    # Only the agent can tell whether a record still fits, but a missing one is certain.
    if agent.trust_mark not in agent.mcp.read():
        yield Finding("warn", subject, "not trusted yet", agent.trust_advice)


def _old_hooks() -> Iterator[Finding]:
    with suppress(EditError):  # Reported with Claude Code's hooks.
        if scripts := old_hooks.installed_scripts():
            detail = f"{', '.join(scripts)} still run from {short(old_hooks.removal().path)}. {old_hooks.WHY_REMOVE}"
            yield Finding("warn", "hooks of 0.4", detail, "Run `hippocampus init --remove-old-hooks`.")


def _run_hook(event: str, command: str, is_reachable: bool) -> str:
    """What went wrong, if anything. Run by a shell, as agents do."""
    try:
        done = subprocess.run(
            executable.for_any_shell(command),
            shell=True,
            input=json.dumps({"hook_event_name": event}),
            capture_output=True,
            errors="replace",
            timeout=10,
            env=os.environ | {PROBE_VARIABLE: "1"},
        )
        outcome = json.loads(done.stdout)["probe"]
    except subprocess.TimeoutExpired:
        return "it did not finish"
    except (ValueError, KeyError, TypeError):
        return done.stderr.strip().rpartition("\n")[2] or "it gave no answer in time"
    return "" if outcome == "ok" or not is_reachable else outcome


def _mcp(title: str, entry: Edit) -> Finding:
    subject = f"{title} MCP"
    if not entry.is_present():
        return Finding("warn", subject, "no entry", _INIT)
    if not entry.is_current():
        return Finding("warn", subject, "its address or token is not that of this login", _INIT)
    return Finding("ok", subject, short(entry.path))


def _capture(config: Config, agents: list[Agent]) -> Iterator[Finding]:
    if not config.option("capture"):
        yield Finding("ok", "capture", "off")
        return
    if chosen := writer.choice(config):
        yield from _writer(config, chosen, agents)
    else:
        detail = (
            "no model, so it keeps only what you plainly lay down (“always …”, “never …”), which is little"
        )
        yield Finding("warn", "capture", detail, writer.HOW_TO_TURN_ON)
    entries = [(entry, entry.obstacle(config)) for entry in backlog.waiting()]
    for obstacle, count in Counter(obstacle for _, obstacle in entries if obstacle).items():
        mend = f"Log in or enrol again to send them, or delete them from {short(state_path('backlog'))}."
        yield Finding("warn", "capture", f"{count} session(s) are not sent: {obstacle}", mend)
    if waiting := [entry for entry, obstacle in entries if not obstacle]:
        why = next((entry.problem for entry in reversed(waiting) if entry.problem), "not read yet")
        detail = f"{len(waiting)} session(s) wait for the model: {why}"
        yield Finding(
            "warn", "capture", detail, "The daily run tries again, and so does `hippocampus daily`."
        )


def _writer(config: Config, chosen: str, agents: list[Agent]) -> Iterator[Finding]:
    try:
        calls = writer.daily_calls(config)
        yield Finding(
            "ok", "capture", f"by {chosen}; {calls.spent():.0f} of {calls.daily_usd:.0f} calls used today"
        )
    except LLMError as error:
        yield Finding("fail", "capture", str(error))
    for agent in agents if chosen == "agent" else [None]:
        try:
            if model := writer.writer_for(config, agent.name if agent else ""):
                model.check()
            elif agent:
                detail = f"{agent.title} cannot be asked for notes, so little is kept from its sessions"
                yield Finding("warn", "capture", detail, "Name another model with `hippocampus config llm`.")
        except LLMError as error:
            yield Finding("warn", "capture", str(error), "Until then, sessions wait.")


def _schedule() -> Iterator[Finding]:
    schedule = schedules.for_platform()
    try:
        if schedule.is_current():
            yield Finding("ok", "schedule", f"{schedule.name}, daily at {schedules.TIME}")
        else:
            yield Finding("warn", "schedule", "no daily run of this installation", _INIT)
    except schedules.ScheduleError as error:
        yield Finding(
            "warn", "schedule", str(error), "Install cron, or run `hippocampus daily` some other way."
        )
    last = files.read_json(last_daily_run_path())
    if last.get("failures"):
        detail = f"on {datetime.fromtimestamp(last['time']):%Y-%m-%d}, {last['failures'][0]}"
        yield Finding("warn", "daily run", detail, "Run `hippocampus daily`.")


def _spool(config: Config) -> Iterator[Finding]:
    waiting, refused = spool.waiting(), spool.refused()
    elsewhere = Counter(url for url in spool.addresses() if url != config.url)
    for url, count in elsewhere.items():
        yield Finding("warn", "spool", f"{count} write(s) are for the server at {url}", _LOGIN)
    if unsent := len(waiting) - elsewhere.total():
        yield Finding("warn", "spool", f"{unsent} write(s) not sent yet", "Run `hippocampus daily`.")
    if refused:
        detail = f"the server refused {len(refused)} write(s): {files.read_json(refused[-1]).get('error')}"
        yield Finding("warn", "spool", detail, f"Their text is in {short(refused[-1].parent)}/*.refused.")
    if not (waiting or refused):
        yield Finding("ok", "spool", "empty")
