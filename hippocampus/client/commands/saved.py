"""`saved`: what was sent from a conversation, and taking it back."""

from typing import Any

import click

from hippocampus.client import backlog, files, spool
from hippocampus.client.commands.printing import json_option, say, say_json, say_memory
from hippocampus.client.hooks.sessions import known_sessions
from hippocampus.client.http import Client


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
    if ids:
        for memory_id in ids:
            _withdraw(client, memory_id)
        return
    session = session or _last_session(client, project)
    memories = list(client.pages("captures/", session=session))[::-1] if session else []
    if as_json and not withdraw_all:
        say_json({"session": session, "results": memories})
    elif not session:
        click.echo("Nothing has been saved from a conversation.")
    elif withdraw_all:
        _discard_unsent(session)
        for memory in memories:
            _withdraw(client, memory["id"])
        events = client.request("DELETE", "trails/", params={"session": session}).json()["deleted"]
        click.echo(f"Deleted {events} trail event(s).")
    else:
        _list(session, memories, len(list(client.pages("trails/", session=session, limit=500))))


def _last_session(client: Client, project: str | None) -> str:
    newest = client.get("captures/", project=project, limit=500)["results"]
    return next((memory["session"] for memory in newest if memory["session"]), "")


def _list(session: str, memories: list[dict[str, Any]], events: int) -> None:
    say(f"Saved from the conversation {session}:")
    for memory in memories:
        say_memory(memory, f"{memory['project']}: ")
    click.echo(
        f"{len(memories)} memories and {events} trail event(s). Take any back with --withdraw ID or --withdraw-all."
    )


def _withdraw(client: Client, memory_id: int) -> None:
    client.delete(f"memories/{memory_id}/")
    if client.get(f"memories/{memory_id}/")["archived"]:
        click.echo(f"Withdrew {memory_id}.")
    else:
        click.echo(f"{memory_id} is already approved, so a reviewer has been asked to archive it.")


def _discard_unsent(session: str) -> None:
    backlog.discard(session)
    for known in known_sessions():
        if known.fields["session"] == session:
            known.update(withdrawn=True)  # Or `capture --past` would read it again.
    for file in spool.waiting():
        if files.read_json(file).get("payload", {}).get("session") == session:
            files.remove(file)
