"""Memories and their history as REST shows them."""

from collections.abc import Iterable, Sequence
from typing import Any

from rest_framework import serializers

from api.tools import blind
from memories import access, drafts, field_table, field_values, fields, fingerprints, limits, links
from memories.actions import Result, Written
from memories.actor import READ, Actor
from memories.field_table import Kind, Use
from memories.models import Memory, Proposal, Revision

_IN_REPLIES = field_table.names(Use.REPLY)
# Besides the fields that the table allows, what a token that cannot read is told of a memory that it touches.
_RECEIPT = (
    "id",
    "version",
    "fingerprint",
    "proposal",
    "archived",
    "created",
    "updated",
    "result",
    "masked",
    "notice",
)
_PLAIN_KINDS: dict[Kind, type[serializers.Field]] = {
    Kind.FLAG: serializers.BooleanField,
    Kind.DAY: serializers.DateField,
    Kind.TIME: serializers.DateTimeField,
    Kind.SCORE: serializers.FloatField,
    Kind.MEMORY: serializers.IntegerField,
}


class TriggerSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(field_table.TRIGGER_KINDS)
    pattern = serializers.CharField(max_length=limits.TRIGGER_CHARS)


class CitationSerializer(serializers.Serializer):
    path = serializers.CharField(max_length=limits.ORIGIN_CHARS)
    line = serializers.IntegerField(min_value=1)
    end_line = serializers.IntegerField(min_value=1, required=False)
    text = serializers.CharField(max_length=limits.CITATION_CHARS, required=False, allow_blank=True)
    commit = serializers.CharField(max_length=limits.LABEL_CHARS, required=False, allow_blank=True)


def _described(name: str, *, required: bool) -> serializers.Field:
    """A memory's field as the schema shows it."""
    declared, column = field_table.FIELDS[name], Memory.column(name)
    options: dict[str, Any] = {"required": required, "help_text": declared.help or column.help_text or None}
    match declared.kind:
        case Kind.LINE | Kind.TEXT:
            may_be_blank = not (required and declared.required)
            return serializers.CharField(max_length=declared.limit, allow_blank=may_be_blank, **options)
        case Kind.CHOICE:
            return serializers.ChoiceField(fields.choices(name), **options)
        case Kind.TAGS:
            tag = serializers.CharField(max_length=limits.TAG_CHARS, allow_blank=True)
            return serializers.ListField(child=tag, max_length=declared.limit, **options)
        case Kind.TRIGGERS:
            return TriggerSerializer(many=True, **options)
        case Kind.CITATIONS:
            return CitationSerializer(many=True, **options)
        case Kind.TIME if name == "modified":  # It takes a day too.
            return serializers.CharField(**options)
    return _PLAIN_KINDS[declared.kind](allow_null=column.null, **options)


def fingerprint_field() -> serializers.CharField:
    help_text = "As given with what you read. If that has changed, an edit is joined and a decision gets 409."
    return serializers.CharField(default="", allow_blank=True, allow_null=True, help_text=help_text)


def widen_field() -> serializers.BooleanField:
    help_text = "Confirms that more people may read the text. Asked for with a 409 of the code `widens`."
    return serializers.BooleanField(default=None, allow_null=True, help_text=help_text)


class MemoryInputSerializer(serializers.Serializer):
    """Describes the input in the schema. `memories.fields` checks it, for every way in."""

    def get_fields(self) -> dict[str, serializers.Field]:
        names = field_table.names(Use.INPUT | Use.REPLY)
        described = {name: _described(name, required=name in ("project", "body")) for name in names}
        return described | super().get_fields()


