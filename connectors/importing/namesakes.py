"""What an entry is called when a memory already has its name."""

import posixpath
from typing import Any

from connectors.formats import addresses
from connectors.formats.documents import Document
from connectors.importing import ledger
from connectors.importing.entry_values import comparable
from connectors.importing.pairing import Pair
from connectors.importing.reading import distinct_name
from connectors.importing.report import Outcome
from memories import access, lookup
from memories.actor import Actor
from memories.models import Memory, Project
from memories.models.memory import SHARED


def called(actor: Actor, project: Project, name: str, private: bool) -> Memory | None:
    """The memory of this name. Where a private one shares it with the team's, the one of the kind asked for."""
    found = lookup.in_project(actor, project, name, or_slug=True)
    if found and found.private and not private:
        return access.name_holders(actor, project).filter(SHARED, name=found.name).first() or found
    return found


def is_its_memory(actor: Actor, holder: Memory, document: Document, values: dict[str, Any]) -> bool:
    """Whether the entry should update the memory that has its name, rather than be stored beside it."""
    is_same_text = holder.body.strip() == values["body"].strip()
    if holder.is_shared and values.get("private"):
        return is_same_text and not holder.imported_entries.exists()
    if ledger.is_known_by_name(document):
        return True
    if holder.imported_entries.exists():
        return False
    # The same person synced this folder before, through Hippocampus 0.4's hook.
    synced = holder.revisions.filter(version=1, actor=actor.user, reason__startswith="Imported from")
    return is_same_text or synced.exists()


def free_name(
    actor: Actor, project: Project, document: Document, pair: Pair, values: dict[str, Any], outcome: Outcome
) -> str:
    name = comparable(pair, values)["name"]
    folder, file = posixpath.split((document.address or document.origin).rpartition(".")[0])
    beside = posixpath.basename(folder) if "/" in folder else addresses.name_of(folder)
    places = (document.source.rpartition(".")[0], posixpath.join(beside, file), pair.key[-8:], pair.digest)
    longer = [distinct_name(name, place) for place in places if place and place != name]
    for candidate in dict.fromkeys([values["name"], *longer]):
        holder = lookup.in_project(actor, project, candidate)
        is_own = holder and pair.row and holder.pk == pair.row.memory_id
        if not holder or is_own or (values.get("private") and holder.is_shared):
            if candidate != name and not is_own:
                outcome.warnings.append("another memory has its name, so this one was renamed")
            return str(candidate)
    return str(values["name"])
