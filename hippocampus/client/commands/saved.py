"""`saved`: what was sent from a conversation, and taking it back."""

from datetime import datetime
from typing import Any

import click

from hippocampus.client import backlog, files, placements, spool
from hippocampus.client.commands.captured import PLACED
from hippocampus.client.commands.printing import json_option, say, say_json, say_memory
from hippocampus.client.hooks.sessions import known_sessions
from hippocampus.client.http import Client, ClientError
from hippocampus.client.placements import Placement

_REFINED = ("description", "body", "evidence", "triggers")


@click.command("saved")
@click.option("--session", help="The conversation's id. Default: the last one that something was saved from.")
@click.option("--project", help="Take the last conversation in this project.")
@click.option(
    "--withdraw", "ids", type=int, multiple=True, metavar="ID", help="Take a memory back. Repeatable."
)
@click.option(
    "--withdraw-all", is_flag=True, help="Take back the conversation's memories, and delete its trail."
)
@json_option
def saved_command(
    session: str | None, project: str | None, ids: tuple[int, ...], withdraw_all: bool, as_json: bool
) -> None:
    """List what was saved from a conversation, or withdraw it. What is withdrawn is not captured again.

    Example: hippocampus saved --withdraw 42
    """
    client = Client.from_config()
    if withdraw_all and session:
        _discard_unsent(session)
    spool.flush(client)
    placed = placements.made_at(client.url)
    if ids:
        refinements = {one.memory: one for one in reversed(placed) if one.relation == "refines"}
        for memory_id in ids:
            refinement = refinements.get(memory_id)
            _undo_refinement(client, refinement) if refinement else _withdraw(client, memory_id, placed)
        return
    session = session or _last_session(client, project, placed)
    placed = [one for one in placed if one.session == session]
    memories = list(client.pages("captures/", session=session))[::-1] if session else []
    if as_json and not withdraw_all:
        say_json({"session": session, "results": memories})
    elif not session:
        click.echo("Nothing has been saved from a conversation.")
    elif withdraw_all:
        _discard_unsent(session)
        for refinement in [one for one in placed if one.relation == "refines"]:
            _undo_refinement(client, refinement)
        for memory in reversed(memories):
            _withdraw(client, memory["id"], placed)
        events = client.request("DELETE", "trails/", params={"session": session}).json()["deleted"]
        click.echo(f"Deleted {events} trail event(s).")
    else:
        _list(session, memories, placed, len(list(client.pages("trails/", session=session, limit=500))))


def _last_session(client: Client, project: str | None, placed: list[Placement]) -> str:
    newest = client.get("captures/", project=project, limit=500)["results"]
    sent = [(datetime.fromisoformat(one["created"]).timestamp(), one["session"]) for one in newest]
    sent += [
        (one.time_ns / 1e9, one.session)
        for one in placed
        if not project or one.project.casefold() == project.casefold()
    ]
    return max((one for one in sent if one[1]), default=(0, ""))[1]


def _list(session: str, memories: list[dict[str, Any]], placed: list[Placement], events: int) -> None:
    say(f"Saved from the conversation {session}:")
    for memory in memories:
        say_memory(memory, f"{memory['project']}: ")
    for one in reversed(placed):
        # An id is something to withdraw. A reversal goes with the memory that makes it.
        shown_id = one.memory if one.relation == "refines" else ""
        say(f"{shown_id:>6}  {'':8}  {PLACED[one.relation]}{' '.join(one.description.split())}")
    click.echo(
        f"{len(memories)} memories and {events} trail event(s). Take any back with --withdraw ID or --withdraw-all."
    )


def _withdraw(client: Client, memory_id: int, placed: list[Placement]) -> None:
    client.delete(f"memories/{memory_id}/")
    if client.get(f"memories/{memory_id}/")["archived"]:
        click.echo(f"Withdrew {memory_id}.")
        _undo_reversals(client, memory_id, placed)
    else:
        click.echo(f"{memory_id} is already approved, so a reviewer has been asked to archive it.")


def _as_it_stands(client: Client, placement: Placement) -> dict[str, Any]:
    """Empty if the memory is gone, or hidden by now."""
    try:
        return dict(client.get(f"memories/{placement.memory}/"))
    except ClientError as error:
        if error.status != 404:
            raise
        return {}


def _undo_reversals(client: Client, successor: int, placed: list[Placement]) -> None:
    """Without review a reversal counts at once, and withdrawing it would leave the team with neither note."""
    session = client.get(f"memories/{successor}/")["session"]
    for one in [one for one in placed if (one.relation, one.session) == ("reverses", session)]:
        if _as_it_stands(client, one).get("superseded_by") == successor:
            marked = client.post(f"memories/{one.memory}/mark/", {"status": "active"})
            say(f"{one.memory}, which it had replaced: {marked['notice']}")
            files.remove(one.path)


def _undo_refinement(client: Client, refinement: Placement) -> None:
    memory, route = _as_it_stands(client, refinement), f"memories/{refinement.memory}/"
    if memory.get("body", "").split() != refinement.body.split():
        click.echo(f"{refinement.memory} no longer reads as this conversation left it, so it stays as it is.")
    elif memory["proposal"]:
        client.delete(f"proposals/{memory['proposal']}/")
        click.echo(f"Withdrew your change to {refinement.memory}.")
    else:
        # Not `revert/`, which would leave the person's words in the evidence.
        history = client.pages(f"{route}revisions/")
        before = next(one["snapshot"] for one in history if one["version"] == refinement.version)
        restored = client.patch(route, {name: before[name] for name in _REFINED})
        say(f"Took back your change to {refinement.memory}. {restored['notice']}")
    files.remove(refinement.path)


def _discard_unsent(session: str) -> None:
    backlog.discard(session)
    for known in known_sessions():
        if known.fields["session"] == session:
            known.update(withdrawn=True)  # Or `capture --past` would read it again.
    for file in spool.waiting():
        if files.read_json(file).get("payload", {}).get("session") == session:
            files.remove(file)
