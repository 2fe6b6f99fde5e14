"""`handoff`, `snapshot`, `trail` and `scratchpad`."""

from datetime import UTC, datetime
from typing import Any

import click

from hippocampus.client import spool
from hippocampus.client.commands.printing import branch_of, json_option, project_option, say, say_json
from hippocampus.client.http import Client

_LABELS = {
    "task": "Task",
    "summary": "Summary",
    "next_step": "Next step",
    "files": "Files",
    "branch": "Branch",
    "resumed_by": "Resumed by",
}

_next_option = click.option("--next", "--next-step", "next_step", default="", help="The next step.")
_session_option = click.option("--session", default="", help="The agent session's id.")
_scope_option = click.option(
    "--scope", default="default", show_default=True, help="Any name; each has its own items."
)


def _client() -> Client:
    """What was written while the server was away goes first, so that it is read back, and in order."""
    client = Client.from_config(timeout=20)
    spool.flush(client)
    return client


def _write(path: str, payload: dict[str, Any]) -> Any:
    answer = spool.send_or_spool(path, payload, _client())
    if answer is None:
        click.echo("The server is away: this is kept here, and will be sent later.")
    return answer


def _delete(path: str, **parameters: str) -> None:
    click.echo(f"Deleted {_client().request('DELETE', path, params=parameters).json()['deleted']}.")


