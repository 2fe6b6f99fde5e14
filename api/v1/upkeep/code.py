from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from api.v1.presenters import CitationSerializer, ReferenceSerializer, TriggerSerializer
from api.v1.schema import page_of
from api.v1.upkeep.shapes import ProjectPageSerializer, StaleSerializer, id_field, project_field, references
from memories import access, limits
from memories.actions.commits import record_commits
from memories.actions.invalidation import citing, citing_or_triggered, report_changed_code
from memories.actor import READ
from memories.models import Memory, Project, Trust
from memories.recall import line_of

_HASH = "^[0-9a-fA-F]{7,64}$"


class CitingSerializer(ReferenceSerializer):
    author = serializers.CharField()
    branch = serializers.CharField(allow_blank=True)
    trust = serializers.ChoiceField(Trust.values)
    version = serializers.IntegerField()
    citations = CitationSerializer(many=True)
    triggers = TriggerSerializer(many=True)
    line = serializers.CharField(help_text="Its description, or else its first sentence.")


class CitingQuerySerializer(ProjectPageSerializer):
    triggers = serializers.BooleanField(
        default=False, help_text="Also the memories with a trigger, of the project and of `team`."
    )


class ChangedCodeSerializer(serializers.Serializer):
    memory = id_field()
    path = serializers.CharField(max_length=limits.ORIGIN_CHARS, help_text="As cited.")
    line = id_field(help_text="As cited.")
    committed = serializers.BooleanField(default=True)
    now = serializers.DictField(default=None, allow_null=True, help_text="A citation of the changed code.")


class CheckedSerializer(serializers.Serializer):
    project = project_field()
    commit = serializers.RegexField(_HASH, allow_blank=True, default="")
    changed = ChangedCodeSerializer(many=True, max_length=limits.BATCH)  # type: ignore[call-arg]
    intact = serializers.ListField(
        child=id_field(),
        max_length=limits.BATCH,
        default=list,
        help_text="Stale memories whose code is as cited.",
    )


class CommitSerializer(serializers.Serializer):
    sha = serializers.RegexField(_HASH)
    message = serializers.CharField(max_length=limits.BODY_CHARS, allow_blank=True)
    date = serializers.CharField(required=False, allow_null=True, help_text="ISO 8601. By default, now.")


class CommitsSerializer(serializers.Serializer):
    project = project_field()
    commits = CommitSerializer(many=True, max_length=limits.BATCH)  # type: ignore[call-arg]


class RecordedSerializer(StaleSerializer):
    recorded = serializers.IntegerField(help_text="How many of the commits were new.")


def _present(memories: Sequence[Memory], here: Project | None) -> list[dict[str, Any]]:
    return [
        reference
        | {name: getattr(memory, name) for name in ("branch", "trust", "version", "triggers")}
        | {"author": memory.author.username, "line": line_of(memory)}
        # A memory of the `team` project cites files of some other repository.
        | {"citations": memory.citations if here in (None, memory.project) else []}
        for memory, reference in zip(memories, references(memories), strict=True)
    ]


class CitationsView(ApiView):
    @extend_schema(parameters=[CitingQuerySerializer], responses=page_of(CitingSerializer))
    def get(self, request: Request) -> Response:
        """The current memories that cite code."""
        asked = self.valid_query(CitingQuerySerializer)
        found = (citing_or_triggered if asked["triggers"] else citing)(self.actor, asked["project"])
        # An unknown project is in no row, so it keeps no citations either.
        here = (access.find_project(self.actor, asked["project"]) or Project()) if asked["project"] else None
        return self.page(found, lambda memories: _present(memories, here))


class CheckedView(ApiView):
    @extend_schema(request=CheckedSerializer, responses=StaleSerializer)
    def post(self, request: Request) -> Response:
        """Report cited code that has changed on the default branch. Its memories go stale."""
        stale = report_changed_code(self.actor, **self.valid_body(CheckedSerializer))
        return Response({"stale": references(stale)})


class CommitsView(ApiView):
    @extend_schema(request=CommitsSerializer, responses=RecordedSerializer)
    def post(self, request: Request) -> Response:
        """Record commits of the default branch, as proof for pending work and as news of migrations."""
        asked = self.valid_body(CommitsSerializer)
        recorded, stale = record_commits(self.actor, asked["project"], asked["commits"])
        return Response(
            {"recorded": recorded, "stale": references(stale if READ in self.actor.scopes else [])}
        )
