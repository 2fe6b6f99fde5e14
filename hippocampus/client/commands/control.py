"""The developer's switches: `enrol`, `pause`, `resume` and `config`."""

import re
import time
from pathlib import Path

import click

from hippocampus.client import enrolment, withholding, writer
from hippocampus.client.config import OPTIONS, Config
from hippocampus.client.hooks import naming
from hippocampus.client.install.report import short
from hippocampus.client.repository import locate, normalise_remote

_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86400}
_VALUE_TYPES: dict[type, click.ParamType] = {
    bool: click.BOOL,
    int: click.IntRange(0, 2_500),
    str: click.STRING,
}


@click.command("enrol")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--project", help="Use this project, in every clone, instead of the one named after the remote."
)
@click.option("--owner", is_flag=True, help="Enrol every repository of this one's owner, future clones too.")
@click.option("--remote", help="Enrol a remote or an owner by name, such as github.com/acme.")
@click.option("--remove", is_flag=True, help="Take the folder, owner or remote out instead.")
@click.option("--list", "only_list", is_flag=True, help="Show what is enrolled, and change nothing.")
def enrol_command(
    folder: Path, project: str | None, owner: bool, remote: str | None, remove: bool, only_list: bool
) -> None:
    """Let hooks in FOLDER talk to the server. Nothing leaves any other folder.

    Example: hippocampus enrol --owner
    """
    config = Config.load()
    if only_list:
        pass
    elif owner or remote:
        _change_remotes(config, normalise_remote(remote) if remote else _owner_of(folder), remove)
    elif remove:
        enrolment.withdraw(config, folder)
    elif folder.is_dir():
        enrolment.enrol(config, locate(folder), project)
    else:
        raise click.BadParameter(f"{folder} does not exist.", param_hint="FOLDER")
    if not only_list:
        config.save()
        if not remove and (warning := naming.settle_enrolled(config)):
            click.echo(warning, err=True)
    lines = [f"folder    {short(path)} (project {config.project_for(path)})" for path in config.folders]
    lines += [f"remote    {name}" for name in config.remotes]
    lines += [f"kept out  {short(path)}" for path in config.excluded]
    click.echo("\n".join(lines) or "Nothing is enrolled.")


def _owner_of(folder: Path) -> str:
    owner = locate(folder).remote.rpartition("/")[0]
    if "/" not in owner:
        raise click.ClickException("This folder has no remote with an owner. Name one with --remote.")
    return owner


def _change_remotes(config: Config, name: str, remove: bool) -> None:
    if not name:
        raise click.BadParameter("Name a host and an owner, such as github.com/acme.", param_hint="--remote")
    if remove and name not in config.remotes:
        raise click.ClickException(f"{name} is not enrolled. `hippocampus enrol --list` shows what is.")
    if remove:
        config.remotes.remove(name)
    else:
        enrolment.enrol_remote(config, name)


@click.command("pause")
@click.argument("duration", default="1h")
def pause_command(duration: str) -> None:
    """Stop hooks, capture, the spool and the daily run for DURATION (default 1h).

    A conversation that goes on during a pause is never captured afterwards.

    Example: hippocampus pause 30m
    """
    match = re.fullmatch(
        r"(\d{1,4}(?:\.\d+)?) ?(?:(m)(?:in|inutes?)?|(h)(?:ours?)?|(d)(?:ays?)?)", duration.lower()
    )
    if not match:
        raise click.BadParameter("Write it as 30m, 2h or 7d.", param_hint="DURATION")
    config = Config.load()
    unit = match[2] or match[3] or match[4]
    config.saved["paused_until"] = round(time.time() + float(match[1]) * _UNIT_SECONDS[unit])
    config.save()
    withholding.note_pause(config.saved["paused_until"])
    click.echo(f"Paused until {withholding.pause_end(config)}. `hippocampus resume` ends it sooner.")


@click.command("resume")
def resume_command() -> None:
    """End a pause."""
    config = Config.load()
    click.echo("Resumed." if config.paused else "Not paused.")
    if config.saved.pop("paused_until", None):
        config.save()
        withholding.note_pause(time.time())


@click.command("config")
@click.argument("name", required=False, type=click.Choice(list(OPTIONS)), metavar="[NAME]")
@click.argument("value", required=False)
def config_command(name: str | None, value: str | None) -> None:
    """Show this machine's options, or show or set one.

    Example: hippocampus config private on
    """
    config = Config.load()
    if name is None:
        for option, (_, meaning) in OPTIONS.items():
            click.echo(f"{option:15} {_shown(config.option(option)):5} {meaning}")
        return
    if value is not None:
        value = writer.adopt(value) if name == "llm" else value
        options = config.saved.setdefault("options", {})
        default = OPTIONS[name][0]
        options[name] = _VALUE_TYPES[type(default)].convert(value, None, None)
        if options[name] == default:
            del options[name]
        config.save()
    click.echo(_shown(config.option(name)))


def _shown(value: bool | int | str) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