def _when(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def _show(title: str, note: dict[str, Any] | None, as_json: bool) -> None:
    if as_json:
        say_json(note)
    elif note is None:
        click.echo(f"There is no {title.lower()}.")
    else:
        say(f"{title} {note['id']} in {note['project']}, by {note['author']}, {_when(note['created'])}")
        for name, label in _LABELS.items():
            if value := note.get(name):
                say(f"{label}: {', '.join(value) if isinstance(value, list) else value}")


@click.group("handoff")
def handoff_command() -> None:
    """Leave work so that another machine, agent or teammate can resume it."""


@handoff_command.command("create")
@click.option("--summary", required=True, help="Where the work stands.")
@_next_option
@click.option("--file", "files", multiple=True, help="A file that matters. Repeatable.")
@click.option("--share", is_flag=True, help="Let everyone in the project read and resume it.")
@_session_option
@project_option
def create_handoff(project: str, share: bool, **fields: Any) -> None:
    """Leave a handoff. Your next session in the project opens with it.

    Example: hippocampus handoff create --summary "Refunds work" --next "Add the email" --file refunds.py
    """
    if answer := _write(
        "handoffs/", {"project": project, "branch": branch_of(project), "shared": share, **fields}
    ):
        click.echo(f"Saved handoff {answer['id']}, {'shared with ' + project if share else 'for you alone'}.")


@handoff_command.command("list")
@project_option
@json_option
def list_handoffs(project: str, as_json: bool) -> None:
    """List your handoffs and the shared ones, newest first."""
    handoffs = _client().get("handoffs/", project=project)["results"]
    if as_json:
        say_json(handoffs)
    for handoff in [] if as_json else handoffs:
        summary = " ".join(handoff["summary"].split())[:80]
        say(f"{handoff['id']:>6}  {_when(handoff['created'])}  {handoff['author']}  {summary}")


def _find_handoff(client: Client, handoff_id: int | None, project: str) -> dict[str, Any] | None:
    if handoff_id is not None:
        return client.get(f"handoffs/{handoff_id}/")
    return client.get("handoffs/latest/", project=project, branch=branch_of(project))["handoff"]


@handoff_command.command("show")
@click.argument("handoff_id", metavar="[ID]", type=int, required=False)
@project_option
@json_option
def show_handoff(handoff_id: int | None, project: str, as_json: bool) -> None:
    """Print a handoff; by default, the latest."""
    _show("Handoff", _find_handoff(_client(), handoff_id, project), as_json)


@handoff_command.command("resume")
@click.argument("handoff_id", metavar="[ID]", type=int, required=False)
@project_option
@json_option
def resume_handoff(handoff_id: int | None, project: str, as_json: bool) -> None:
    """Take a handoff up; by default, the latest. It then opens your sessions in its project."""
    client = _client()
    if not (handoff := _find_handoff(client, handoff_id, project)):
        raise click.ClickException(f"There is no handoff in {project}.")
    _show("Handoff", client.post(f"handoffs/{handoff['id']}/resume/"), as_json)


@handoff_command.command("share")
@click.argument("handoff_id", metavar="ID", type=int)
@click.option("--undo", is_flag=True, help="Make it yours alone again.")
def share_handoff(handoff_id: int, undo: bool) -> None:
    """Let everyone in the project read and resume one of your handoffs."""
    handoff = _client().patch(f"handoffs/{handoff_id}/", {"shared": not undo})
    say(f"Handoff {handoff_id} is {'yours alone' if undo else 'shared with ' + handoff['project']}.")


@handoff_command.command("delete")
@click.argument("handoff_id", metavar="ID", type=int)
def delete_handoff(handoff_id: int) -> None:
    """Delete one of your handoffs."""
    _client().delete(f"handoffs/{handoff_id}/")
    click.echo(f"Deleted handoff {handoff_id}.")


@click.group("snapshot")
def snapshot_command() -> None:
    """The task in hand on this branch. Your sessions open with it, also after a compaction."""


@snapshot_command.command("save")
@click.option("--task", required=True, help="What you are doing.")
@click.option("--summary", default="", help="Where it stands.")
@_next_option
@_session_option
@project_option
def save_snapshot(project: str, **fields: str) -> None:
    """Set the task in hand, in place of the last one.

    Example: hippocampus snapshot save --task "Refunds" --next "Handle partial refunds"
    """
    if _write("snapshots/", {"project": project, "branch": branch_of(project), **fields}):
        click.echo("Saved.")


@snapshot_command.command("show")
@project_option
@json_option
def show_snapshot(project: str, as_json: bool) -> None:
    """Print the task in hand."""
    branch, snapshots = branch_of(project), _client().pages("snapshots/", project=project)
    _show("Snapshot", next((one for one in snapshots if one["branch"] == branch), None), as_json)


@snapshot_command.command("clear")
@project_option
def clear_snapshot(project: str) -> None:
    """Forget the task in hand."""
    _delete("snapshots/", project=project, branch=branch_of(project))


@click.group("trail")
def trail_command() -> None:
    """What happened in an agent session: commands, failures, edits and notes."""


@trail_command.command("add")
@click.argument("text")
@click.option("--session", required=True, help="The agent session's id.")
@click.option("--kind", default="note", show_default=True)
@project_option
def add_to_trail(text: str, session: str, kind: str, project: str) -> None:
    """Add an event to a session's trail."""
    event = {"kind": kind, "text": text, "at": datetime.now(UTC).isoformat()}
    if _write("trails/", {"project": project, "session": session, "events": [event]}):
        click.echo("Added.")


@trail_command.command("show")
@click.option("--session", help="Default: your last one in the project.")
@project_option
@json_option
def show_trail(session: str | None, project: str, as_json: bool) -> None:
    """Print a session's trail, oldest first."""
    client = _client()
    if not session and (last := client.get("trails/", project=project, limit=1)["results"]):
        session = last[0]["session"]
    found = client.pages("trails/", session=session, limit=500) if session else []
    events = sorted(found, key=lambda event: (datetime.fromisoformat(event["at"]), event["id"]))
    if as_json:
        say_json(events)
        return
    say(f"Session {session}" if events else "There is no trail.")
    for event in events:
        say(f"{_when(event['at'])}  {event['kind']:<8}  {event['text']}")


@click.group("scratchpad")
def scratchpad_command() -> None:
    """Working notes that only you see. A scope holds 20: the least important makes room."""


@scratchpad_command.command("add")
@click.argument("text")
@click.option("--importance", type=click.FloatRange(0, 1), default=0.5, show_default=True)
@_scope_option
@project_option
def add_to_scratchpad(**fields: Any) -> None:
    """Add a note.

    Example: hippocampus scratchpad add "The bug needs two tabs open" --scope refunds
    """
    if answer := _write("scratchpad/", fields):
        say("Added." + "".join(f" Dropped to make room: {text}" for text in answer["dropped"]))


@scratchpad_command.command("show")
@_scope_option
@project_option
@json_option
def show_scratchpad(scope: str, project: str, as_json: bool) -> None:
    """Print the notes, the most important first."""
    items = _client().get("scratchpad/", project=project, scope=scope)["results"]
    if as_json:
        say_json(items)
    else:
        say(
            "\n".join(f"{item['importance']:.2f}  {item['text']}" for item in items)
            or "The scratchpad is empty."
        )


@scratchpad_command.command("clear")
@_scope_option
@project_option
def clear_scratchpad(scope: str, project: str) -> None:
    """Delete every note in a scope."""
    _delete("scratchpad/", project=project, scope=scope)
