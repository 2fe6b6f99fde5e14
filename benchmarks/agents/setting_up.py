"""Checks of `doctor` and `capture --past`, on what the real agent has written."""

from benchmarks.agents.developer import Checks, Developer
from benchmarks.harness import Server


def doctor_is_content(developer: Developer) -> Checks:
    lines = developer.laptop.run("doctor", cwd=developer.shop).stdout.splitlines()
    fine = [line for line in lines if line.startswith("ok")]
    yield (
        "`doctor` runs its hooks and finds its MCP entry",
        all(any(word in line for line in fine) for word in (" hooks", " MCP")),
    )


def earlier_session_is_found(server: Server, developer: Developer) -> Checks:
    laptop, host = developer.laptop, f"{developer.user}-vault"

    def is_stored() -> bool:
        return any(host in memory["body"] for memory in server.client().get("memories/").json()["results"])

    laptop.run("config", "capture", "off")
    developer.say(f"Never copy customer data to {host}, since it is not encrypted.")
    laptop.run("config", "capture", "on")
    was_stored = is_stored()
    laptop.run("capture", "--past", cwd=developer.shop)
    yield "`capture --past` reads a session that no hook captured", is_stored() and not was_stored
