"""The filters of the list of memories. They offer only what the admin's own rows hold."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from memories import access
from memories.admin.base import actor_of
from memories.models import Tag
from memories.search import labels

_TAGS_OFFERED = 40


class _Filter(admin.SimpleListFilter):
    def has_output(self) -> bool:
        # Otherwise Django would ignore a value in the address while there is nothing to offer.
        return bool(self.value()) or super().has_output()


class ProjectFilter(_Filter):
    title = parameter_name = "project"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(access.listed_projects(actor_of(request)).values_list("name", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(project=access.project_named(name)) if (name := self.value()) else queryset


class TagFilter(_Filter):
    """Offers the commonest tags. The search box finds any."""

    title = parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        tags = Tag.objects.filter(memory__in=access.visible(actor_of(request)).values("pk"))
        commonest = (
            tags.values_list("name").annotate(uses=Count("pk")).order_by("-uses", "name")[:_TAGS_OFFERED]
        )
        spellings = {labels.tag_key(name): name for name, _ in reversed(commonest)}
        return [(name, name) for _, name in sorted(spellings.items())]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(labels.tagged(tag)) if (tag := self.value()) else queryset


class AuthorFilter(_Filter):
    title = parameter_name = "author"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        authors = (
            access.visible(actor_of(request)).order_by("author__username").values_list("author__username")
        )
        return [(name, name) for (name,) in authors.distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(labels.written_by(name)) if (name := self.value()) else queryset
