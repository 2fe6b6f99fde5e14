"""The model that writes this machine's notes: which one it is, its daily cap, and its saved answers."""

import hashlib
import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from connectors.agents import headless
from connectors.agents.settings import all_settings
from connectors.capture.placing import Item, place, to_look_up
from connectors.capture.reminding import Known, touched
from connectors.formats.transcripts import Turn
from connectors.llm import LLM, Allowance, LLMError, Model
from hippocampus.client import files
from hippocampus.client.config import Config, state_path
from hippocampus.client.hooks import NESTED_VARIABLE
from hippocampus.client.hooks.sessions import known_sessions
from hippocampus.client.http import Client, if_readable
from hippocampus.client.spool import masked

FORMAT = 1
HOW_TO_TURN_ON = "`hippocampus config llm agent` lets your own agent write them, on your own quota."
_OFF = ("", "off", "none")
_HOSTED = ("anthropic", "openai")
_KEEP_ANSWERS_SECONDS = 90 * 86400
# Ours, and what would make the agent take itself for part of the session that started us.
_NOT_PASSED_ON = ("HIPPOCAMPUS_TOKEN", "HIPPOCAMPUS_LLM_KEY", "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT")


@dataclass(frozen=True)
class Writer:
    """A model under the daily cap. It is never asked the same thing twice, so a retry costs nothing."""

    name: str
    model: Model
    calls: Allowance

    def check(self) -> None:
        if isinstance(self.model, headless.Program):
            self.model.executable()

    def ask(self, system: str, prompt: str, schema: dict[str, Any], max_tokens: int = 2000) -> dict[str, Any]:
        """An answer that has a list for each of the schema's fields. Raises `LLMError`."""
        question = hashlib.sha256(json.dumps([self.name, system, prompt]).encode()).hexdigest()[:32]
        saved = Path(state_path("answers", f"{question}.json"))
        if answer := files.read_json(saved).get("answer"):
            return answer
        self.check()
        self.calls.reserve(1)
        answer = self.model.ask(system, prompt, schema, max_tokens)
        if lacking := [name for name in schema["required"] if not isinstance(answer.get(name), list)]:
            raise LLMError(f"The model's answer has no list `{lacking[0]}`.")
        files.write_json(saved, {"format": FORMAT, "answer": masked(answer), "sent": len(system + prompt)})
        files.remove_older(saved.parent, _KEEP_ANSWERS_SECONDS)
        return answer


def _settings(config: Config) -> dict[str, str]:
    # Saved options serve the agents that are started without a shell's environment.
    names = ("llm", "llm_url", "llm_daily_usd", "llm_prices", "llm_daily_calls")
    saved = {f"HIPPOCAMPUS_{name.upper()}": str(config.option(name)) for name in names}
    return saved | dict(os.environ)


def choice(config: Config) -> str:
    """The option `llm`, or nothing while it is off."""
    chosen = _settings(config)["HIPPOCAMPUS_LLM"].strip()
    return "" if chosen.lower() in _OFF else chosen


def writes_for(config: Config, agent: str) -> bool:
    """With `agent`, a session is shown only to the program that ran it, and not every program can be asked."""
    chosen = choice(config)
    return bool(chosen) and (chosen != "agent" or agent in headless.programs())


def daily_calls(config: Config) -> Allowance:
    given = _settings(config)["HIPPOCAMPUS_LLM_DAILY_CALLS"].strip()
    if not given.isdecimal():
        raise LLMError(f"HIPPOCAMPUS_LLM_DAILY_CALLS is {given!r}; write a whole number.")
    return Allowance(Path(state_path("llm-calls.db")), int(given), "{:g} calls")


def writer_for(config: Config, agent: str, session_model: str = "") -> Writer | None:
    """Who writes the notes for a session of this agent. Raises `LLMError` if the settings are wrong."""
    if not writes_for(config, agent):
        return None
    chosen = choice(config)
    kind, argument = (agent, session_model) if chosen == "agent" else _parsed(chosen)
    model: Model | None
    if kind in _HOSTED:
        model = LLM.configured(Path(state_path("llm-spending.db")), _settings(config))
    else:
        model = headless.programs().get(kind, headless.Program)(argument, _environment())
    return Writer(f"{kind}:{argument}", model, daily_calls(config)) if model else None


def usual_agent(folder: str) -> str:
    """For what no session produced: the agent that last worked in this folder, else one that is installed."""
    sessions = sorted(known_sessions(), key=lambda session: files.age(session.path))
    used = [one.fields["agent"] for one in sessions if files.is_inside(one.fields.get("folder", ""), folder)]
    for agent in [name for name in used if name in headless.programs()][:1] or headless.programs():
        with suppress(LLMError):
            headless.programs()[agent]("", _environment()).executable()
            return agent
    return ""


def _parsed(chosen: str) -> tuple[str, str]:
    kind, _, argument = (part.strip() for part in chosen.partition(":"))
    if kind in headless.programs() or (kind in ("command", *_HOSTED) and argument):
        return kind, argument
    agents = ", ".join(f"{agent}[:MODEL]" for agent in headless.programs())
    raise LLMError(
        f"llm is {chosen!r}; write agent, {agents}, command:PROGRAM, anthropic:MODEL, openai:MODEL or off."
    )


def adopt(given: str, *, dry_run: bool = False) -> str:
    """The value to save for `llm`, once it is known to be one."""
    chosen = given.strip()
    if chosen.lower() in _OFF:
        return chosen.lower()
    try:
        kind, argument = (chosen, "") if chosen == "agent" else _parsed(chosen)
        if kind == "command":
            # It will be run in an empty folder.
            words = headless.Program(argument, {}).command
            placed = [str(Path(word).absolute()) if Path(word).is_file() else word for word in words]
            chosen = chosen if placed == words else f"command:{shlex.join(placed)}"
    except LLMError as error:
        raise click.UsageError(str(error)) from error
    if not dry_run:
        note_environment()
    return chosen


def note_environment(*, in_hook: bool = False) -> None:
    """How an agent and its login are found. The scheduler starts the daily run without these."""
    names = ["PATH", *(name for settings in all_settings().values() for name in settings.variables)]
    hidden = {name for settings in all_settings().values() for name in settings.hidden_from_hooks if in_hook}
    variables = {name: value for name, value in _noted().items() if name in hidden}
    variables |= {name: os.environ[name] for name in names if name in os.environ}
    files.write_json(state_path("agent-environment.json"), {"format": FORMAT, "variables": variables})


def _noted() -> dict[str, str]:
    return files.read_json(state_path("agent-environment.json")).get("variables", {})


def _environment() -> dict[str, str]:
    noted = _noted()
    path = os.pathsep.join(filter(None, (os.environ.get("PATH"), noted.get("PATH"))))
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}
    return noted | inherited | {"PATH": path, NESTED_VARIABLE: "1"}


def known_before(client: Client, project: str, dialogue: Sequence[Turn]) -> list[Known]:
    """The stored notes that the model reads with a dialogue."""
    current = if_readable(lambda: client.get("captures/current/", project=project)["results"])
    return touched(current, dialogue)


def placed(writer: Writer, client: Client, project: str, items: Sequence[Item]) -> list[Item]:
    """The items, each with how it stands to the project's notes."""
    if not items:
        return []
    asked = masked({"project": project, "items": [to_look_up(item) for item in items]})
    nearest = if_readable(lambda: client.post("captures/nearest/", asked)["results"]) or [[] for _ in items]
    return place(writer, list(zip(items, nearest, strict=True)))
