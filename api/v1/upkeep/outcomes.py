from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from api.v1.presenters import WrittenSerializer, present_written
from api.v1.upkeep.shapes import optional_text
from memories import limits
from memories.actions.outcomes import report_last_recall, report_outcome


class OutcomeSerializer(serializers.Serializer):
    good = serializers.BooleanField(help_text="True if it helped, false if it was wrong.")
    note = optional_text(max_length=limits.NOTE_CHARS, help_text="What was wrong, for its reviewers.")


class LastRecallSerializer(OutcomeSerializer):
    session = optional_text(max_length=limits.LABEL_CHARS, help_text="By default, any of your sessions.")


class OutcomesSerializer(serializers.Serializer):
    results = WrittenSerializer(many=True)


class OutcomeView(ApiView):
    @extend_schema(request=OutcomeSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Say that a memory helped, or was wrong. Each person's latest word counts, once."""
        written = report_outcome(self.actor, id, **self.valid_body(OutcomeSerializer))
        return Response(present_written(self.actor, [written])[0])


class LastRecallView(ApiView):
    @extend_schema(request=LastRecallSerializer, responses=OutcomesSerializer)
    def post(self, request: Request) -> Response:
        """Report an outcome for the memories of your latest recall that gave any."""
        written = report_last_recall(self.actor, **self.valid_body(LastRecallSerializer))
        return Response({"results": present_written(self.actor, written)})
