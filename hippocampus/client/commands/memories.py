"""`remember`, `recall`, `read` and `supersede`."""

import contextlib
import json
import sys
import textwrap
from typing import Any

import click

from hippocampus.client import files, spool
from hippocampus.client.background import refresh_triggers
from hippocampus.client.citations import cite
from hippocampus.client.commands.printing import json_option, say, say_json
from hippocampus.client.config import Config
from hippocampus.client.hooks.wire import WireError
from hippocampus.client.http import Client
from hippocampus.client.lookup import find_memory
from hippocampus.client.repository import locate
from memories import limits
from memories.redaction import redact

_project_option = click.option("--project", help="Default: this repository's.")
# What a successor takes over from the memory that it replaces.
_INHERITED = ("project", "type", "tags", "triggers", "private", "pinned", "branch")


@click.command("remember")
@click.argument("text")
@_project_option
@click.option("--name", help="Default: the text's opening words.")
@click.option("--description", help="One line that says what it is about.")
@click.option("--type", "type_", type=click.Choice(["project", "reference", "feedback", "user"]))
@click.option("--tag", "tags", multiple=True, help="Repeat it for several.")
@click.option("--cite", "places", multiple=True, metavar="FILE:LINE", help="Code that it depends on.")
@click.option("--on-file", multiple=True, metavar="GLOB", help="Show it when an agent edits such a file.")
@click.option("--on-command", multiple=True, metavar="COMMAND", help="Show it when an agent runs this.")
@click.option("--on-error", multiple=True, metavar="TEXT", help="Show it when a command fails with this.")
@click.option("--private", is_flag=True, help="Serve it only to you.")
@click.option("--pin", is_flag=True, help="Give it to every session.")
@click.option("--pending", is_flag=True, help="It is work that is still to be done.")
@click.option("--all-branches", is_flag=True, help="Don't tie it to the feature branch that you are on.")
@json_option
def remember_command(text: str, project: str | None, as_json: bool, **options: Any) -> None:
    """Save TEXT as a memory. With - as TEXT, read it from standard input.

    Example: hippocampus remember "Staging deploys need the VPN" --cite deploy/staging.sh:12
    """
    config = Config.load()
    client = Client.from_config(config, timeout=20)
    here = config.project_for()
    is_here = project is None or project.casefold() == here.casefold()
    fields = {
        "body": _body(text),
        "name": options["name"],
        "description": options["description"],
        "type": options["type_"],
        "tags": options["tags"],
        "citations": [cite(place) for place in options["places"]],
        "triggers": [
            {"kind": kind, "pattern": pattern}
            for kind in ("file", "command", "error")
            for pattern in options[f"on_{kind}"]
        ],
        "private": options["private"],
        "pinned": options["pin"],
        "status": options["pending"] and "pending",
        "branch": is_here and not options["all_branches"] and locate().feature_branch,
    }
    given = {name: value for name, value in fields.items() if value}
    memory = spool.send_or_spool(
        "memories/", {"project": here if project is None else project, **given}, client
    )
    if memory is None:
        click.echo("Not saved yet: the server is away. It waits on this machine, to be sent later.", err=True)
        return
    click.echo(json.dumps(memory, indent=2) if as_json else _saved(memory, is_new=client.last_status == 201))
    if not config.paused:
        spool.flush(client)
    if fields["triggers"] and config.may_send_from("."):
        with contextlib.suppress(WireError):  # The next hook tries again.
            refresh_triggers(config, ".")


def _body(text: str) -> str:
    if text == "-":
        # Four bytes are the most that a character takes.
        text = files.decode(sys.stdin.buffer.read(4 * limits.BODY_CHARS + 8)).replace("\r\n", "\n")
    if not text.strip():
        raise click.BadParameter("There is nothing to remember.", param_hint="TEXT")
    if len(text) > limits.BODY_CHARS:
        raise click.BadParameter(
            f"It is over the limit of {limits.BODY_CHARS:,} characters.", param_hint="TEXT"
        )
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise click.BadParameter("It is not UTF-8 or UTF-16 text.", param_hint="TEXT")
    if kinds := redact(text).kinds:
        click.echo(f"Masked before sending: {', '.join(kinds)}.", err=True)
    return text.strip()


def _saved(memory: dict[str, Any], *, is_new: bool) -> str:
    if memory["review"] == "rejected":
        return f"Not saved: a reviewer has rejected this text before, as {_title(memory)}."
    remarks = {
        "It is private.": memory["private"],
        "It serves you now, and the team once it is approved.": memory["review"] == "proposed",
        f"It serves the branch {memory['branch']} until that merges.": memory["branch"],
    }
    opening = f"{'Remembered' if is_new else 'Already remembered as'} {_title(memory)}."
    return " ".join([opening, *(remark for remark, applies in remarks.items() if applies)])


def _title(memory: dict[str, Any]) -> str:
    return f"{memory['project']}/{memory['name']} (id {memory['id']})"


