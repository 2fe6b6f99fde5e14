"""What the continuity routes take and give."""

from rest_framework import serializers

from api.v1.base import PageQuerySerializer
from api.v1.capture import InProjectSerializer, optional_text
from memories import limits
from memories.models.continuity import EVENT_KIND_CHARS, EVENTS_A_REQUEST, FILES, TEXT_CHARS


class StoredNoteSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    author = serializers.CharField()
    created = serializers.DateTimeField()


class ProjectPageSerializer(PageQuerySerializer):
    project = optional_text(limits.PROJECT_CHARS)


class OnBranchSerializer(InProjectSerializer):
    branch = optional_text(help_text="Empty on the default branch.")


class TaskSerializer(OnBranchSerializer):
    next_step = optional_text(TEXT_CHARS)
    session = optional_text()
    agent = optional_text()


class NewHandoffSerializer(TaskSerializer):
    summary = serializers.CharField(max_length=TEXT_CHARS)
    files = serializers.ListField(
        child=serializers.CharField(max_length=limits.ORIGIN_CHARS), max_length=FILES, default=list
    )
    shared = serializers.BooleanField(
        default=False, help_text="Everyone in the project can read and resume it."
    )


class HandoffSerializer(StoredNoteSerializer, NewHandoffSerializer):
    resumed_by = serializers.CharField(allow_null=True)
    resumed_at = serializers.DateTimeField(allow_null=True)


class LatestHandoffSerializer(serializers.Serializer):
    handoff = HandoffSerializer(allow_null=True)


class SharingSerializer(serializers.Serializer):
    shared = serializers.BooleanField()


class NewSnapshotSerializer(TaskSerializer):
    task = serializers.CharField(max_length=TEXT_CHARS)
    summary = optional_text(TEXT_CHARS)


class SnapshotSerializer(StoredNoteSerializer, NewSnapshotSerializer):
    pass


class NewTrailEventSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=TEXT_CHARS)
    kind = optional_text(
        EVENT_KIND_CHARS, "`note` unless given. Capture sends `command`, `failure` and `edit`."
    )
    at = serializers.DateTimeField(required=False, allow_null=True, help_text="With it, a repeat is a no-op.")


class SessionSerializer(serializers.Serializer):
    session = serializers.CharField(max_length=limits.LABEL_CHARS)


class NewTrailEventsSerializer(InProjectSerializer, SessionSerializer):
    agent = optional_text()
    events = serializers.ListField(child=NewTrailEventSerializer(), max_length=EVENTS_A_REQUEST)


class TrailEventSerializer(
    StoredNoteSerializer, InProjectSerializer, SessionSerializer, NewTrailEventSerializer
):
    agent = optional_text()


class TrailQuerySerializer(ProjectPageSerializer):
    session = optional_text()


class AddedEventsSerializer(serializers.Serializer):
    added = serializers.IntegerField()


class ScratchScopeSerializer(InProjectSerializer):
    scope = optional_text(help_text="Any name; `default` unless given.")


class NewScratchItemSerializer(ScratchScopeSerializer):
    text = serializers.CharField(max_length=TEXT_CHARS)
    importance = serializers.FloatField(min_value=0, max_value=1, default=0.5)


class ScratchItemSerializer(StoredNoteSerializer, NewScratchItemSerializer):
    pass


class AddedScratchItemSerializer(ScratchItemSerializer):
    dropped = serializers.ListField(
        child=serializers.CharField(), help_text="The texts that made room for it."
    )


class DeletedNotesSerializer(serializers.Serializer):
    deleted = serializers.IntegerField()
