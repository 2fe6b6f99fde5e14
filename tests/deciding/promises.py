"""What must hold after every step."""

import re
from dataclasses import dataclass

from memories.mirror import files, paths
from memories.models import Memory, Proposal, Revision
from memories.models.index import Document
from memories.search import search
from tests.deciding.store import OPEN, Store, is_shared, told, words
from tests.deciding.ways import Reply, Request


@dataclass
class Step:
    request: Request
    reply: Reply
    before: Store
    after: Store

    @property
    def changed(self):
        """Each memory that the step changed, as it was and as it is."""
        rows = self.after.changed_since(self.before)
        return [(self.before.memories[row["id"]], row) for row in rows if row["id"] in self.before.memories]

    @property
    def is_reviewers(self):
        return "review" in self.request.person.scopes

    @property
    def new_actions(self):
        return {action for pk, action in self.after.revisions.items() if pk not in self.before.revisions}

    def newly(self, state):
        """The proposals that the step left in this state."""
        rows = [row for pk, row in self.after.proposals.items() if row != self.before.proposals.get(pk)]
        return [row for row in rows if row["state"] == state]


def no_acknowledged_text_is_gone(acknowledged):
    kept = words(
        list(Revision.objects.values_list("snapshot")), list(Proposal.objects.values_list("changes"))
    )
    assert acknowledged <= kept


def nobody_removes_a_line_unseen(step):
    request = step.request
    if request.is_undo:
        return
    for was, now in step.changed:
        assert words(was["body"]) - words(now["body"]) <= request.shown | request.typed
    for pk in {
        row["memory"] for row in step.newly("open") if request.names_its_draft and not step.is_reviewers
    }:
        was, now = (words(store.body_for(request.person, pk)) for store in (step.before, step.after))
        assert was - now <= request.shown | request.typed


def the_team_is_served_what_a_reviewer_was_shown(step, served_before, ever_shown):
    shown = ever_shown if step.request.is_undo else step.request.shown | step.request.typed
    assert step.after.served_to_team() - served_before <= (shown if step.is_reviewers else set())


def a_writer_only_proposes_for_guarded_memories(step):
    for was, now in [] if step.is_reviewers else step.changed:
        is_guarded = was["pinned"] or was["trust"] == "verified" or was["status"] == "superseded"
        closes_own = (was["status"], now["status"], was["author"]) == (
            "pending",
            "resolved",
            step.request.person.user.pk,
        )
        assert not (is_shared(was) and is_guarded) or closes_own


def widening_is_meant(step):
    for was, now in step.changed:
        is_shared_out = was["private"] and not now["private"]
        is_moved_out = was["project__name"] != now["project__name"] == OPEN and not now["private"]
        assert not (is_shared_out or is_moved_out) or step.request.means_to_widen or step.request.is_undo


def the_outsider_reads_only_what_was_theirs(step, outsider, theirs):
    read = [step.reply.text] if step.request.person is outsider else []
    for row in step.after.changed_since(step.before):
        detail = outsider.api.get(f"memories/{row['id']}/")
        read.append(detail.text)
        if detail.status_code == 200:
            read.append(outsider.api.get(f"memories/{row['id']}/revisions/").text)
            read.append(outsider.web.get(f"/memories/{row['id']}/history/").text)
    assert words(read) <= theirs


def there_is_no_circle(store):
    for pk in store.memories:
        line = []
        while pk:
            assert pk not in line
            line.append(pk)
            pk = store.memories[pk]["superseded_by"]


def the_reply_is_true(step):
    reply, is_changed = step.reply, step.before != step.after
    if reply.refused or reply.result == "unchanged" or reply.said.startswith("Nothing changed"):
        assert not is_changed
        return
    assert is_changed or reply.result not in ("created", "revised", "proposed")
    now = step.after.changed_since(step.before)
    claims = {
        r"^(Saved|Restored|Superseded|Reopened|Verified|Done for)": is_changed,
        r"^(Approved|Edited and approved)": "approved" in step.new_actions,
        r"^Rejected": "rejected" in step.new_actions or step.newly("rejected"),
        r"^Archived": any(row["archived_at"] for row in now),
        r"^Proposed": (step.newly("open") and not now) or any(row["review"] == "proposed" for row in now),
        r"^Marked (\w+)": any(f"Marked {row['status']}" in reply.said for row in now),
        r"^Merged into": not any(
            row["status"] == "superseded" and f"into “{row['name']}”" in reply.said for row in now
        ),
    }
    assert [claim for claim, holds in claims.items() if re.search(claim, reply.said) and not holds] == []


def mirror_and_index_agree(step, onlooker):
    """The onlooker sees every project, and has no draft to be served in place of the team's text."""
    ids = [row["id"] for row in step.after.changed_since(step.before)]
    for memory in files.for_rendering(Memory.objects.filter(pk__in=ids)):
        assert paths.absolute(memory.mirror_path).read_bytes().decode() == files.render(memory)
        row = step.after.memories[memory.pk]
        if memory.is_shared and memory.is_live and memory.status != "superseded":
            for word in sorted(words(memory.body))[-1:]:
                assert memory in [hit.memory for hit in search(onlooker.actor, word, limit=20)]
        if was := step.before.memories.get(memory.pk):
            for word in sorted(words(was["body"]) - told(row))[:1]:
                hits = search(onlooker.actor, word, limit=20)
                assert not [hit for hit in hits if hit.memory == memory and word in hit.excerpt]
    written = {paths.relative(path) for path in paths.files_under(paths.TEAM, paths.AUTHORS)}
    assert written == set(Memory.objects.values_list("mirror_path", flat=True))
    closed = Document.objects.exclude(proposal=None).exclude(proposal__state="open")
    assert not closed.exists()
