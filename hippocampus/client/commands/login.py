"""`login`: get a token for this machine and save it."""

import os
import secrets
import sys
import time
import webbrowser
from collections import Counter
from urllib.parse import urlencode

import click

from hippocampus.client import backlog, machine, spool
from hippocampus.client.config import Config, config_path, normalise_url
from hippocampus.client.hooks import problems
from hippocampus.client.http import Client, ClientError
from hippocampus.client.install.agents import found_agents
from hippocampus.client.install.edits import EditError
from hippocampus.client.install.report import Report, short

_PATIENCE_SECONDS = 600


@click.command("login")
@click.argument("url", required=False)
@click.option("--token", help="Use this token instead of the browser; - reads it from standard input.")
@click.option("--no-browser", is_flag=True, help="Only print the link, to open on any device.")
def login_command(url: str | None, token: str | None, no_browser: bool) -> None:
    """Connect this machine to the server at URL, through the browser or with a token.

    Example: hippocampus login https://memory.example.com
    """
    url = normalise_url(url or Config.load().url)
    if not url:
        raise click.UsageError("Give the server's address: hippocampus login URL")
    anonymous = Client(url)
    if anonymous.is_exposed:
        click.echo(
            "This address is not https, so the token and your prompts will travel unencrypted.", err=True
        )
    if token == "-":
        token = click.prompt("Token", hide_input=True) if _is_terminal() else sys.stdin.readline()
    elif token is None and normalise_url(os.environ.get("HIPPOCAMPUS_URL") or url) == url:
        token = os.environ.get("HIPPOCAMPUS_TOKEN") or None
    token = (_token_by_browser(anonymous, no_browser) if token is None else token).strip()
    if not token:
        raise click.BadParameter("The token is empty.", param_hint="--token")
    client, described = Client(url, token), {"machine": machine.describe()}
    who = client.post("machines/check/", described)

    config = Config.load()  # Only now: during the wait, another terminal may have paused or enrolled.
    former = config.saved.get("token") if config.saved.get("url") == url else None
    config.saved |= {"url": url, "token": token, "login_saved_by_init": False}
    config.save()
    # Only now that the new one is saved.
    if former and former != token:
        try:
            client.post("machines/check/", {**described, "replaces": former})
        except ClientError as error:
            click.echo(f"The former token may still work: revoke it at {url}/machines/. {error}", err=True)
    problems.mark_healthy(at_once=True)
    click.echo(f"Logged in to {url} as {who['user']}. The token is in {short(config_path())}.")
    if (config.url, config.token) != (url, token):
        click.echo("HIPPOCAMPUS_URL or HIPPOCAMPUS_TOKEN is set, and overrides this login.", err=True)
    else:
        _renew_mcp_entries(config)
        _offer_to_readdress(url)
    if not config.folders:
        click.echo("Next, run `hippocampus init` in a repository.")


def _offer_to_readdress(url: str) -> None:
    """Only the person knows whether this is the same team's server at a new address."""
    addresses = Counter([*spool.addresses(), *(entry.url for entry in backlog.waiting())])
    for former in sorted(addresses.keys() - {url}):
        found = f"{addresses[former]} unsent write(s) or session(s) wait for {former}."
        if not _is_terminal():
            click.echo(f"{found} If that server has moved here, log in at a terminal to send them along.")
        elif click.confirm(f"{found} Has that server moved here, so that they should follow?"):
            spool.readdress(former, url)
            backlog.readdress(former, url)


def _is_terminal() -> bool:
    return sys.stdin.isatty()


def _token_by_browser(client: Client, no_browser: bool) -> str:
    described = machine.describe()
    request = {"secret": secrets.token_urlsafe(32), "machine": described, "retires_old": True}
    code = client.post("machines/login/", request)["code"]
    link = f"{client.url}/connect/?{urlencode({'code': code, 'machine': described['name']})}"
    click.echo(f"Open {link}\nand check that the page shows the code {code}. Waiting…")
    if not no_browser and (sys.stdout.isatty() or os.environ.get("BROWSER")) and _has_desktop():
        webbrowser.open(link)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(1)
        try:
            if token := client.post("machines/login/", request)["token"]:
                return token
        except ClientError as error:
            if not error.is_temporary:
                raise
    raise click.ClickException("Nobody confirmed the code in time. Run `hippocampus login` again.")


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser over our own output."""
    return sys.platform != "linux" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))


def _renew_mcp_entries(config: Config) -> None:
    report = Report()
    for agent in found_agents(config) if config.saved.get("installed") else []:
        try:
            for entry in agent.all_mcp:
                if entry.is_present():
                    report.apply(entry, agent.title)
        except EditError as error:
            report.failed(str(error))
