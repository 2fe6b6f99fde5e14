"""captures/, lessons/ and branches/: what a machine found in a conversation or in a repository."""

from typing import Any

from django.db.models import Count
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import MAX_ID, ApiView, PageQuerySerializer, optional_text
from api.v1.presenters import CitationSerializer, MemorySerializer, TriggerSerializer, present_memories
from api.v1.schema import page_of
from connectors.capture import activity, neighbours, storing
from connectors.capture.findings import KINDS
from connectors.capture.placing import NEAREST, RELATIONS
from memories import access, limits
from memories.actions.branches import branch_memories, promote_branch
from memories.actor import READ, Actor

ITEMS = 200
_BODY_CHARS = 10_000
_DRAFTS = 30
_COMMITS_PASSED_OVER = 20_000


def _keys(limit: int, help_text: str) -> serializers.ListField:
    key = serializers.CharField(max_length=limits.LABEL_CHARS)
    return serializers.ListField(child=key, max_length=limit, default=list, help_text=help_text)


def _memory_ids(help_text: str) -> serializers.ListField:
    one = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    return serializers.ListField(child=one, max_length=NEAREST, default=list, help_text=help_text)


class InProjectSerializer(serializers.Serializer):
    project = serializers.CharField(max_length=limits.PROJECT_CHARS)


class PlacementSerializer(serializers.Serializer):
    relation = serializers.ChoiceField(RELATIONS[1:])
    memory = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    also = _memory_ids("For `reverses`: other memories that it makes untrue.")
    reason = optional_text(limits.NOTE_CHARS)
    version = serializers.IntegerField(
        min_value=1, max_value=2**31 - 1, required=False, help_text="For `refines`: the one that was read."
    )
    description = optional_text(limits.DESCRIPTION_CHARS, "For `refines`: as the memory should now read.")
    body = optional_text(_BODY_CHARS, "Likewise.")


class FoundSerializer(serializers.Serializer):
    key = serializers.CharField(
        max_length=limits.LABEL_CHARS, help_text="An item is stored once for each key."
    )
    kind = serializers.ChoiceField((*KINDS, "fix", "revert"))
    body = serializers.CharField(max_length=_BODY_CHARS)
    description = optional_text(limits.DESCRIPTION_CHARS)
    quote = optional_text(limits.NOTE_CHARS)
    origin = optional_text(limits.ORIGIN_CHARS)
    branch = optional_text()
    modified = serializers.DateTimeField(required=False)
    triggers = serializers.ListField(child=TriggerSerializer(), max_length=limits.TRIGGERS, default=list)
    replaces = _keys(100, "The keys of earlier items that this one overrules.")
    inferred = serializers.BooleanField(default=False, help_text="No person said it.")
    drafted = serializers.BooleanField(default=False, help_text="A model wrote it to stand alone.")
    private = serializers.BooleanField(default=False)
    citations = serializers.ListField(child=CitationSerializer(), max_length=limits.CITATIONS, default=list)
    placement = PlacementSerializer(
        required=False, help_text="How it stands to a stored memory, unless it is new."
    )


class CaptureSerializer(InProjectSerializer):
    session = optional_text()
    agent = optional_text()
    private = serializers.BooleanField(default=False)
    items = serializers.ListField(child=FoundSerializer(), max_length=ITEMS, default=list)
    batch = optional_text(help_text="A label. Your captures with the same one form one batch.")
    retracted = _keys(limits.BATCH, "The keys of earlier items that were taken back.")
    reports = serializers.ListField(
        child=serializers.CharField(max_length=2 * activity.REPORT_CHARS),
        max_length=activity.REPORTS,
        default=list,
        help_text="Sentences that may show a pending item as done. Only one that does is kept.",
    )


class PlacedSerializer(serializers.Serializer):
    relation = serializers.ChoiceField((*RELATIONS[1:], "outdated"))
    memory = MemorySerializer()


class StoredSerializer(serializers.Serializer):
    results = MemorySerializer(many=True, help_text="The new memories.")
    known = serializers.IntegerField(help_text="How many items had been sent before.")
    placed = PlacedSerializer(
        many=True, required=False, help_text="The stored memories that items were placed beside."
    )
    batch = serializers.IntegerField(required=False, allow_null=True)


class CapturedSerializer(StoredSerializer):
    withdrawn = serializers.IntegerField()
    closed = MemorySerializer(many=True)


class CapturesQuerySerializer(PageQuerySerializer):
    project = optional_text(limits.PROJECT_CHARS)
    session = optional_text()


class LessonsSerializer(InProjectSerializer):
    items = serializers.ListField(child=FoundSerializer(), max_length=ITEMS, help_text="Best first.")
    passed_over = _keys(_COMMITS_PASSED_OVER, "The keys of commits that ranked below these.")


class LearntSerializer(StoredSerializer):
    left_out = serializers.IntegerField(help_text="New lessons that did not fit in the batch.")


class DraftSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=limits.LABEL_CHARS)
    description = optional_text(limits.DESCRIPTION_CHARS)
    body = serializers.CharField(max_length=_BODY_CHARS)
    first = _memory_ids("Memories to give first, however near they are.")


class DraftsSerializer(InProjectSerializer):
    items = serializers.ListField(child=DraftSerializer(), max_length=_DRAFTS)


class NearestSerializer(serializers.Serializer):
    results = serializers.ListField(
        child=MemorySerializer(many=True), help_text="For each item, up to five. None if it was sent before."
    )


class OpeningSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    description = serializers.CharField()
    opening = serializers.CharField(help_text=f"The first {neighbours.OPENING_CHARS} characters of the body.")


class KeysSerializer(serializers.Serializer):
    keys = _keys(_COMMITS_PASSED_OVER, "Keys of commits.")


