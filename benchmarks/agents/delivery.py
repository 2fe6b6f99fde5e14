"""Checks that notes reach an agent's model, and that what one agent is told reaches the next."""

from benchmarks.agents.developer import Checks, Developer
from benchmarks.agents.mock_model import DELEGATE, TASK
from benchmarks.harness import Server
from tests.laptop import eventually

_IN_INSTRUCTIONS = "Prices are kept in WHOLE-CENTS."
# The words in capitals are in no prompt or tool call, so only we can have put them in a request.
_MEMORIES: list[dict[str, object]] = [
    {"body": "Every change needs a CHANGELOG-FRAGMENT.", "pinned": True},
    {"body": "The staging deploy hangs on node-07 unless the BASTION-TUNNEL is open."},
    {
        "body": "A release takes the RELEASE-LOCK first.",
        "triggers": [{"kind": "command", "pattern": "git tag"}],
    },
    {"body": "Migrations need a ROLLBACK-SCRIPT.", "triggers": [{"kind": "file", "pattern": "db/*.sql"}]},
    {
        "body": "Fetch the FIXTURE-BUNDLE.",
        "triggers": [{"kind": "error", "pattern": "fixtures*no such file"}],
    },
    {"body": "Invoices are numbered by the LEDGER-SEQUENCE."},
    {"body": "The warehouse labels are printed on the ZEBRA-PRINTER."},
    {"body": _IN_INSTRUCTIONS, "pinned": True},
]
# What is said to an agent, what the next one is asked, and what its model must then be shown.
DECISIONS = [
    (
        "We decided to keep sessions in redis-04 for 45 minutes, because carts got lost.",
        "redis-04",
        "45 minutes",
    ),
    ("Never run the vacuum job on pg-11 before 22:00, since it blocks exports.", "pg-11", "before 22:00"),
    ("From now on, always upload builds to cdn-23 with gzip level 6.", "cdn-23", "gzip level 6"),
    ("Never restart the queue on mq-02 during payroll week, since jobs get lost.", "mq-02", "payroll week"),
    ("From now on, always sign images for registry-9 with the yellow key.", "registry-9", "yellow key"),
    (
        "We decided to rotate logs on search-31 every 6 hours, because the disk filled.",
        "search-31",
        "6 hours",
    ),
]


def store_memories(server: Server) -> None:
    # The session's start lists each note's line, so the line must not give the words away.
    memories = [
        {"project": "shop", "description": f"Note {number}", **memory}
        for number, memory in enumerate(_MEMORIES)
    ]
    server.client().post("memories/bulk/", json={"memories": memories}).raise_for_status()


def is_told(server: Server, developer: Developer) -> Checks:
    cli = developer.cli
    steps = [
        ("a command trigger", cli.shell("git tag v1"), "RELEASE-LOCK"),
        ("a file trigger", cli.write(developer.shop / "db/001.sql"), "ROLLBACK-SCRIPT"),
        ("an error trigger", cli.shell("ls fixtures"), "FIXTURE-BUNDLE"),
        ("an MCP search", cli.mcp("search_memory", query="how are invoices numbered"), "LEDGER-SEQUENCE"),
    ]
    instructions = developer.shop / cli.instruction_file
    for folder in (instructions.parent, developer.shop / "db"):
        folder.mkdir(exist_ok=True)
    instructions.write_text(f"- {_IN_INSTRUCTIONS}\n")
    requests = developer.say("Why does the staging deploy hang on node-07?", *(call for _, call, _ in steps))
    yield "a pinned rule reaches the model", "CHANGELOG-FRAGMENT" in requests[0]
    yield "one that its instruction file holds is not told again", requests[0].count("WHOLE-CENTS") == 1
    yield "the prompt's memory reaches the model", "BASTION-TUNNEL" in requests[0]
    for (name, _, words), before, after in zip(steps, requests, requests[1:], strict=False):
        yield f"{name} reaches the model, and no sooner", words in after and words not in before

    if resume := cli.resume("Go on."):
        again = developer.say("", command=resume)[0]
        yield (
            "resumed, it has the rule and its first prompt",
            "FRAGMENT" in again and "hang on node-07?" in again,
        )

    developer.say(
        "Go on.", cli.mcp("save_memory", name=developer.user, body=f"{cli.title} likes short commits.")
    )
    saved = server.client().get("memories/", params={"name": developer.user}).json()["results"]
    yield "what it saves lands in the repository's project", [one["project"] for one in saved] == ["shop"]

    developer.laptop.run("pause")
    last = developer.say("Why does the staging deploy hang on node-07?", steps[-1][1])[-1]
    developer.laptop.run("resume")
    yield (
        "nothing reaches it during a pause",
        not any(map(last.__contains__, ("BASTION-TUNNEL", "LEDGER-SEQUENCE"))),
    )


def is_held(developer: Developer) -> Checks:
    call = developer.cli.shell("git tag v2; touch ran")
    developer.laptop.run("config", "hold", "on")
    requests = developer.say("Go on.", call)
    developer.laptop.run("config", "hold", "off")
    has_run = (developer.shop / "ran").exists()
    yield "with `hold`, the note comes in place of the action", "RELEASE-LOCK" in requests[1] and not has_run


def subagent_is_told(developer: Developer) -> Checks:
    cli = developer.cli
    if start := cli.subagent(TASK):
        # The parent is told of the trigger first, which must not count for a subagent that can be told apart.
        before = [cli.shell("git tag v3")] if cli.names_subagent_in_tool_calls else []
        developer.say(DELEGATE, *before, start, of_subagent=(cli.shell("git tag v4"),))
        first, second = [*developer.model.subagent.requests, "", ""][:2]
        yield "a subagent gets the pinned rule", "CHANGELOG-FRAGMENT" in first
        if cli.shows_task_to_hooks:
            is_its_own = "ZEBRA-PRINTER" not in developer.model.main.requests[0]
            yield "a subagent gets the note that its task calls for", "ZEBRA-PRINTER" in first and is_its_own
        yield "a subagent gets a trigger's note", "RELEASE-LOCK" in second and "RELEASE-LOCK" not in first


def decision_travels(
    server: Server, giver: Developer, taker: Developer, decision: tuple[str, str, str]
) -> Checks:
    said, subject, value = decision
    giver.say(said)
    reviewer = server.client()

    def captured() -> list[int]:
        return [
            memory["id"] for memory in reviewer.get("memories/").json()["results"] if value in memory["body"]
        ]

    ids = eventually(captured)
    question = f"What is our rule for {subject}?"
    yield "its decision is captured", bool(ids)
    yield f"{taker.cli.title} is not told before review", value not in taker.say(question)[0]
    for memory_id in ids:
        reviewer.post(f"memories/{memory_id}/approve/").raise_for_status()
    yield f"{taker.cli.title} is told after review", value in taker.say(question)[0]
