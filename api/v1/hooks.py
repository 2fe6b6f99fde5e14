"""What a machine's hooks call, beside recall/. Unknown fields are ignored, for clients of any age."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import MAX_ID, optional_text
from api.v1.machines import ContactSerializer, MachineView
from api.v1.search import HookSerializer, hook_of
from memories import limits, recall, triggers
from memories.actor import Actor
from memories.continuity import handoff_context


class PlaceSerializer(ContactSerializer):
    current_project = optional_text(255)  # Any folder's name, even one too long to be a project.
    branch = optional_text(limits.LABEL_CHARS)


class SessionStartSerializer(PlaceSerializer, HookSerializer):
    session = optional_text(limits.LABEL_CHARS)
    restart = serializers.BooleanField(
        default=False, help_text="The agent's context was cleared or compacted."
    )
    alone = serializers.BooleanField(
        default=False, help_text="The agent takes no context at a prompt, so its briefing is longer."
    )


class TriggeredSerializer(PlaceSerializer, HookSerializer):
    session = optional_text(limits.LABEL_CHARS)
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), max_length=limits.TRIGGERED
    )


class ContextSerializer(serializers.Serializer):
    context = serializers.CharField(allow_blank=True)  # type: ignore[assignment]


class WatchedMemorySerializer(ContextSerializer):
    id = serializers.IntegerField()
    branch = serializers.CharField(allow_blank=True)
    triggers = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))


class WatchListSerializer(serializers.Serializer):
    triggers = WatchedMemorySerializer(many=True)
    unwatched = serializers.IntegerField(
        required=False, help_text="How many older memories with triggers are past the limit."
    )


class StartedSessionSerializer(ContextSerializer, WatchListSerializer):
    has_branch_memories = serializers.BooleanField(help_text="If so, the machine looks for merged branches.")


def _watch_list(actor: Actor, asked: dict[str, Any]) -> dict[str, Any]:
    listed, unwatched = triggers.watch_list(actor, asked["current_project"], asked["branch"])
    return {"triggers": listed} | ({"unwatched": unwatched} if unwatched else {})


class SessionStartView(MachineView):
    @extend_schema(request=SessionStartSerializer, responses=StartedSessionSerializer)
    def post(self, request: Request) -> Response:
        """Start an agent's session: the briefing, with the last handoff, and the triggers."""
        asked = self.contact(SessionStartSerializer)
        project, branch = asked["current_project"], asked["branch"]
        started = recall.session_start(
            self.actor,
            asked["session"],
            project,
            branch,
            restart=asked["restart"],
            extra=handoff_context(self.actor, project, branch),
            hook=hook_of(asked),
            alone=asked["alone"],
        )
        return Response(
            {
                "context": started.context,
                **_watch_list(self.actor, asked),
                "has_branch_memories": recall.injectable(self.actor, project).exclude(branch="").exists(),
            }
        )


class TriggersView(MachineView):
    @extend_schema(request=PlaceSerializer, responses=WatchListSerializer)
    def post(self, request: Request) -> Response:
        """The triggers to watch for in a project."""
        return Response(_watch_list(self.actor, self.contact(PlaceSerializer)))


class TriggeredView(MachineView):
    @extend_schema(request=TriggeredSerializer, responses=ContextSerializer)
    def post(self, request: Request) -> Response:
        """The memories whose triggers matched: one whole, and the rest as lines. It is recorded as a delivery."""
        asked = self.contact(TriggeredSerializer)
        place = {name: asked[name] for name in ("session", "branch", "current_project")}
        given = recall.triggered(self.actor, asked["ids"], **place, hook=hook_of(asked))
        return Response({"context": given.context})


urlpatterns = [
    path("machines/session/", SessionStartView.as_view()),
    path("machines/triggers/", TriggersView.as_view()),
    path("machines/triggered/", TriggeredView.as_view()),
]
