import click

from hippocampus.client.config import Config
from hippocampus.client.http import Client
from hippocampus.client.lookup import find_memory
from memories.redaction import mask


@click.command("outcome")
@click.argument("memories", nargs=-1, metavar="[MEMORY]...")
@click.option("--helpful", "--good", "helpful", is_flag=True, help="It helped.")
@click.option("--wrong", "--bad", "wrong", is_flag=True, help="It was wrong.")
@click.option(
    "--irrelevant",
    is_flag=True,
    help="It was beside the point. It comes less often, and is not called wrong.",
)
@click.option("--note", default="", help="What was wrong, for its reviewers.")
@click.option("--session", default="", help="Take the last recall of this agent session.")
@click.option("--project", default="", help="Where to look for a name. Default: this repository's.")
def outcome_command(
    memories: tuple[str, ...],
    helpful: bool,
    wrong: bool,
    note: str,
    session: str,
    project: str,
    irrelevant: bool = False,
) -> None:
    """Say that a memory helped, was irrelevant or was wrong: by id or name, or else those of your last recall.

    Example: hippocampus outcome 42 --wrong --note "The port is 6432 now"
    """
    if helpful + wrong + irrelevant != 1:
        raise click.UsageError("Say either --helpful, --irrelevant or --wrong.")
    said = "helpful" if helpful else "wrong" if wrong else "irrelevant"
    config = Config.load()
    client = Client.from_config(config)
    # A server that does not know `irrelevant` must refuse it, and not take it for wrong.
    outcome = ({"outcome": said} if irrelevant else {"good": helpful}) | {"note": mask(note)}
    if memories:
        found = [find_memory(client, memory, project or config.project_for()) for memory in memories]
        results = [client.post(f"memories/{memory['id']}/outcome/", outcome) for memory in found]
    else:
        results = client.post("outcome/", outcome | {"session": session})["results"]
    for memory in results:
        effect = "It is out of recall until it is corrected or confirmed." if memory["wrong"] else ""
        click.echo(
            f"Recorded as {said}: {memory['project']}/{memory['name']} ({memory['id']}). {effect}".strip()
        )
