"""Memories: listing, writing, and each change of state."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import presenters
from api.v1.base import MAX_ID, ApiView, PageQuerySerializer
from api.v1.presenters import MemoryInputSerializer, WrittenSerializer
from api.v1.schema import page_of
from memories import access, actions, field_values, fields, limits
from memories.actions import Result, Written
from memories.errors import Invalid
from memories.models import Layer, Memory, Review, Status, Trust, Type
from memories.search import labels

_optional_text = partial(
    serializers.CharField, required=False, allow_blank=True, max_length=limits.NOTE_CHARS
)
_optional_number = partial(serializers.IntegerField, required=False, min_value=0, max_value=MAX_ID)


class MemoryFilterSerializer(PageQuerySerializer):
    project = _optional_text()
    name = _optional_text()
    tag = _optional_text()
    author = _optional_text()
    source = _optional_text()  # type: ignore[assignment]
    session = _optional_text()
    branch = _optional_text()
    type = serializers.ChoiceField(Type.values, required=False)
    layer = serializers.ChoiceField(Layer.values, required=False)
    status = serializers.ChoiceField(Status.values, required=False)
    trust = serializers.ChoiceField(Trust.values, required=False)
    review = serializers.ChoiceField(Review.values, required=False, help_text="By default, all but rejected.")
    private = serializers.BooleanField(required=False)
    pinned = serializers.BooleanField(required=False)
    raw = serializers.BooleanField(required=False)
    archived = serializers.BooleanField(default=False)


class ReasonSerializer(serializers.Serializer):
    reason = _optional_text(allow_null=True, default="", help_text="Kept in the history.")


class SeenSerializer(ReasonSerializer):
    fingerprint = presenters.fingerprint_field()


class VersionSerializer(SeenSerializer):
    version = _optional_number(
        default=None, allow_null=True, help_text="The version you read; a stale one gets 409."
    )


class EditSerializer(VersionSerializer):
    widen = presenters.widen_field()


class MemoryPatchSerializer(MemoryInputSerializer, EditSerializer):
    pass


class BulkSerializer(serializers.Serializer):
    memories = MemoryInputSerializer(many=True, max_length=limits.BATCH)  # type: ignore[call-arg]


class DecisionSerializer(VersionSerializer):
    proposal = _optional_number(help_text="Which proposed revision, when several people have one waiting.")


class ApprovalSerializer(DecisionSerializer):
    edits = serializers.DictField(
        required=False, help_text="Fields to change while approving, such as `name`."
    )
    supersedes = _optional_number(help_text="An approved memory that this one replaces.")
    merge_into = _optional_number(help_text="An approved memory to fold this one into.")
    keep_both = serializers.BooleanField(
        default=False, help_text="Approve a proposed memory, and let what it would supersede stand."
    )
    widen = presenters.widen_field()


class ReopenSerializer(serializers.Serializer):
    proposal = _optional_number(help_text="A rejected revision; without it, the memory itself.")
    fingerprint = presenters.fingerprint_field()


class MarkSerializer(serializers.Serializer):
    status = serializers.CharField(help_text=f"One of: {', '.join(Status.values)}.")
    note = _optional_text(allow_null=True, default="")
    fingerprint = presenters.fingerprint_field()


class SupersedeSerializer(SeenSerializer):
    by = serializers.IntegerField(min_value=0, max_value=MAX_ID, help_text="The successor's id.")


class RestoreSerializer(SeenSerializer):
    name = _optional_text(default="", help_text="A new name, if its own was taken meanwhile.")


class RevertSerializer(serializers.Serializer):
    version = serializers.IntegerField(min_value=1, max_value=MAX_ID, help_text="The version to go back to.")
    whole = serializers.BooleanField(
        default=False, help_text=f"Also its {', '.join(field_values.BESIDES_TEXT)}."
    )
    fingerprint = presenters.fingerprint_field()


# What a reply holds may be sent back as it came.
_KNOWN = {*fields.WRITABLE, *MemoryPatchSerializer().fields, *WrittenSerializer().fields}
_KNOWN |= set(presenters.MemoryDetailSerializer().fields)


def _unknown(given: object) -> list[str]:
    return fields.unknown(given, _KNOWN) if isinstance(given, dict) else []


def _naming(shown: dict[str, Any], ignored: list[str]) -> dict[str, Any]:
    if not ignored:
        return shown
    notice = f"{shown['notice']} These are not fields, and were ignored: {', '.join(ignored)}."
    return shown | {"ignored": ignored, "notice": notice}


class WritingView(ApiView):
    def reply(self, written: Written, ignored: list[str] | None = None) -> Response:
        status = 201 if written.result == Result.CREATED else 200
        return Response(_naming(presenters.present_written(self.actor, [written])[0], ignored or []), status)


class MemoriesView(WritingView):
    def _filtered(self, asked: dict[str, Any]) -> QuerySet[Memory]:
        found = access.visible(self.actor).filter(archived_at__isnull=not asked.pop("archived"))
        if "review" not in asked:
            found = found.exclude(review=Review.REJECTED)
        if project := asked.pop("project", ""):
            found = found.filter(project=access.find_project(self.actor, project))
        conditions = {name: value for name, value in asked.items() if name not in ("limit", "cursor")}
        return found.filter(labels.matching(**conditions))

    @extend_schema(
        operation_id="memories_list",
        parameters=[MemoryFilterSerializer],
        responses=page_of(presenters.MemorySerializer),
    )
    def get(self, request: Request) -> Response:
        """List the memories you may see, newest first."""
        found = self._filtered(self.valid_query(MemoryFilterSerializer)).select_related("project", "author")
        return self.page(found, partial(presenters.present_memories, self.actor))

    @extend_schema(request=MemoryInputSerializer, responses={201: WrittenSerializer, 200: WrittenSerializer})
    def post(self, request: Request) -> Response:
        """Save a memory. The same text again gets 200; a name that is taken gets 409."""
        ignored, reason = _unknown(self.body), self.body.get("reason") or ""
        return self.reply(actions.create_memory(self.actor, self.body, reason=reason), ignored)


class BulkView(ApiView):
    @extend_schema(request=BulkSerializer, responses=dict.fromkeys((200, 201), page_of(WrittenSerializer)))
    def post(self, request: Request) -> Response:
        """Save many memories, all or nothing. A 400 names each bad item in `errors`."""
        items = self.body.get("memories")
        if not isinstance(items, list):
            raise Invalid(f"'memories' must be a list of up to {limits.BATCH} memories.")
        if "private" in self.body:
            raise Invalid("'private' belongs in each of the 'memories'. Nothing was stored.")
        beside = fields.unknown(self.body, ["memories"])
        ignored = [beside + _unknown(item) for item in items[: limits.BATCH]]
        results = actions.create_memories(self.actor, items)
        status = 201 if any(written.result == Result.CREATED for written in results) else 200
        shown = list(map(_naming, presenters.present_written(self.actor, results), ignored))
        return Response({"results": shown, "next": None}, status)


class MemoryView(WritingView):
    @extend_schema(responses=presenters.MemoryDetailSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Read a memory, with its links and the revisions proposed for it."""
        return Response(presenters.present_detail(self.actor, access.get_memory(self.actor, id)))

    @extend_schema(request=MemoryPatchSerializer, responses=WrittenSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Change a memory. A writer's change to an approved one becomes a proposed revision."""
        ignored, asked = _unknown(self.body), self.valid_body(EditSerializer)
        return self.reply(actions.update_memory(self.actor, id, self.body, **asked), ignored)

    @extend_schema(responses=WrittenSerializer)
    def delete(self, request: Request, id: int) -> Response:
        """Archive a memory. Nothing is erased: `restore/` brings it back."""
        return self.reply(actions.archive_memory(self.actor, id, **self.valid_body(SeenSerializer)))


class DecisionView(WritingView):
    def named_proposal(self, memory_id: int, asked: dict[str, Any]) -> int | None:
        if "proposal" not in asked:
            return None
        memory = access.reviewable_memory(self.actor, memory_id)
        if not memory.proposals.filter(pk=asked["proposal"]).exists():
            raise Invalid("'proposal' is not a proposal for this memory.")
        return asked["proposal"]


class ApproveView(DecisionView):
    @extend_schema(request=ApprovalSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Approve a proposed memory, or the revision proposed for an approved one."""
        asked = self.valid_body(ApprovalSerializer)
        edits, version = asked.get("edits", {}), asked["version"]
        shown = {"fingerprint": asked["fingerprint"], "widen": asked["widen"]}
        if proposal := self.named_proposal(id, asked):
            written = actions.approve_proposal(self.actor, proposal, edits=edits, **shown)
        elif "merge_into" in asked:
            target, body = asked["merge_into"], edits.get("body")
            written = actions.merge_memory(self.actor, id, target, version=version, body=body, **shown)
        elif asked["keep_both"]:
            written = actions.keep_both(self.actor, id, version=version, edits=edits, **shown)
        else:
            old = asked.get("supersedes")
            written = actions.approve_memory(
                self.actor, id, version=version, edits=edits, supersedes=old, **shown
            )
        return self.reply(written)


class RejectView(DecisionView):
    @extend_schema(request=DecisionSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Reject the revision proposed for a memory if one waits, and otherwise the memory."""
        asked = self.valid_body(DecisionSerializer)
        why = {"reason": asked["reason"], "fingerprint": asked["fingerprint"]}
        if proposal := self.named_proposal(id, asked):
            return self.reply(actions.reject_proposal(self.actor, proposal, **why))
        return self.reply(actions.reject_memory(self.actor, id, version=asked["version"], **why))


class ReopenView(DecisionView):
    @extend_schema(request=ReopenSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Take back the rejection of a memory, or of a revision proposed for it."""
        asked = self.valid_body(ReopenSerializer)
        if proposal := self.named_proposal(id, asked):
            return self.reply(actions.reopen_proposal(self.actor, proposal))
        return self.reply(actions.reopen_memory(self.actor, id, fingerprint=asked["fingerprint"]))


class MarkView(WritingView):
    @extend_schema(request=MarkSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Say where the work stands."""
        return self.reply(actions.mark_memory(self.actor, id, **self.valid_body(MarkSerializer)))


class SupersedeView(WritingView):
    @extend_schema(request=SupersedeSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Replace a memory with another, which then answers for it."""
        asked = self.valid_body(SupersedeSerializer)
        return self.reply(actions.supersede_memory(self.actor, id, asked.pop("by"), **asked))


class RestoreView(WritingView):
    @extend_schema(request=RestoreSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Bring an archived memory back."""
        return self.reply(actions.restore_memory(self.actor, id, **self.valid_body(RestoreSerializer)))


class RevertView(WritingView):
    @extend_schema(request=RevertSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Bring back the text of an earlier version, as a new one."""
        return self.reply(actions.revert_memory(self.actor, id, **self.valid_body(RevertSerializer)))


class RevisionsView(ApiView):
    @extend_schema(parameters=[PageQuerySerializer], responses=page_of(presenters.RevisionSerializer))
    def get(self, request: Request, id: int) -> Response:
        """A memory's history, newest first."""
        revisions = access.history(self.actor, access.get_memory(self.actor, id)).select_related("actor")
        return self.page(revisions, partial(presenters.present_revisions, self.actor))


urlpatterns = [
    path("memories/", MemoriesView.as_view()),
    path("memories/bulk/", BulkView.as_view()),
    path("memories/<int:id>/", MemoryView.as_view()),
    path("memories/<int:id>/approve/", ApproveView.as_view()),
    path("memories/<int:id>/reject/", RejectView.as_view()),
    path("memories/<int:id>/reopen/", ReopenView.as_view()),
    path("memories/<int:id>/mark/", MarkView.as_view()),
    path("memories/<int:id>/supersede/", SupersedeView.as_view()),
    path("memories/<int:id>/restore/", RestoreView.as_view()),
    path("memories/<int:id>/revert/", RevertView.as_view()),
    path("memories/<int:id>/revisions/", RevisionsView.as_view()),
]
