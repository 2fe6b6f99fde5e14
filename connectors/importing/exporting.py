"""Memories, as the REST API gives them, in forms that `import` reads back whole."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from connectors.formats.notes import EXPORT_VERSION
from connectors.formats.rules import RULE_TAG
from memories import field_table, frontmatter, names
from memories.field_table import Kind, Use
from memories.markdown_text import with_block

RULES_START, RULES_END = "<!-- hippocampus:rules:start -->", "<!-- hippocampus:rules:end -->"

Record = dict[str, Any]

_EXPORTED = ("id", "project", *field_table.names(Use.EXPORT), "superseded_by", "author")
_EVEN_IF_EMPTY = ("description", *field_table.names(Use.EXPORT, Kind.FLAG))
_RULES_BLOCK = re.compile(rf"{RULES_START}(?:(?!{RULES_START}).)*?{RULES_END}", re.DOTALL)


def record(memory: Record) -> Record:
    # An older server has fewer fields.
    given = {name: memory[name] for name in _EXPORTED if name in memory and name != "body"}
    kept = {name: value for name, value in given.items() if value or name in _EVEN_IF_EMPTY}
    return {"format_version": EXPORT_VERSION, **kept, "body": memory["body"]}


def json_line(memory: Record) -> str:
    # Escaped, since some readers of JSON Lines end a line at these.
    line = json.dumps(record(memory), ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def markdown_files(memories: Iterable[Record]) -> Iterator[tuple[str, str]]:
    """Each memory's path and text. No two paths are the same, even where letter case is ignored."""
    taken: set[str] = set()
    for memory in memories:
        fields = record(memory)
        top = {name: fields.pop(name) for name in ("name", "description")}
        body = fields.pop("body")
        stem = f"{names.file_name(memory['project'])}/{names.file_name(memory['name'])}"
        if names.fold(stem) in taken:
            stem += f"~{memory['id']}"
        taken.add(names.fold(stem))
        yield f"{stem}.md", frontmatter.render(top, {"node_type": "memory", **fields}, body)


def is_rule(memory: Record) -> bool:
    """Approved, in force on every branch, and meant to be followed."""
    in_force = memory["status"] == "active" and memory["trust"] != "stale" and not memory.get("wrong")
    is_teams = memory["review"] == "approved" and not memory["private"] and not memory.get("branch")
    return (
        in_force
        and is_teams
        and (memory["type"] == "feedback" or memory["pinned"] or RULE_TAG in memory["tags"])
    )


def rules_block(project: str, rules: Sequence[Record]) -> str:
    """The rules under their headings, between markers that a later export replaces and an import skips."""
    topics: dict[str, list[str]] = {"": []}
    for rule in rules:
        heading = re.match(r"## (.+)\n\n", rule["body"])
        text = rule["body"][heading.end() if heading else 0 :].strip()
        if not text.startswith(("- ", "* ")):
            text = "- " + re.sub(r"\n(?=.)", "\n  ", text)
        if globs := [f"`{trigger['pattern']}`" for trigger in rule["triggers"] if trigger["kind"] == "file"]:
            text += f"\n\n  Applies to {', '.join(globs)}."
        topics.setdefault(heading[1] if heading else "", []).append(text)
    parts = [
        "## Team rules",
        f"Approved in the Hippocampus project `{project}`. Change them there, not here.",
    ]
    for topic, texts in topics.items():
        parts += filter(None, [topic and f"### {topic}", "\n".join(texts)])
    # No memory's text may end the block.
    inside = "\n\n".join(parts).replace("<!-- hippocampus:", "&lt;!-- hippocampus:")
    return f"{RULES_START}\n{inside}\n\n{RULES_END}"


def with_rules_block(text: str, block: str) -> str:
    return with_block(text, block, _RULES_BLOCK)
