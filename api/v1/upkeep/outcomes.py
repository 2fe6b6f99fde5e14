from typing import Any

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
    outcome = serializers.ChoiceField(
        ["helpful", "wrong", "irrelevant"],
        required=False,
        help_text="`irrelevant` lowers a memory without calling it wrong.",
    )
    good = serializers.BooleanField(
        required=False, help_text="In place of `outcome`: true if it helped, false if it was wrong."
    )
    irrelevant = serializers.BooleanField(required=False, help_text="True is the same as that `outcome`.")
    note = optional_text(max_length=limits.NOTE_CHARS, help_text="What was wrong, for its reviewers.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        outcome = attrs.pop("outcome", None)
        if outcome is None and "good" not in attrs and not attrs.get("irrelevant"):
            raise serializers.ValidationError({"good": "Give 'outcome', or else 'good'."})
        meant = {"good": outcome == "helpful", "irrelevant": outcome == "irrelevant"}
        if outcome and any(attrs.get(name, value) != value for name, value in meant.items()):
            raise serializers.ValidationError({"outcome": "It contradicts 'good' or 'irrelevant'."})
        return meant | attrs


class LastRecallSerializer(OutcomeSerializer):
    session = optional_text(max_length=limits.LABEL_CHARS, help_text="By default, any of your sessions.")


class OutcomesSerializer(serializers.Serializer):
    results = WrittenSerializer(many=True)


class OutcomeView(ApiView):
    @extend_schema(request=OutcomeSerializer, responses=WrittenSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Say that a memory helped, was irrelevant, or was wrong. Each person's latest word counts, once."""
        written = report_outcome(self.actor, id, **self.valid_body(OutcomeSerializer))
        return Response(present_written(self.actor, [written])[0])


class LastRecallView(ApiView):
    @extend_schema(request=LastRecallSerializer, responses=OutcomesSerializer)
    def post(self, request: Request) -> Response:
        """Report an outcome for the memories of your latest recall that gave any."""
        written = report_last_recall(self.actor, **self.valid_body(LastRecallSerializer))
        return Response({"results": present_written(self.actor, written)})