@click.command("recall")
@click.argument("query", nargs=-1)
@_project_option
@click.option("--search", is_flag=True, help="Show the best matches, however weak.")
@click.option(
    "--briefing", is_flag=True, help="Show what a session gets at its start too. QUERY is then optional."
)
@click.option("--why", is_flag=True, help="Explain each result, or the silence.")
@click.option("--budget", type=click.IntRange(1), help="Tokens that the result may take.")
@json_option
def recall_command(
    query: tuple[str, ...],
    project: str | None,
    search: bool,
    why: bool,
    budget: int | None,
    as_json: bool,
    briefing: bool = False,
) -> None:
    """Show what an agent would be given for QUERY: whole notes that clearly fit, and lines for those that may.

    Example: hippocampus recall "why does the staging deploy hang" --why
    """
    if not query and (search or not briefing):
        raise click.UsageError("Missing argument 'QUERY...'.")
    config = Config.load()
    text = redact(" ".join(query)).text
    asked = {
        "current_project": project or config.project_for(),
        "branch": locate().feature_branch,
        "why": why,
    }
    if search:
        answer = Client.from_config(config).post("search/", {"query": text, **asked})
    else:
        limit = {"budget": budget} if budget else {}
        trial = {"briefing": True, "record": False} if briefing else {}
        answer = Client.from_config(config).post("recall/", {"prompt": text, **asked, **limit, **trial})
    if as_json:
        say_json(answer)
    elif answer["results"] or answer.get("leads"):
        lines = "\n".join(map(_shown_line, answer.get("leads", [])))
        lines = lines and f"One line each; `hippocampus read ID` opens one.\n{lines}"
        say("\n\n".join(filter(None, [*map(_shown, answer["results"]), lines])))
    else:
        hint = "" if search or why else " --why gives the nearest miss, and --search the weaker matches."
        click.echo(f"No memory fits.{hint}")
        if silence := answer.get("why"):
            say(silence["reason"])
            if silence["nearest_miss"]:
                say(f"\nNearest miss: {_shown(silence['nearest_miss'])}")


@click.command("read")
@click.argument("ids", nargs=-1, required=True, type=click.IntRange(1))
@json_option
def read_command(ids: tuple[int, ...], as_json: bool) -> None:
    """Print whole the memories that an agent was given as lines.

    Example: hippocampus read 12 15
    """
    answer = Client.from_config().post("recall/open/", {"ids": ids})
    say(json.dumps(answer, indent=2) if as_json else "\n\n".join(map(_shown, answer["results"])))
    if answer["missing"]:
        raise click.ClickException(f"There is no memory {', '.join(map(str, answer['missing']))}.")


def _shown_line(lead: dict[str, Any]) -> str:
    why = lead.get("why", {}).get("likelihood")
    remark = f" ({lead['waiting']})" if lead["waiting"] else ""
    return f"[{lead['id']}] {lead['excerpt']}{remark}" + (f"\n  · {_plain(why)}" if why else "")


def _shown(result: dict[str, Any]) -> str:
    facts = [result["modified"][:10], f"by {result['author']}", result["trust"]]
    if result["status"] != "active":
        facts.append(f"{result['status'].upper()} {(result['status_at'] or '')[:10]}".rstrip())
    if result["review"] == "proposed":
        facts.append("not yet reviewed")
    facts += [f"DISPUTED by id {other}" for other in result.get("disputed_with", [])]
    facts += ["reported wrong"] * result["wrong"] + [*filter(None, [result.get("waiting")])]
    lines = [result["excerpt"] or result["description"]]
    lines += [f"· {name}: {_plain(value)}" for name, value in result.get("why", {}).items() if value]
    return f"{_title(result)}  {', '.join(facts)}\n" + textwrap.indent("\n".join(lines), "  ")


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(item)}" for name, item in value.items() if item not in (None, []))
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


@click.command("supersede")
@click.argument("old")
@click.argument("text", required=False)
@click.option("--by", "successor", metavar="NEW", help="A memory that exists already, in place of TEXT.")
@click.option("--name", help="The new memory's name.")
@_project_option
def supersede_command(
    old: str, text: str | None, successor: str | None, name: str | None, project: str | None
) -> None:
    """Replace the memory OLD (an id, a name or PROJECT/NAME) with TEXT. The old one stays in history.

    Example: hippocampus supersede ci-database "CI uses PostgreSQL 16"
    """
    if (text is None) == (successor is None):
        raise click.UsageError("Give either the new TEXT or --by NEW.")
    config = Config.load()
    client, project = Client.from_config(config), project or config.project_for()
    replaced = find_memory(client, old, project)
    # `supersede 12 34` means two memories: a single word is no memory's whole text.
    if text is None or (text != "-" and len(text.split()) == 1 and text.isascii()):
        new = find_memory(client, successor or text or "", project)
    else:
        fields = {field: replaced[field] for field in _INHERITED} | ({"name": name} if name else {})
        new = client.post("memories/", spool.masked({**fields, "body": _body(text)}))
    changed = client.post(f"memories/{replaced['id']}/supersede/", {"by": new["id"]})
    verb = (
        "is superseded"
        if changed["status"] == "superseded"
        else "will, once a reviewer agrees, be superseded"
    )
    click.echo(f"{_title(replaced)} {verb} by {_title(new)}.")
