from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from api.v1.presenters import ReferenceSerializer, WrittenSerializer, fingerprint_field, present_written
from api.v1.schema import page_of
from api.v1.upkeep.shapes import ProjectPageSerializer, StaleSerializer, optional_text, references
from memories import access, fingerprints, limits
from memories.actions import doubts
from memories.actions.invalidation import invalidate
from memories.models.upkeep import Doubt


class VerifySerializer(serializers.Serializer):
    recheck_on = serializers.DateField(default=None, allow_null=True, help_text="By default, in 180 days.")
    fingerprint = fingerprint_field()


class DoubtSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    cause = serializers.ChoiceField(Doubt.Kind.values)
    memory = ReferenceSerializer()
    reason = serializers.CharField()
    quote = serializers.CharField(allow_blank=True)
    created = serializers.DateTimeField()
    fingerprint = serializers.CharField(help_text="Of the memory as it is now. Send it with the answer.")


class DoubtAnswerSerializer(serializers.Serializer):
    answer = serializers.ChoiceField(
        doubts.ANSWERS, help_text="`confirm`: it stands. `retire`: archive it. `close`: the work is done."
    )
    fingerprint = fingerprint_field()


class InvalidateSerializer(serializers.Serializer):
    pattern = serializers.CharField(
        max_length=limits.LABEL_CHARS, help_text="Whole words; `*` is a wildcard."
    )
    project = optional_text(max_length=limits.PROJECT_CHARS, help_text="By default, all that you write to.")
    reason = optional_text(max_length=limits.LABEL_CHARS)
    dry_run = serializers.BooleanField(default=False)


class VerifyView(ApiView):
    @extend_schema(request=VerifySerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Vouch for a memory until a day, which also answers its doubts. For reviewers."""
        written = doubts.verify_memory(self.actor, id, **self.valid_body(VerifySerializer))
        return Response(present_written(self.actor, [written])[0])


def _present(found: Sequence[Doubt]) -> list[dict[str, Any]]:
    return [
        {
            "id": doubt.pk,
            "cause": doubt.kind,
            "memory": references([doubt.memory])[0],
            "reason": doubt.reason,
            "quote": doubt.quote,
            "created": doubt.created,
            "fingerprint": fingerprints.of(doubt.memory),
        }
        for doubt in found
    ]


class DoubtsView(ApiView):
    @extend_schema(parameters=[ProjectPageSerializer], responses=page_of(DoubtSerializer))
    def get(self, request: Request) -> Response:
        """What waits for you: memories that went stale or were reported wrong, and work that looks done."""
        found = access.doubts_waiting_for(self.actor).select_related("memory__project")
        if project := self.valid_query(ProjectPageSerializer)["project"]:
            found = found.filter(memory__project=access.find_project(self.actor, project))
        return self.page(found, _present)


class AnswerView(ApiView):
    @extend_schema(request=DoubtAnswerSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Answer a doubt."""
        written = doubts.answer_doubt(self.actor, id, **self.valid_body(DoubtAnswerSerializer))
        return Response(present_written(self.actor, [written])[0])


class InvalidateView(ApiView):
    @extend_schema(request=InvalidateSerializer, responses=StaleSerializer)
    def post(self, request: Request) -> Response:
        """Mark stale the memories that mention a pattern. A dry run only lists them."""
        return Response(
            {"stale": references(invalidate(self.actor, **self.valid_body(InvalidateSerializer)))}
        )
