"""Memories as JSON: our own JSON Lines export, and the lists that other tools write."""

from collections.abc import Iterator
from typing import Any

from connectors.formats import jsonstream, lists, notes
from connectors.formats.documents import Document, Item, Omission, Unreadable, dict_of, failure, text_of
from connectors.formats.sources import Source
from memories.names import text_digest


def read_lines(source: Source) -> Iterator[Item]:
    for number, record in jsonstream.lines(source):
        yield _item(source, f"line {number}", record)


def read_array(source: Source) -> Iterator[Item]:
    number = 0
    for item in jsonstream.items(source):
        wrapped = dict_of(item).get("memories", dict_of(item).get("results"))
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
    # A bare list of statements is what assistants keep about their user.
    text = text_of(record) or text_of(fields.get("content") or fields.get("text") or fields.get("memory"))
    if statement := lists.entry_of(text, source.origin, private=True):
        return Document(label, f"statement:{text_digest(text)}", source.origin, [statement])
    return failure(label, "it has no text in 'body' or 'content'")
