"""`init` and `uninstall`."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import click

from hippocampus.client import backlog, enrolment, importing, spool, withholding, writer
from hippocampus.client.config import Config, config_path, has_spooled_writes, home, state_path
from hippocampus.client.hooks import AGENTS, naming
from hippocampus.client.http import Client, ClientError
from hippocampus.client.install import old_hooks, schedules
from hippocampus.client.install.agents import all_agents, found_agents
from hippocampus.client.install.edits import EditError
from hippocampus.client.install.instructions import instruction_edits
from hippocampus.client.install.report import Report, short
from hippocampus.client.lessons import learn
from hippocampus.client.local_notes import LocalNotes
from hippocampus.client.repository import Repository, locate

_LOGIN_KEYS = ("url", "token")
_SET_UP_KEYS = ("folders", "remotes", "projects", "named_by_server", "installed", "login_saved_by_init")


@click.command("init")
@click.option(
    "--scan",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Set up every repository in this folder, three levels deep.",
)
@click.option("--project", help="Use this project instead of the one named after the remote.")
@click.option("--agent", "agents", multiple=True, type=click.Choice(AGENTS), help="Connect only this agent.")
@click.option("--no-hooks", is_flag=True, help="Install no hooks or plugin.")
@click.option("--no-mcp", is_flag=True, help="Add no MCP entries.")
@click.option("--no-schedule", is_flag=True, help="Don't schedule the daily run.")
@click.option("--no-learn", is_flag=True, help="Don't learn from the git history.")
@click.option("--import-notes/--no-import-notes", default=None, help="Import Claude Code's notes, unasked.")
@click.option(
    "--remove-old-hooks/--keep-old-hooks", default=None, help="Remove the hooks of Hippocampus 0.4, unasked."
)
@click.option(
    "--llm",
    metavar="VALUE",
    help="Let this model write notes from your sessions, unasked: agent, command:PROGRAM, off and so on.",
)
@click.option("--dry-run", is_flag=True, help="Print what would change, and change nothing.")
def init_command(
    scan: Path | None,
    project: str | None,
    agents: tuple[str, ...],
    no_hooks: bool,
    no_mcp: bool,
    no_schedule: bool,
    no_learn: bool,
    import_notes: bool | None,
    dry_run: bool,
    llm: str | None = None,
    remove_old_hooks: bool | None = None,
) -> None:
    """Enrol this repository and connect the agents on this machine. Safe to run again.

    Example: hippocampus init --scan ~/code
    """
    if scan and project:
        raise click.UsageError("--project names one repository's project, so it cannot go with --scan.")
    if llm is None:
        llm = _ask_for_writer(Config.load(), dry_run=dry_run)
    # After the question: while it was open, another terminal may have paused or enrolled.
    config, report = Config.load(), Report(dry_run=dry_run)
    repositories = _repositories(config, scan)
    _set_writer(config, report, llm)
    _save_settings(config, report, repositories, project, learns=not no_learn)
    for repository in repositories:
        for edit in instruction_edits(Path(repository.root), config.project_for(repository.root)):
            report.apply(edit, "the")
    if remove_old_hooks or (remove_old_hooks is None and not no_hooks):
        _offer_to_remove_old_hooks(report, ask=not remove_old_hooks)
    _connect_agents(config, report, agents, hooks=not no_hooks, mcp=not no_mcp)
    if not no_schedule:
        _schedule(report)
    if not config.connected:
        click.echo("Not logged in: run `hippocampus login URL`, then this again for the rest.")
    elif config.paused:
        click.echo("Paused, so nothing is learnt or imported now.")
    else:
        for repository in repositories:
            if import_notes is not False:
                _offer_notes(config, report, repository, ask=import_notes is None)
            if repository.is_git and not no_learn:
                _learn(report, repository)
    report.finish()


def _repositories(config: Config, scan: Path | None) -> list[Repository]:
    found = list(enrolment.scan(scan.resolve())) if scan else [locate()]
    if not found:
        click.echo(f"No repository in {scan}, or in the {enrolment.SCAN_DEPTH} levels below it.")
    chosen = []
    for repository in found:
        if enrolment.is_too_wide(repository):
            click.echo(f"Not enrolling {repository.root}: it holds everything. Run this in a repository.")
        elif scan and any(Path(repository.root).is_relative_to(folder) for folder in config.excluded):
            click.echo(f"Not enrolling {short(repository.root)}: you have kept it out.")
        else:
            chosen.append(repository)
    return chosen


def _ask_for_writer(config: Config, *, dry_run: bool) -> str | None:
    if config.saved.get("installed") or config.option("llm"):
        return None  # It asks once. From then on, `doctor` says how things stand.
    if not dry_run and sys.stdin.isatty() and _consents(config):
        return "agent"
    click.echo(f"No model writes notes from your sessions. {writer.HOW_TO_TURN_ON}")
    return None


def _set_writer(config: Config, report: Report, given: str | None) -> None:
    if given is not None and (chosen := writer.adopt(given, dry_run=report.dry_run)) != config.option("llm"):
        config.saved.setdefault("options", {})["llm"] = chosen
        report.changed(f"llm is now {chosen}")


def _consents(config: Config) -> bool:
    click.echo(
        "After each session, your own agent can write down what the team should keep from it. Without that,\n"
        "little is captured. It runs on your login and spends your own quota: one or two calls for a session\n"
        f"or for a repository's new commits, and at most {config.option('llm_daily_calls')} a day.\n"
        "It reads the masked dialogue; the server gets only the notes."
    )
    return click.confirm("Let your agent write notes?")


def _save_settings(
    config: Config, report: Report, repositories: list[Repository], project: str | None, *, learns: bool
) -> None:
    new = [repository for repository in repositories if enrolment.enrol(config, repository, project)]
    if not report.dry_run and (warning := naming.settle_enrolled(config)):
        click.echo(warning, err=True)
    for repository in new:
        report.changed(f"enrolled {short(repository.root)} as project {config.project_for(repository.root)}")
    if config.connected and not config.saved.get("token"):
        # Desktop agents and the scheduler don't see this shell's variables.
        config.saved |= {"url": config.url, "token": config.token, "login_saved_by_init": True}
        report.changed(f"{short(config_path())}: saved the login from the environment")
    if not learns and config.option("learn"):
        config.saved.setdefault("options", {})["learn"] = False
        report.changed("the daily run does not learn from git (`hippocampus config learn on` undoes that)")
    config.saved["installed"] = True
    if not report.dry_run:
        config.save()


def _connect_agents(
    config: Config, report: Report, names: tuple[str, ...], *, hooks: bool, mcp: bool
) -> None:
    agents = [agent for agent in all_agents(config) if agent.name in names] or found_agents(config)
    if not agents:
        click.echo("Found no agent's settings folder. Start your agent once, or name it with --agent.")
    for agent in agents:
        if hooks and report.apply(agent.hooks, agent.title) and agent.trust_advice:
            click.echo(agent.trust_advice)
        for edit in agent.all_mcp if mcp and config.url else ():
            report.apply(edit, agent.title)


def _offer_to_remove_old_hooks(report: Report, *, ask: bool) -> None:
    edit = old_hooks.removal()
    try:
        if not (scripts := ", ".join(old_hooks.installed_scripts())):
            return
        found = f"The hooks of Hippocampus 0.4 are still installed ({scripts}). {old_hooks.WHY_REMOVE}"
        if ask and (report.dry_run or not sys.stdin.isatty()):
            click.echo(f"{found} `hippocampus init --remove-old-hooks` removes them.")
        elif not ask or click.confirm(f"{found} Remove them?", default=True):
            edit.apply(dry_run=report.dry_run)
            report.changed(f"{short(edit.path)}: removed the hooks of 0.4 ({scripts})")
    except EditError as error:
        # Unless it was asked for, installing our own hooks reports this file.
        if not ask:
            report.failed(str(error))


def _schedule(report: Report) -> None:
    schedule = schedules.for_platform()
    try:
        if not schedule.is_current():
            if not report.dry_run:
                schedule.install()
            report.changed(f"{schedule.name}: scheduled `hippocampus daily` at {schedules.TIME}")
    except schedules.ScheduleError as error:
        click.echo(f"No daily run is scheduled: {error}. Run `hippocampus daily` some other way.", err=True)


def _offer_notes(config: Config, report: Report, repository: Repository, *, ask: bool) -> None:
    notes = LocalNotes(repository)
    if not (notes.are_news() if ask else notes.paths):
        return
    found = f"Claude Code has {len(notes.paths)} note(s) on {short(repository.root)}"
    if ask and (report.dry_run or not sys.stdin.isatty()):
        click.echo(f"{found}. `hippocampus init --import-notes` proposes them to the team.")
    elif report.dry_run:
        report.changed(f"imported {short(notes.folder)}")
    elif ask and not click.confirm(f"{found}. Propose them to the team?"):
        notes.mark_offered()
    else:
        try:
            client = Client.from_config(config, timeout=importing.TIMEOUT_SECONDS)
            result = importing.import_path(client, notes.folder, project=config.project_for(repository.root))
        except click.ClickException as error:
            click.echo(f"The notes were not imported: {error.message}", err=True)
        else:
            notes.mark_offered()
            report.changed(f"imported {short(notes.folder)}: {result}")


def _learn(report: Report, repository: Repository) -> None:
    if report.dry_run:
        click.echo(f"Would learn from the git history of {short(repository.root)}")
        return
    try:
        if count := learn(Path(repository.root), days=365):
            report.changed(f"learnt {count} lesson(s) from the git history of {short(repository.root)}")
    except click.ClickException as error:
        click.echo(f"Nothing learnt from {short(repository.root)} yet: {error.message}", err=True)


@click.command("uninstall")
@click.option("--logout", is_flag=True, help="End the saved login, and forget the options as well.")
@click.option("--dry-run", is_flag=True, help="Print what would change, and change nothing.")
def uninstall_command(logout: bool, dry_run: bool) -> None:
    """Take back all that `init` did on this machine. Memories stay on the server."""
    config, report = Config.load(), Report(dry_run=dry_run)
    if not dry_run:
        spool.flush()
    for agent in all_agents(config):
        for edit in (*agent.all_mcp, agent.hooks):
            report.revert(edit, agent.title)
    for folder in dict.fromkeys([*config.folders, *config.excluded]):
        for edit in instruction_edits(Path(folder), ""):
            report.revert(edit, "the")
    _unschedule(report)
    # After a failure, the next try still needs to know what was done and where.
    if not report.failures:
        if logout and config.saved.get("token") and not dry_run:
            _revoke(config.saved.get("url", ""), config.saved["token"])
        _forget(config, report, logout=logout)
    report.finish()


def _unschedule(report: Report) -> None:
    schedule = schedules.for_platform()
    try:
        if schedule.is_present():
            if not report.dry_run:
                schedule.remove()
            report.changed(f"{schedule.name}: removed the daily run")
    except schedules.ScheduleError as error:
        click.echo(f"The schedule was not checked: {error}.", err=True)


def _revoke(url: str, token: str) -> None:
    try:
        if Client(url, token, timeout=10).post("machines/logout/").get("revoked"):
            click.echo("The server has revoked the token.")
        else:
            click.echo(f"The token was made by hand, so it still works. Revoke it at {url}/tokens/.")
    except ClientError as error:
        if error.status != 401:
            click.echo(f"The token may still work: revoke it at {url}/machines/. {error.message}", err=True)


def _forget(config: Config, report: Report, *, logout: bool) -> None:
    forgets_login = logout or config.saved.get("login_saved_by_init")
    if config.folders or config.remotes:
        report.changed("nothing is enrolled any more")
    if config.saved.get("token") and forgets_login:
        report.changed("forgot the login")
    elif config.saved.get("token"):
        click.echo("The login stays; --logout ends it.")
    if report.dry_run:
        return
    if waiting := backlog.waiting():
        click.echo(f"{len(waiting)} session(s) that waited for the model are not captured.")
    if kept := withholding.records():
        click.echo(f"The record of which conversations stay uncaptured is kept in {short(state_path())}.")
    if has_spooled_writes() or spool.refused():
        click.echo(f"Writes that the server does not have are kept in {short(state_path('spool'))}.")
        kept.add(Path(state_path("spool")))
    _empty(Path(state_path()), kept)
    config.saved.get("options", {}).pop("learn", None)
    dropped = list(config.saved) if logout else [*_SET_UP_KEYS, *(_LOGIN_KEYS if forgets_login else ())]
    config.saved = {key: value for key, value in config.saved.items() if value and key not in dropped}
    if config.saved.keys() - {"format"}:
        config.save()
    else:
        for name in ("config.json", ".gitignore"):
            Path(home(), name).unlink(missing_ok=True)
    for folder in (Path(state_path()), Path(home())):
        with suppress(OSError):  # It is gone, or not empty.
            folder.rmdir()


def _empty(folder: Path, kept: set[Path]) -> None:
    for path in set(folder.glob("*")) - kept:
        if any(one.is_relative_to(path) for one in kept):
            _empty(path, kept)
        else:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
