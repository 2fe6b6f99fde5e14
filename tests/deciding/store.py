"""The database at one moment. Each line that anyone writes holds a word of its own, so text can be traced."""

import re
from dataclasses import dataclass

from memories.models import Memory, Proposal, Revision

OPEN, RESTRICTED = "shop", "vault"
_WORD = re.compile(r"zq[0-9]+x")
_TOLD = ("name", "description", "body", "triggers", "status_note")
_STANDING = ("status", "superseded_by", "pinned", "trust", "review", "private", "archived_at", "version")


def words(*things):
    return set(_WORD.findall(str(things)))


def told(row):
    return words([row[name] for name in _TOLD])


def is_shared(row):
    return row["review"] == "approved" and not row["private"]


@dataclass
class Store:
    memories: dict
    proposals: dict
    # The id of each revision, with its action.
    revisions: dict

    @classmethod
    def read(cls):
        rows = Memory.objects.order_by("pk").values("id", "author", "project__name", *_TOLD, *_STANDING)
        asked = Proposal.objects.values("id", "memory", "author", "kind", "state", "changes")
        return cls(
            {row["id"]: row for row in rows},
            {row["id"]: row for row in asked},
            dict(Revision.objects.values_list("id", "action")),
        )

    def changed_since(self, before):
        return [row for pk, row in self.memories.items() if row != before.memories.get(pk)]

    def served_to_team(self):
        live = [row for row in self.memories.values() if is_shared(row) and not row["archived_at"]]
        return set().union(*map(told, live))

    def open_to(self, outsider):
        rows = [row for row in self.memories.values() if row["project__name"] == OPEN]
        return set().union(
            *(told(row) for row in rows if is_shared(row) or row["author"] == outsider.user.pk)
        )

    def body_for(self, person, pk):
        """With the person's own proposed edit."""
        own = (pk, person.user.pk, "edit", "open")
        for row in self.proposals.values():
            if (row["memory"], row["author"], row["kind"], row["state"]) == own and is_shared(
                self.memories[pk]
            ):
                return row["changes"].get("body", self.memories[pk]["body"])
        return self.memories[pk]["body"]
