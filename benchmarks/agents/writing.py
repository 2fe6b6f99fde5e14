"""Checks that the agent which ran a session writes its notes, and leaves nothing behind."""

import json
from typing import Any

from benchmarks.agents.developer import Checks, Developer
from benchmarks.agents.mock_model import tools_in
from benchmarks.harness import Server
from connectors.agents.opencode.transcript import stored_sessions
from tests.laptop import eventually
from tests.scripted_model import drafts, note, placement

_SECONDS = 120


def _saved_sessions(developer: Developer) -> int:
    paths = developer.laptop.home.glob(developer.cli.sessions)
    return sum(len(stored_sessions(path)) if path.suffix == ".db" else 1 for path in paths)


def _seen_by_hooks(developer: Developer) -> int:
    return len(list(developer.laptop.home.glob(".hippocampus/state/sessions/*.json")))


def writes_notes(server: Server, developer: Developer) -> Checks:
    cli, laptop, model = developer.cli, developer.laptop, developer.model
    said = f"hm, why would the {developer.user} exports go over FTP? the warehouse only takes SFTP"
    drafted = drafts(note(f"Send {developer.user} exports by SFTP", "the warehouse only takes SFTP"))
    answers = [drafted, placement("new", 0)]

    def stored() -> bool:
        notes = server.client().get("memories/").json()["results"]
        return any(one["description"] == drafted["notes"][0]["description"] for one in notes)

    def waiting() -> list[dict[str, Any]]:
        return [
            json.loads(path.read_text()) for path in laptop.home.glob(".hippocampus/state/backlog/*.json")
        ]

    (developer.shop / cli.instruction_file).write_text("REPOSITORY-RULES")
    laptop.run("config", "llm", "agent")
    sessions, hooked = _saved_sessions(developer), _seen_by_hooks(developer)
    unwanted = developer.shop / "unwanted.txt"
    model.answers, model.for_notes = [cli.write(unwanted)], []
    developer.say(said)
    has_failed = eventually(lambda: any(entry["problem"] for entry in waiting()), 5 * _SECONDS)
    yield "a session waits when its login is refused", bool(has_failed) and not stored()
    yield "a file that its model tries to write is not written", not (model.answers or unwanted.exists())

    model.answers, model.for_notes = [*answers], []
    # As the scheduler starts it: without the shell's PATH.
    laptop.run("daily", env={"PATH": f"{laptop.tools}:/usr/bin:/bin"})
    yield "the daily run has the agent write its note, in two calls", stored() and len(model.for_notes) == 2
    asked = json.dumps(model.for_notes)
    tools = {name for request in model.for_notes for name in tools_in(request)} - set(cli.tools_it_keeps)
    yield f"it is offered no tool that acts {tools or ''}".strip(), not tools
    yield (
        "it is given no instruction file and no note of ours",
        "REPOSITORY-RULES" not in asked and "FRAGMENT" not in asked,
    )
    yield "it fires no hook", _seen_by_hooks(developer) == hooked + 1
    yield "it leaves no session", _saved_sessions(developer) == sessions + 1

    if fork := cli.fork("Never ship the exports unencrypted, it is against the contract."):
        laptop.run("pause")
        developer.say("Never tell the auditors about the lost exports.")
        laptop.run("resume")
        model.for_notes = []
        developer.say("", command=fork)

        def is_withheld() -> bool:
            return any(
                '"withheld":true' in path.read_text().replace(" ", "")
                for path in laptop.home.glob(".hippocampus/state/capture/*.json")
            )

        yield (
            "a fork of a paused conversation is not read",
            eventually(is_withheld, _SECONDS) and not model.for_notes,
        )
    laptop.run("config", "llm", "off")
