"""What a repository's project is called."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from memories import actions, limits
from memories.actions.remotes import name_remote


class RemoteSerializer(serializers.Serializer):
    remote = serializers.CharField(max_length=limits.REMOTE_CHARS, help_text="As `host/owner/name`.")
    is_in_use = serializers.BooleanField(
        default=False, help_text="Its notes are already in the project named by its last part."
    )


class RemotesSerializer(serializers.Serializer):
    remotes = serializers.ListField(child=RemoteSerializer(), max_length=limits.REMOTES)


class RemoteNamesSerializer(serializers.Serializer):
    projects = serializers.ListField(
        child=serializers.CharField(), help_text="One for each remote, in order."
    )


class RemotesView(ApiView):
    @extend_schema(request=RemotesSerializer, responses=RemoteNamesSerializer)
    def post(self, request: Request) -> Response:
        """Name each remote's project: by its last part, or with its owner if another remote has that name."""
        asked = self.valid_body(RemotesSerializer)["remotes"]
        with actions.writing():
            return Response({"projects": [name_remote(self.actor, **remote) for remote in asked]})


urlpatterns = [path("remotes/", RemotesView.as_view())]
