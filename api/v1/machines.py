"""What a machine's hooks, `login` and `doctor` call. Unknown fields are ignored, for clients of any age."""

from typing import Any

from django.conf import settings
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api import logins, machines
from api.models.machines import DETAIL_CHARS, NAME_CHARS
from api.v1.base import MAX_ID, ApiView
from memories import limits, recall, triggers
from memories.actor import Actor
from memories.continuity import handoff_context


def _optional_text(limit: int) -> serializers.CharField:
    return serializers.CharField(max_length=limit, allow_blank=True, default="")


class MachineSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=NAME_CHARS)
    version = _optional_text(DETAIL_CHARS)
    system = _optional_text(DETAIL_CHARS)
    agent = _optional_text(DETAIL_CHARS)


class ContactSerializer(serializers.Serializer):
    machine = MachineSerializer(required=False)


class PlaceSerializer(ContactSerializer):
    current_project = _optional_text(255)  # Any folder's name, even one too long to be a project.
    branch = _optional_text(limits.LABEL_CHARS)


class SessionStartSerializer(PlaceSerializer):
    session = _optional_text(limits.LABEL_CHARS)
    restart = serializers.BooleanField(
        default=False, help_text="The agent's context was cleared or compacted."
    )


class TriggeredSerializer(PlaceSerializer):
    session = _optional_text(limits.LABEL_CHARS)
    ids = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=MAX_ID), max_length=20)


class LoginSerializer(ContactSerializer):
    secret = serializers.CharField(min_length=32, max_length=200, help_text="Random, made by the machine.")


class ContextSerializer(serializers.Serializer):
    context = serializers.CharField(allow_blank=True)  # type: ignore[assignment]


class WatchedMemorySerializer(ContextSerializer):
    id = serializers.IntegerField()
    branch = serializers.CharField(allow_blank=True)
    triggers = serializers.ListField(child=serializers.DictField(child=serializers.CharField()))


class WatchListSerializer(serializers.Serializer):
    triggers = WatchedMemorySerializer(many=True)


class StartedSessionSerializer(ContextSerializer, WatchListSerializer):
    has_branch_memories = serializers.BooleanField(help_text="If so, the machine looks for merged branches.")


class CallerSerializer(serializers.Serializer):
    user = serializers.CharField()
    scopes = serializers.ListField(child=serializers.CharField())
    version = serializers.CharField(help_text="The server's.")


class LoginStateSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="To confirm at /connect/?code=")
    token = serializers.CharField(allow_null=True, help_text="Null until the code is confirmed; given once.")


class MachineView(ApiView):
    def contact(self, serializer: type[ContactSerializer]) -> dict[str, Any]:
        asked = self.valid_body(serializer)
        if "machine" in asked:
            machines.note_contact(self.actor, **asked["machine"])
        return asked


def _watch_list(actor: Actor, asked: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"id": one.pk, "branch": one.branch, "triggers": one.triggers, "context": triggers.offline_note(one)}
        for one in triggers.watched(actor, asked["current_project"], asked["branch"])
    ]


class SessionStartView(MachineView):
    @extend_schema(request=SessionStartSerializer, responses=StartedSessionSerializer)
    def post(self, request: Request) -> Response:
        """Start an agent's session: pinned rules, pending work, the last handoff, and the triggers."""
        asked = self.contact(SessionStartSerializer)
        project, branch = asked["current_project"], asked["branch"]
        handoff = handoff_context(self.actor, project, branch)
        started = recall.session_start(
            self.actor, asked["session"], project, branch, restart=asked["restart"], extra=handoff
        )
        return Response(
            {
                "context": started.context,
                "triggers": _watch_list(self.actor, asked),
                "has_branch_memories": recall.injectable(self.actor, project).exclude(branch="").exists(),
            }
        )


class TriggersView(MachineView):
    @extend_schema(request=PlaceSerializer, responses=WatchListSerializer)
    def post(self, request: Request) -> Response:
        """The triggers to watch for in a project."""
        return Response({"triggers": _watch_list(self.actor, self.contact(PlaceSerializer))})


class TriggeredView(MachineView):
    @extend_schema(request=TriggeredSerializer, responses=ContextSerializer)
    def post(self, request: Request) -> Response:
        """The present text of the memories whose triggers matched. It is recorded as a delivery."""
        asked = self.contact(TriggeredSerializer)
        given = recall.triggered(self.actor, asked["ids"], session=asked["session"], branch=asked["branch"])
        return Response({"context": given.context})


class CheckView(MachineView):
    @extend_schema(request=ContactSerializer, responses=CallerSerializer)
    def post(self, request: Request) -> Response:
        """Whose token this is."""
        self.contact(ContactSerializer)
        scopes = sorted(self.actor.scopes)
        return Response(
            {
                "user": self.actor.user.username,
                "scopes": scopes,
                "version": settings.SPECTACULAR_SETTINGS["VERSION"],
            }
        )


class LoginView(ApiView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(request=LoginSerializer, responses=LoginStateSerializer)
    def post(self, request: Request) -> Response:
        """Ask for a token, again and again, until a person has confirmed the code in their browser."""
        asked = self.valid_body(LoginSerializer)
        token = logins.collect(asked["secret"], asked.get("machine", {}).get("name", ""))
        state = {"code": logins.code_for(asked["secret"]), "token": token}
        return Response(state, headers={"Cache-Control": "no-store"})


urlpatterns = [
    path("machines/session/", SessionStartView.as_view()),
    path("machines/triggers/", TriggersView.as_view()),
    path("machines/triggered/", TriggeredView.as_view()),
    path("machines/check/", CheckView.as_view()),
    path("machines/login/", LoginView.as_view()),
]
