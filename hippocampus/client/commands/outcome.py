import click

from hippocampus.client.config import Config
from hippocampus.client.http import Client
from hippocampus.client.lookup import find_memory
from memories.redaction import mask


@click.command("outcome")
@click.argument("memories", nargs=-1, metavar="[MEMORY]...")
@click.option("--helpful", "--good", "helpful", is_flag=True, help="It helped.")
@click.option("--wrong", "--bad", "wrong", is_flag=True, help="It was wrong.")
@click.option("--note", default="", help="What was wrong, for its reviewers.")
@click.option("--session", default="", help="Take the last recall of this agent session.")
@click.option("--project", default="", help="Where to look for a name. Default: this repository's.")
def outcome_command(
    memories: tuple[str, ...], helpful: bool, wrong: bool, note: str, session: str, project: str
) -> None:
    """Say that a memory helped or was wrong: by id or name, or else those of your last recall.

    Example: hippocampus outcome 42 --wrong --note "The port is 6432 now"
    """
    if helpful == wrong:
        raise click.UsageError("Say either --helpful or --wrong.")
    config = Config.load()
    client = Client.from_config(config)
    outcome = {"good": helpful, "note": mask(note)}
    if memories:
        found = [find_memory(client, memory, project or config.project_for()) for memory in memories]
        results = [client.post(f"memories/{memory['id']}/outcome/", outcome) for memory in found]
    else:
        results = client.post("outcome/", outcome | {"session": session})["results"]
    for memory in results:
        effect = "It is out of recall until it is corrected or confirmed." if memory["wrong"] else ""
        said = "helpful" if helpful else "wrong"
        click.echo(
            f"Recorded as {said}: {memory['project']}/{memory['name']} ({memory['id']}). {effect}".strip()
        )