class CommitKeysSerializer(InProjectSerializer, KeysSerializer):
    pass


class PromotionSerializer(InProjectSerializer):
    branch = serializers.CharField(max_length=limits.LABEL_CHARS)
    merged = serializers.BooleanField(
        default=False, help_text="You found the merge in git. Without it, a writer only proposes."
    )


class PromotedSerializer(serializers.Serializer):
    promoted = serializers.IntegerField()


class BranchSerializer(serializers.Serializer):
    branch = serializers.CharField()
    memories = serializers.IntegerField()


def _present_stored(actor: Actor, outcome: storing.Captured | storing.Learnt) -> dict[str, Any]:
    shown = present_memories(actor, [memory for _, memory in outcome.placed])
    placed = [
        {"relation": relation, "memory": one}
        for (relation, _), one in zip(outcome.placed, shown, strict=True)
    ]
    extras = {"placed": placed, "batch": outcome.batch and outcome.batch.pk}
    stored = {"results": present_memories(actor, outcome.created), "known": outcome.known}
    return stored | {name: value for name, value in extras.items() if value}


class CapturesView(ApiView):
    @extend_schema(parameters=[CapturesQuerySerializer], responses=page_of(MemorySerializer))
    def get(self, request: Request) -> Response:
        """What was captured from your own conversations, and not withdrawn."""
        asked = self.valid_query(CapturesQuerySerializer)
        rows = storing.captured_by(self.actor).filter(archived_at=None).select_related("project", "author")
        if asked["project"]:
            rows = rows.filter(project=access.find_project(self.actor, asked["project"]))
        if asked["session"]:
            rows = rows.filter(session=asked["session"])
        return self.page(rows, lambda memories: present_memories(self.actor, memories))

    @extend_schema(request=CaptureSerializer, responses=CapturedSerializer)
    def post(self, request: Request) -> Response:
        """Store what a conversation settled, and close the pending items that it shows as done."""
        given = self.valid_body(CaptureSerializer)
        actor = self.actor.via(storing.SOURCE, given["agent"])
        options: dict[str, Any] = {name: given[name] for name in ("session", "private", "retracted", "batch")}
        outcome = storing.Captured()
        if given["items"] or given["retracted"]:
            outcome = storing.store_captures(actor, given["project"], given["items"], **options)
        closed = storing.close_pending(actor, given["project"], given["reports"], private=given["private"])
        return Response(
            {
                **_present_stored(actor, outcome),
                "withdrawn": outcome.withdrawn,
                "closed": present_memories(actor, closed) if READ in actor.scopes else [],
            }
        )


class LessonsView(ApiView):
    @extend_schema(request=LessonsSerializer, responses=LearntSerializer)
    def post(self, request: Request) -> Response:
        """Store, as one batch, the best 30 lessons from commits that nobody has sent before."""
        given = self.valid_body(LessonsSerializer)
        outcome = storing.store_lessons(self.actor, given["project"], given["items"], given["passed_over"])
        return Response({"batch": None, **_present_stored(self.actor, outcome), "left_out": outcome.left_out})


class NearestView(ApiView):
    @extend_schema(request=DraftsSerializer, responses=NearestSerializer)
    def post(self, request: Request) -> Response:
        """The current memories nearest to each draft, for a model to place it among. Nothing is stored."""
        access.require(self.actor, READ)
        given = self.valid_body(DraftsSerializer)
        fresh = storing.unspent(self.actor, given["project"], [item["key"] for item in given["items"]])
        found = (
            neighbours.nearest(
                self.actor, given["project"], f"{item['description']}\n{item['body']}", item["first"]
            )
            if item["key"] in fresh
            else []
            for item in given["items"]
        )
        return Response({"results": [present_memories(self.actor, memories) for memories in found]})


class CurrentView(ApiView):
    @extend_schema(parameters=[InProjectSerializer], responses=page_of(OpeningSerializer))
    def get(self, request: Request) -> Response:
        """The newest 2,000 current notes, for a machine to pick those that a conversation touches."""
        notes = neighbours.newest(self.actor, self.valid_query(InProjectSerializer)["project"])
        return Response({"results": notes, "next": None})


class NewLessonsView(ApiView):
    @extend_schema(request=CommitKeysSerializer, responses=KeysSerializer)
    def post(self, request: Request) -> Response:
        """Which of these commits nobody has sent before."""
        given = self.valid_body(CommitKeysSerializer)
        return Response(
            {"keys": storing.unspent(self.actor, given["project"], given["keys"], by_anyone=True)}
        )


class BranchesView(ApiView):
    @extend_schema(parameters=[InProjectSerializer], responses=page_of(BranchSerializer))
    def get(self, request: Request) -> Response:
        """The branches that have memories of their own."""
        access.require(self.actor, READ)
        memories = branch_memories(self.actor, self.valid_query(InProjectSerializer)["project"])
        counts = memories.values("branch").annotate(memories=Count("pk")).order_by("branch")
        return Response({"results": list(counts), "next": None})


class PromotionView(ApiView):
    @extend_schema(request=PromotionSerializer, responses=PromotedSerializer)
    def post(self, request: Request) -> Response:
        """Say that a branch has merged: its memories now serve every branch."""
        return Response({"promoted": promote_branch(self.actor, **self.valid_body(PromotionSerializer))})


urlpatterns = [
    path("captures/", CapturesView.as_view()),
    path("captures/current/", CurrentView.as_view()),
    path("captures/nearest/", NearestView.as_view()),
    path("lessons/new/", NewLessonsView.as_view()),
    path("lessons/", LessonsView.as_view()),
    path("branches/", BranchesView.as_view()),
    path("branches/promote/", PromotionView.as_view()),
]
