"""Changing part of a memory's text, for a caller who would otherwise have to send all of it back."""

import re
from collections.abc import Mapping
from typing import Any

from memories import access, drafts, fields, fingerprints, limits
from memories.actions import store
from memories.actions.change import update_memory
from memories.actions.store import Result, Written
from memories.actor import READ, Actor
from memories.errors import Clash, Forbidden, Invalid

_LIST_ITEM_OR_ROW = re.compile(r"[ \t]*(?:[-*+|]|\d+[.)]) ")


@store.writing()
def amend_memory(
    actor: Actor, memory_id: int, given: Mapping[str, Any], *, passage: str = "", fingerprint: str = ""
) -> Written:
    """Put the `body` of `given` in place of `passage`, or with none, at the end. Its other fields are set.

    The text goes into the memory as it is now, so a teammate's edit elsewhere in it is kept.
    """
    cleaned = fields.clean({"body": given["body"]}) if given.get("body", "").strip() else fields.Cleaned()
    text = cleaned.values.get("body", "")
    others = {name: value for name, value in given.items() if name != "body"}
    if others.get("private") and access.writable_memory(actor, memory_id).is_shared:
        raise Forbidden("A private text cannot go into a shared memory. Save it as a note of its own.")
    earlier = None
    if fingerprint and others:
        earlier, others = update_memory(actor, memory_id, others, fingerprint=fingerprint), {}
    memory = drafts.to_edit(actor, access.writable_memory(actor, memory_id))
    if passage:
        # Whether a passage is found tells what the text says.
        access.require(actor, READ)
        body = _replaced(memory.body, passage, text)
    else:
        body = _appended(memory.body, text)
    written = update_memory(actor, memory_id, {**others, "body": body}, fingerprint=fingerprints.of(memory))
    if earlier and written.result == Result.UNCHANGED:
        written = earlier
    elif earlier and earlier.result == Result.PROPOSED and written.result == Result.REVISED:
        written.warning = earlier.done
    written.masked |= cleaned.masked | (earlier.masked if earlier else set())
    return written


def _appended(body: str, text: str) -> str:
    kept, text = body.rstrip(), text.rstrip().lstrip("\r\n")
    if f"\n{kept}".endswith(f"\n{text}"):
        return body  # Agents retry.
    goes_on = _LIST_ITEM_OR_ROW.match(kept.rpartition("\n")[2]) and _LIST_ITEM_OR_ROW.match(text)
    return kept + ("\r\n" if "\r\n" in body else "\n") * (1 if goes_on else 2) + text


def _replaced(body: str, passage: str, text: str) -> str:
    if len(passage) > limits.BODY_CHARS or not passage.strip():
        raise Invalid(f"'passage' must be text from the memory, of at most {limits.BODY_CHARS:,} characters.")
    # A model sends plain line ends, whatever the note has.
    ending = "\r\n" if "\r\n" in body else "\n"
    plain, passage, text = (one.replace("\r\n", "\n") for one in (body, passage, text))
    found = plain.count(passage)
    if passage in text and text in plain and found == text.count(passage):
        return body  # A retry: the passage is there only as a part of what replaced it.
    if found != 1:
        problem = (
            f"is in the memory {found:,} times. Quote more of it"
            if found
            else "is not in the memory. Read it again"
        )
        raise Clash(
            f"Nothing changed: the passage {problem}, exactly as it stands.", code="passage_unmatched"
        )
    return plain.replace(passage, text).replace("\n", ending)
