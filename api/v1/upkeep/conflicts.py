from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import ApiView
from api.v1.presenters import MemorySerializer, fingerprint_field, present_memories, widen_field
from api.v1.schema import page_of
from api.v1.upkeep.shapes import ProjectPageSerializer, optional_text
from memories import access, fingerprints, limits
from memories.actions.conflicts import settle_conflict
from memories.actor import Actor
from memories.models import Conflict


class ConflictSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    memories = MemorySerializer(many=True, help_text="The two sides, the one stored first at the front.")
    reason = serializers.CharField(help_text="What differs, and the two sentences.")
    created = serializers.DateTimeField()
    settlement = serializers.CharField(allow_blank=True, help_text="Empty while it is open.")
    fingerprint = serializers.CharField(help_text="Send it with the settlement.")


class SettleSerializer(serializers.Serializer):
    keep = serializers.RegexField(
        r"^(both|[0-9]{1,18})$", help_text="The id of the memory to keep, or `both`."
    )
    body = optional_text(max_length=limits.BODY_CHARS, help_text="A merged text for the one that is kept.")
    fingerprint = fingerprint_field()
    widen = widen_field()


def _present(actor: Actor, found: Sequence[Conflict]) -> list[dict[str, Any]]:
    sides = present_memories(
        actor, [side for conflict in found for side in (conflict.first, conflict.second)]
    )
    return [
        {
            "id": conflict.pk,
            "memories": sides[2 * at : 2 * at + 2],
            "reason": conflict.reason,
            "created": conflict.created,
            "settlement": conflict.settlement,
            "fingerprint": fingerprints.of(conflict.first, conflict.second),
        }
        for at, conflict in enumerate(found)
    ]


class ConflictsView(ApiView):
    @extend_schema(parameters=[ProjectPageSerializer], responses=page_of(ConflictSerializer))
    def get(self, request: Request) -> Response:
        """The open conflicts of which you can see both sides."""
        found = access.conflicts(self.actor)
        if name := self.valid_query(ProjectPageSerializer)["project"]:
            project = access.find_project(self.actor, name)
            found = found.filter(Q(first__project=project) | Q(second__project=project))
        return self.page(found, partial(_present, self.actor))


class SettleView(ApiView):
    @extend_schema(request=SettleSerializer, responses=ConflictSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Keep one side, which supersedes the other; or keep both; or keep one with a merged text."""
        asked = self.valid_body(SettleSerializer)
        asked["keep"] = None if asked["keep"] == "both" else int(asked["keep"])
        settle_conflict(self.actor, id, **asked)
        return Response(_present(self.actor, [access.get_conflict(self.actor, id)])[0])
