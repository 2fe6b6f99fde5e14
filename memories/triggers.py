"""The memories whose triggers a machine should watch for."""

from django.db.models import Q

from memories import drafts
from memories.actor import Actor
from memories.models import Memory
from memories.recall import Note, frame
from memories.recall.choosing import injectable, reason_to_withhold

# They travel with every session start, which has about a second.
MOST_WATCHED = 500
_OFFLINE_NOTE_CHARS = 800


def watched(actor: Actor, project: str, branch: str) -> list[Memory]:
    """The newest of the project's and the team's that recall would give on this branch."""
    edited = drafts.open_edits(actor).filter(changes__has_key="triggers").values("memory")
    candidates = injectable(actor, project).filter(
        ~Q(triggers=[]) | Q(pk__in=edited), branch__in=["", branch]
    )
    newest = candidates.order_by("-updated")[: 2 * MOST_WATCHED]
    seen = drafts.as_seen_by(actor, newest)
    return [memory for memory in seen if memory.triggers and not reason_to_withhold(memory)][:MOST_WATCHED]


def offline_note(memory: Memory) -> str:
    """The block that a machine shows for a match while the server is away."""
    body = memory.body.strip()
    text = body if len(body) <= _OFFLINE_NOTE_CHARS else f"{body[:_OFFLINE_NOTE_CHARS]} …"
    return frame([Note(memory, text, "trigger")])
