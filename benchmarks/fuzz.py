"""Seeded fuzzing of our own parsers: each may refuse its input, but must not crash or hang."""

import json
import os
import random
import signal
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import django

Parser = Callable[[random.Random], object]

_CPU_SECONDS = 5
_PIECES = (
    *(
        "---\n",
        "\n",
        "\r\n",
        "\t",
        " ",
        ": ",
        "- ",
        "## ",
        "```",
        "`",
        "[[",
        "]]",
        "[",
        "](",
        "{",
        "}",
        '"',
        "'",
        "\\",
    ),
    *(
        "*",
        "<!--",
        "-->",
        "<",
        "|",
        ">",
        "@",
        "#",
        "=",
        ".",
        "/",
        "://",
        "-",
        "_",
        "0",
        "a",
        "é",
        "界",
        "🚀",
        "\u202e",
    ),
    *("\ufeff", "password", "never ", "not ", "2026-02-30", "9" * 30, "User: ", "Assistant: ", "-----BEGIN "),
)
_ODD_VALUES = (
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    "",
    "\x00",
    "\ud800",
    "x" * 5000,
    [],
    [[]],
    [None],
    {},
    {"": {}},
)
_NOTE = """---
name: deploy
description: "when: nightly"
tags: [ops, "a, b"]
globs: **/*.py
metadata:
  type: project
  status: pending
  modified: 2026-05-04
---
# Deploys

- Never deploy on Friday; use `make release --force` on node-07:5432, as [[shop/runbook|this]] says.
- We replaced Redis 6 with NATS on 3 May 2026. The password=hunter2 is in postgres://app:hunter2@db/x.

User: no, always use pnpm instead of npm
Assistant: Understood, I will use pnpm.
"""
_SAID = "From now on, never run migrations on Friday."
_NODE = {
    "author": {"role": "user"},
    "create_time": 1.7e9,
    "content": {"content_type": "text", "parts": [_SAID]},
}
_EXPORTS = (
    [
        {
            "id": "c",
            "title": "t",
            "current_node": "a",
            "mapping": {"a": {"message": _NODE, "parent": None, "children": []}},
        }
    ],
    [
        {
            "uuid": "c",
            "name": "t",
            "chat_messages": [{"sender": "human", "content": [{"type": "text", "text": _SAID}]}],
        }
    ],
    [{"conversations_memory": _NOTE, "project_memories": {"p": _SAID}}],
    {"memories": [{"content": _SAID, "name": "n", "project": "p", "body": _NOTE, "tags": ["a"]}]},
)
_TRANSCRIPT = [
    {
        "type": "user",
        "promptSource": "typed",
        "timestamp": "2026-05-04T09:30:00Z",
        "message": {"content": _SAID},
    },
    {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}}]},
    },
    {
        "type": "user",
        "message": {
            "content": [
                {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": "Exit code 1"}
            ]
        },
    },
    {
        "type": "event_msg",
        "payload": {
            "type": "item_completed",
            "item": {"type": "UserMessage", "content": [{"type": "text", "text": _SAID}]},
        },
    },
    {"info": {"role": "user", "time": {"created": 1}}, "parts": [{"type": "text", "text": _SAID}]},
]
_USER = {"login": "someone", "type": "User"}
_ITEM = {
    "id": 1,
    "number": 1,
    "title": "t",
    "body": "/remember this",
    "user": _USER,
    "updated_at": "2026-05-04T09:30:00Z",
}
_GITHUB = {
    "action": "created",
    "repository": {"id": 1, "full_name": "a/b", "private": False},
    "issue": _ITEM,
    "comment": _ITEM,
}
_FILE_NAMES = (
    "note.md",
    "CLAUDE.md",
    "MEMORY.md",
    "rule.mdc",
    ".cursorrules",
    "list.txt",
    "a.instructions.md",
)


def odd_text(chance: random.Random) -> str:
    """A good note with pieces cut out and put in. Long runs of one piece are what makes a pattern backtrack."""
    text = _NOTE
    for _ in range(chance.randrange(1, 8)):
        at = chance.randrange(len(text) + 1)
        piece = "".join(chance.choices(_PIECES, k=chance.randrange(1, 4)))
        repeats = 20_000 // len(piece) if chance.random() < 0.05 else 1
        text = text[:at] + piece * repeats + text[at + chance.choice((0, 0, 1, 20)) :]
    return text


def odd_json(value: Any, chance: random.Random) -> Any:
    if chance.random() < 0.06:
        return odd_text(chance) if chance.random() < 0.2 else chance.choice(_ODD_VALUES)
    if isinstance(value, dict):
        return {key: odd_json(item, chance) for key, item in value.items() if chance.random() > 0.03}
    return [odd_json(item, chance) for item in value] if isinstance(value, list) else value


