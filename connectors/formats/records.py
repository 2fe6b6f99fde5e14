"""Memories as JSON: our own JSON Lines export, and the lists that other tools write."""

from collections.abc import Iterator
from typing import Any

from connectors.formats import jsonstream, lists, notes
from connectors.formats.documents import (
    Document,
    Entry,
    Item,
    Omission,
    Unreadable,
    dict_of,
    failure,
    list_of,
    summary,
    text_of,
)
from connectors.formats.sources import Source
from memories.names import text_digest
from memories.redaction import mask


def read_lines(source: Source) -> Iterator[Item]:
    for number, record in jsonstream.lines(source):
        yield _item(source, f"line {number}", record)


def read_array(source: Source) -> Iterator[Item]:
    number = 0
    for item in jsonstream.items(source):
        wrapped = dict_of(item).get("memories", dict_of(item).get("results"))
        if isinstance(dict_of(item).get("entities"), list):
            wrapped = item["entities"] + list_of(item.get("relations"))
        for record in wrapped if isinstance(wrapped, list) else [item]:
            number += 1
            yield _item(source, f"item {number}", record)


def _item(source: Source, place: str, record: Any) -> Item:
    label = f"{source.path}: {place}"
    if isinstance(record, Unreadable):
        return failure(label, record)
    fields = {key.lower(): value for key, value in dict_of(record).items()}
    if reason := notes.why_left_out(fields):
        return Omission(label, reason)
    if text_of(fields.get("body")).strip():
        entry = notes.entry_of(fields, fields["body"])
        return Document(
            label,
            f"record:{entry.slot or text_digest(fields['body'])}",
            source.origin,
            [entry],
            project=text_of(fields.get("project")),
            ref=str(fields.get("id") or ""),
            successor_ref=str(fields.get("superseded_by") or ""),
        )
    if entry_of_graph := _graph_entry(fields):
        return Document(label, f"graph:{entry_of_graph.slot}", source.origin, [entry_of_graph])
    # A bare list of statements is what assistants keep about their user.
    text = text_of(record) or text_of(fields.get("content") or fields.get("text") or fields.get("memory"))
    if statement := lists.entry_of(text, source.origin, private=True):
        return Document(label, f"statement:{text_digest(text)}", source.origin, [statement])
    return failure(label, "it has no text in 'body' or 'content'")


def _graph_entry(fields: dict[str, Any]) -> Entry | None:
    """An entity or a relation of the knowledge graph that MCP's reference memory server keeps."""
    ends = [text_of(fields.get(name)).strip() for name in ("from", "relationtype", "to")]
    if all(ends):
        start, relation, end = ends[0], ends[1].replace("_", " "), ends[2]
        fields = {
            "description": summary(mask(f"{start} {relation} {end}")),
            "body": f"[[{start}]] {relation} [[{end}]]",
        }
        return Entry(fields, fields["body"])
    name, kind = text_of(fields.get("name")).strip(), text_of(fields.get("entitytype")).strip()
    if not name or not isinstance(fields.get("observations"), list):
        return None
    seen = [text for item in fields["observations"] if (text := notes.words(item).strip())]
    title = f"{name} ({kind})" if kind else name
    description = summary(mask(f"{title}: {'; '.join(seen)}" if seen else title))
    return notes.entry_of({"name": name, "description": description}, "\n".join(f"- {text}" for text in seen))
