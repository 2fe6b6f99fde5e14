"""captures/, lessons/ and branches/: what a machine found in a conversation or in a repository."""

from typing import Any

from django.db.models import Count
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView, PageQuerySerializer
from api.v1.presenters import MemorySerializer, TriggerSerializer, present_memories
from api.v1.schema import page_of
from connectors.capture import activity, storing
from connectors.capture.findings import KINDS
from memories import access, limits
from memories.actions.branches import branch_memories, promote_branch
from memories.actor import READ

ITEMS = 200
_COMMITS_PASSED_OVER = 20_000


def optional_text(limit: int = limits.LABEL_CHARS, help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(max_length=limit, allow_blank=True, default="", help_text=help_text)


def _keys(limit: int, help_text: str) -> serializers.ListField:
    key = serializers.CharField(max_length=limits.LABEL_CHARS)
    return serializers.ListField(child=key, max_length=limit, default=list, help_text=help_text)


class InProjectSerializer(serializers.Serializer):
    project = serializers.CharField(max_length=limits.PROJECT_CHARS)


class FoundSerializer(serializers.Serializer):
    key = serializers.CharField(
        max_length=limits.LABEL_CHARS, help_text="An item is stored once for each key."
    )
    kind = serializers.ChoiceField((*KINDS, "fix", "revert"))
    body = serializers.CharField(max_length=10_000)
    description = optional_text(limits.DESCRIPTION_CHARS)
    quote = optional_text(limits.NOTE_CHARS)
    origin = optional_text(limits.ORIGIN_CHARS)
    branch = optional_text()
    modified = serializers.DateTimeField(required=False)
    triggers = serializers.ListField(child=TriggerSerializer(), max_length=limits.TRIGGERS, default=list)
    replaces = _keys(100, "The keys of earlier items that this one overrules.")
    inferred = serializers.BooleanField(default=False, help_text="A model worded it.")


class CaptureSerializer(InProjectSerializer):
    session = optional_text()
    agent = optional_text()
    private = serializers.BooleanField(default=False)
    items = serializers.ListField(child=FoundSerializer(), max_length=ITEMS, default=list)
    retracted = _keys(limits.BATCH, "The keys of earlier items that were taken back.")
    reports = serializers.ListField(
        child=serializers.CharField(max_length=2 * activity.REPORT_CHARS),
        max_length=activity.REPORTS,
        default=list,
        help_text="Sentences that may show a pending item as done. Only one that does is kept.",
    )


class StoredSerializer(serializers.Serializer):
    results = MemorySerializer(many=True, help_text="The new memories.")
    known = serializers.IntegerField(help_text="How many items had been sent before.")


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
    batch = serializers.IntegerField(allow_null=True)


class PromotionSerializer(InProjectSerializer):
    branch = serializers.CharField(max_length=limits.LABEL_CHARS)


class PromotedSerializer(serializers.Serializer):
    promoted = serializers.IntegerField()


class BranchSerializer(serializers.Serializer):
    branch = serializers.CharField()
    memories = serializers.IntegerField()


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
        options: dict[str, Any] = {name: given[name] for name in ("session", "private", "retracted")}
        outcome = storing.Captured()
        if given["items"] or given["retracted"]:
            outcome = storing.store_captures(actor, given["project"], given["items"], **options)
        closed = storing.close_pending(actor, given["project"], given["reports"], private=given["private"])
        return Response(
            {
                "results": present_memories(actor, outcome.created),
                "known": outcome.known,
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
        return Response(
            {
                "results": present_memories(self.actor, outcome.created),
                "known": outcome.known,
                "left_out": outcome.left_out,
                "batch": outcome.batch.pk if outcome.batch else None,
            }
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
    path("lessons/", LessonsView.as_view()),
    path("branches/", BranchesView.as_view()),
    path("branches/promote/", PromotionView.as_view()),
]