def odd_bytes(text: str, chance: random.Random) -> bytes:
    data = text.encode(chance.choice(("utf-8", "utf-8", "utf-8", "utf-8-sig", "utf-16")), "replace")
    at = chance.randrange(len(data) + 1)
    return chance.choice((data, data, data, data[:at], data[:at] + chance.randbytes(3) + data[at:]))


def parsers(scratch: Path) -> Iterator[tuple[str, Parser, tuple[type[Exception], ...]]]:
    """Each parser, with the errors by which it refuses."""
    from api import bodies
    from connectors.capture import extract
    from connectors.formats.documents import Unreadable
    from connectors.formats.sources import open_tree
    from connectors.formats.transcripts import Transcript, TranscriptError
    from connectors.github import events
    from connectors.importing.reading import Reading
    from connectors.slack import markup
    from connectors.sources.payload import Payload
    from hippocampus.web.markdown import to_html
    from memories import fields, frontmatter, links, merging, names, redaction
    from memories.errors import Refusal
    from memories.progress import proof, replacements, tasks
    from memories.search import dates, sections, terms
    from memories.upkeep.conflicts import claims

    def file(name: str, text: str, chance: random.Random) -> Path:
        (scratch / name).write_bytes(odd_bytes(text, chance))
        return scratch / name

    def imported(path: Path) -> object:
        with ExitStack() as stack:
            return list(Reading(open_tree(path, stack, upload_name=path.name)))

    def export(chance: random.Random) -> object:
        name = chance.choice(("conversations.json", "memories.json", "export.jsonl"))
        return imported(file(name, json.dumps(odd_json(chance.choice(_EXPORTS), chance)), chance))

    def transcript(chance: random.Random) -> object:
        lines = "".join(f"{json.dumps(odd_json(line, chance))}\n" for line in _TRANSCRIPT)
        return extract(
            Transcript(file("transcript", lines if chance.random() < 0.6 else odd_text(chance), chance))
        )

    def memory_fields(chance: random.Random) -> object:
        return fields.clean({chance.choice(fields.WRITABLE): chance.choice((*_ODD_VALUES, odd_text(chance)))})

    on_text: dict[str, Callable[[str], object]] = {
        "front matter": frontmatter.split,
        "secret masking": redaction.mask,
        "names and links": lambda text: (names.slug(text), names.file_name(text), links.written_in(text)),
        "search terms": lambda text: (terms.index_terms(text), sections.split(text), dates.named_in(text)),
        "Markdown": lambda text: to_html(text, lambda name: None),
        "merging": lambda text: merging.merge_text(_NOTE, text, f"{_NOTE}more"),
        "conflict claims": lambda text: claims.read_note("name", "", text),
        "proof": lambda text: proof.find_proof(tasks.read_pending("replace-redis", "", text[:2000]), text),
        "migration commits": lambda text: replacements.read_replacement(text[:2000]),
        "Slack markup": markup.to_markdown,
    }
    for name, parse in on_text.items():
        yield name, lambda chance, parse=parse: parse(odd_text(chance)), ()
    yield "JSON bodies", lambda chance: bodies.parse_json(odd_bytes(json.dumps(_GITHUB), chance)), (Refusal,)
    yield "memory fields", memory_fields, (Refusal,)
    yield (
        "text files",
        lambda chance: imported(file(chance.choice(_FILE_NAMES), odd_text(chance), chance)),
        (Unreadable,),
    )
    yield "chat exports", export, (Unreadable,)
    yield "transcripts and capture", transcript, (TranscriptError,)
    yield (
        "GitHub events",
        lambda chance: events.read("1", "issue_comment", Payload(odd_json(_GITHUB, chance))),
        (Refusal,),
    )


class Hang(BaseException):
    """Not an Exception, so that no parser catches it."""


def _time_is_up(*signal_details: object) -> None:
    raise Hang(f"over {_CPU_SECONDS} s of CPU")


@click.command(help=__doc__)
@click.option("--cases", default=500, help="For each parser.")
@click.option("--seed", default=1)
def main(cases: int, seed: int) -> None:
    signal.signal(signal.SIGVTALRM, _time_is_up)
    total_faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"DJANGO_SETTINGS_MODULE": "hippocampus.settings", "HIPPOCAMPUS_DATA": scratch}
        django.setup()
        for name, parse, refusals in parsers(Path(scratch)):
            refused = faults = slowest = 0
            for case in range(cases):
                started = time.process_time()
                signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
                try:
                    parse(random.Random(f"{seed} {name} {case}"))
                except refusals:
                    refused += 1
                except (Exception, Hang):
                    faults += 1
                    print(
                        f"{name}, case {case}:",
                        traceback.format_exc(-3)[-700:] if faults < 3 else "",
                        sep="\n",
                    )
                finally:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                slowest = max(slowest, round((time.process_time() - started) * 1000))
            print(f"{name}: {cases} cases, {refused} refused, {faults} faults, the slowest {slowest} ms")
            total_faults += faults
    raise SystemExit(bool(total_faults))


if __name__ == "__main__":
    main()