class MemorySerializer(MemoryInputSerializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    fingerprint = serializers.CharField(help_text="Names all that this reply shows. Send it with a change.")
    author = serializers.CharField(allow_blank=True)
    source = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    agent = serializers.CharField(allow_blank=True)
    archived = serializers.BooleanField()
    created = serializers.DateTimeField()
    updated = serializers.DateTimeField()
    proposal = serializers.IntegerField(
        allow_null=True, help_text="Your proposed revision, whose text this shows."
    )
    approved = serializers.DictField(
        required=False, help_text="With such a revision: what the team has in the fields that it changes."
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        always_given = [name for name in _IN_REPLIES if name == "review" or name not in fields.WRITABLE]
        return super().get_fields() | {name: _described(name, required=True) for name in always_given}


class ReferenceSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null while the link dangles.")
    name = serializers.CharField()
    project = serializers.CharField(allow_null=True)


class ProposalSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    memory = serializers.IntegerField()
    kind = serializers.ChoiceField(Proposal.Kind.values)
    state = serializers.ChoiceField(Proposal.State.values)
    author = serializers.CharField()
    agent = serializers.CharField(allow_blank=True)
    created = serializers.DateTimeField()
    reason = serializers.CharField(allow_blank=True)
    review_note = serializers.CharField(allow_blank=True)
    changes = serializers.DictField()
    base = serializers.DictField(
        help_text="The text that `changes` was made from: compare, to see deletions."
    )
    successor = MemorySerializer(allow_null=True, help_text="The memory that would supersede this one.")
    fingerprint = serializers.CharField(help_text="Send it with the decision.")


class MemoryDetailSerializer(MemorySerializer):
    links = ReferenceSerializer(many=True)
    backlinks = ReferenceSerializer(many=True)
    derived_from = ReferenceSerializer(many=True)
    proposals = ProposalSerializer(many=True, help_text="The open ones that you may see.")


class WrittenSerializer(MemorySerializer):
    result = serializers.ChoiceField([result.value for result in Result])
    masked = serializers.ListField(
        child=serializers.CharField(), help_text="The kinds of secret that were masked."
    )
    notice = serializers.CharField(allow_blank=True, help_text="What happened, in words.")
    ignored = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The keys you sent that are not fields."
    )


class RevisionSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    action = serializers.CharField()
    actor = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    agent = serializers.CharField(allow_blank=True)
    reason = serializers.CharField(allow_blank=True)
    created = serializers.DateTimeField()
    snapshot = serializers.DictField(help_text="The memory as this change left it.")


def _seen_ids(actor: Actor, ids: Iterable[int | None]) -> set[int]:
    wanted = set(ids) - {None}
    if not wanted or READ not in actor.scopes:
        return set()
    return set(access.visible(actor).filter(pk__in=wanted).values_list("pk", flat=True))


def _hide_successor(state: dict[str, Any], seen: set[int]) -> dict[str, Any]:
    return state | {"superseded_by": None} if state.get("superseded_by") not in (None, *seen) else state


def present_memories(actor: Actor, memories: Iterable[Memory]) -> list[dict[str, Any]]:
    """Access is the caller's to check. Select their `project` and `author` with them."""
    stored = list(memories)
    successors = _seen_ids(actor, (memory.superseded_by_id for memory in stored))
    return [
        _present(shown, successors)
        | ({"approved": drafts.hidden_by(shown.draft, memory)} if shown.draft else {})
        for memory, shown in zip(stored, drafts.as_seen_by(actor, stored), strict=True)
    ]


def _present(memory: Memory, successors: set[int]) -> dict[str, Any]:
    state = _hide_successor(field_values.snapshot(memory), successors)
    return {
        "id": memory.pk,
        "project": state["project"],
        **{name: state[name] for name in _IN_REPLIES},
        "archived": memory.archived,
        "author": memory.author.username,
        "source": memory.source,
        "agent": memory.agent,
        "version": memory.version,
        "fingerprint": fingerprints.of(memory),
        "created": field_values.plain(memory.created),
        "updated": field_values.plain(memory.updated),
        "proposal": memory.draft.pk if memory.draft else None,
    }


def _reference(memory: Memory) -> dict[str, Any]:
    return {"id": memory.pk, "name": memory.name, "project": memory.project.name}


def present_detail(actor: Actor, memory: Memory) -> dict[str, Any]:
    targets = links.targets(actor, drafts.one_as_seen_by(actor, memory))
    sources = access.visible(actor).filter(derived=memory).select_related("project")
    waiting = (
        access.proposals(actor).filter(memory=memory, state=Proposal.State.OPEN).select_related("author")
    )
    shown, proposals = present_memories(actor, [memory])[0], present_proposals(actor, list(waiting))
    return shown | {
        "fingerprint": fingerprints.joined(*(one["fingerprint"] for one in (shown, *proposals))),
        "links": [
            _reference(target) if target else {"id": None, "name": text, "project": None}
            for text, target in targets.items()
        ],
        "backlinks": [_reference(source) for source in links.backlinks(actor, memory)],
        "derived_from": [_reference(source) for source in sources],
        "proposals": proposals,
    }


def present_written(actor: Actor, results: Sequence[Written]) -> list[dict[str, Any]]:
    shown = present_memories(actor, [written.memory for written in results])
    for memory, written in zip(shown, results, strict=True):
        memory |= {"result": written.result.value, "masked": sorted(written.masked), "notice": written.notice}
        if written.proposal and written.proposal.state == Proposal.State.OPEN:
            memory["proposal"] = written.proposal.pk
    return [
        blind.reply(memory, *_RECEIPT) if blind.applies(actor, written) else memory
        for memory, written in zip(shown, results, strict=True)
    ]


def present_proposals(actor: Actor, proposals: Sequence[Proposal]) -> list[dict[str, Any]]:
    named = {proposal.pk: proposal.changes.get("superseded_by", 0) for proposal in proposals}
    found = access.visible(actor).select_related("project", "author").filter(pk__in=named.values())
    successors = {one["id"]: one for one in present_memories(actor, found)}
    return [_present_proposal(proposal, successors.get(named[proposal.pk])) for proposal in proposals]


def _present_proposal(proposal: Proposal, successor: dict[str, Any] | None) -> dict[str, Any]:
    return {
        "id": proposal.pk,
        "memory": proposal.memory_id,
        "kind": proposal.kind,
        "state": proposal.state,
        "author": proposal.author.username,
        "agent": proposal.agent,
        "created": field_values.plain(proposal.created),
        "reason": proposal.reason,
        "review_note": proposal.review_note,
        "changes": proposal.changes if successor else _hide_successor(proposal.changes, set()),
        "base": {name: value for name, value in proposal.base.items() if name in drafts.SHOWN},
        "successor": successor,
        "fingerprint": fingerprints.joined(
            fingerprints.of(proposal), successor["fingerprint"] if successor else ""
        ),
    }


def present_revisions(actor: Actor, revisions: Sequence[Revision]) -> list[dict[str, Any]]:
    successors = _seen_ids(actor, (revision.snapshot["superseded_by"] for revision in revisions))
    return [
        {
            "version": revision.version,
            "action": revision.action,
            "actor": revision.actor.username,
            "source": revision.source,
            "agent": revision.agent,
            "reason": revision.reason,
            "created": field_values.plain(revision.created),
            "snapshot": _hide_successor(revision.snapshot, successors),
        }
        for revision in revisions
    ]
