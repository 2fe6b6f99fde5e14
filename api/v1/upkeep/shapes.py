"""What several of these routes take and give."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from rest_framework import serializers

from api.v1.base import MAX_ID, PageQuerySerializer
from api.v1.presenters import ReferenceSerializer
from memories import limits
from memories.models import Memory

optional_text = partial(serializers.CharField, allow_blank=True, default="")
project_field = partial(serializers.CharField, max_length=limits.PROJECT_CHARS)
id_field = partial(serializers.IntegerField, min_value=0, max_value=MAX_ID)


class ProjectPageSerializer(PageQuerySerializer):
    project = optional_text(max_length=limits.PROJECT_CHARS)


class StaleSerializer(serializers.Serializer):
    stale = ReferenceSerializer(many=True, help_text="The memories that went stale.")


def references(memories: Iterable[Memory]) -> list[dict[str, Any]]:
    return [{"id": memory.pk, "name": memory.name, "project": memory.project.name} for memory in memories]
