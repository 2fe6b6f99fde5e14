"""Projects, their settings and their members."""

from collections.abc import Sequence
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView, PageQuerySerializer
from api.v1.schema import page_of
from memories import access, actions, limits
from memories.actions.projects import fingerprint_of, settings_of
from memories.actor import READ
from memories.errors import NotFound
from memories.models import Project, Role, User
from memories.models.projects import Verbosity


class ProjectSettingsSerializer(serializers.Serializer):
    restricted = serializers.BooleanField(required=False)
    auto_approve = serializers.BooleanField(required=False)
    half_life_days = serializers.IntegerField(required=False, min_value=1, max_value=limits.HALF_LIFE_DAYS)
    verbosity = serializers.ChoiceField(
        Verbosity.values, required=False, help_text="How much agents are told unasked."
    )
    fingerprint = serializers.CharField(
        required=False, help_text="Send back the one that you read, and a change made since is refused."
    )
    widen = serializers.BooleanField(
        required=False,
        write_only=True,
        help_text="With a `fingerprint`, opening a restricted project takes `true`.",
    )
    members = serializers.DictField(
        child=serializers.ChoiceField(Role.values, allow_null=True),
        required=False,
        write_only=True,
        help_text="User name → role, or null to remove. Members who are not named stay.",
    )


class ProjectSerializer(ProjectSettingsSerializer):
    name = serializers.CharField()
    aliases = serializers.ListField(child=serializers.CharField())


def _present(projects: Sequence[Project]) -> list[dict[str, Any]]:
    return [
        {
            **settings_of(project),
            "aliases": sorted(alias.name for alias in project.aliases.all()),
            "fingerprint": fingerprint_of(project),
        }
        for project in projects
    ]


class ProjectsView(ApiView):
    @extend_schema(
        operation_id="projects_list", parameters=[PageQuerySerializer], responses=page_of(ProjectSerializer)
    )
    def get(self, request: Request) -> Response:
        """List the projects you can see."""
        access.require(self.actor, READ)
        return self.page(access.listed_projects(self.actor).prefetch_related("aliases"), _present)


class ProjectView(ApiView):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, name: str) -> Response:
        """Read a project by its name or an alias."""
        access.require(self.actor, READ)
        return Response(_present([access.get_listed_project(self.actor, name)])[0])

    @extend_schema(request=ProjectSettingsSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Change a project's settings and members. It takes an admin with the `review` scope."""
        project = access.get_project(self.actor, name)
        asked = self.valid_body(ProjectSettingsSerializer)
        members = asked.pop("members", {})
        with actions.writing():
            actions.configure_project(self.actor, project, **asked)
            for username, role in members.items():
                actions.set_member(self.actor, project, _user(username), role)
        return Response(_present([project])[0])


def _user(name: str) -> User:
    if name.isprintable() and (user := User.objects.filter(username__iexact=name).first()):
        return user
    raise NotFound(f"There is no user named '{name}'.")


urlpatterns = [
    path("projects/", ProjectsView.as_view()),
    path("projects/<path:name>/", ProjectView.as_view()),
]
