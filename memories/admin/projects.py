from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memories import access, actions
from memories.actor import Actor
from memories.admin.base import ActionAdmin, ActionForm
from memories.models import Membership, Project, ProjectAlias


class ProjectForm(ActionForm):
    def act(self) -> Project:
        given = dict(self.cleaned_data)
        project = self.instance if self.instance.pk else actions.ensure_project(self.actor, given.pop("name"))
        return actions.configure_project(self.actor, project, **given)


@admin.register(Project)
class ProjectAdmin(ActionAdmin):
    form = ProjectForm
    list_display = fields = ("name", "restricted", "auto_approve", "half_life_days")
    list_filter = ("restricted", "auto_approve")
    search_fields = ("name",)

    def rows(self, actor: Actor) -> QuerySet[Project]:
        return access.projects(actor)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        # Repositories know a project by its name. Another name is an alias.
        return ("name",) if obj else ()


class MembershipForm(ActionForm):
    def act(self) -> Membership:
        who = {
            name: self.cleaned_data.get(name) or getattr(self.instance, name) for name in ("project", "user")
        }
        actions.set_member(self.actor, role=self.cleaned_data["role"], **who)
        return Membership.objects.get(**who)


@admin.register(Membership)
class MembershipAdmin(ActionAdmin):
    form = MembershipForm
    list_display = fields = ("project", "user", "role")
    list_filter = ("role",)
    search_fields = ("project__name", "user__username")
    actions = ("remove",)

    def rows(self, actor: Actor) -> QuerySet[Membership]:
        return Membership.objects.filter(project__in=access.projects(actor))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("project", "user") if obj else ()

    @admin.action(description="Remove from the project", permissions=["change"])
    def remove(self, request: HttpRequest, members: QuerySet[Membership]) -> None:
        self.run_on_each(
            request, members, lambda actor, one: actions.set_member(actor, one.project, one.user, None)
        )


class AliasForm(ActionForm):
    def act(self) -> ProjectAlias:
        return actions.add_alias(self.actor, **self.cleaned_data)


@admin.register(ProjectAlias)
class AliasAdmin(ActionAdmin):
    form = AliasForm
    list_display = fields = ("name", "project")
    actions = ("remove",)

    def rows(self, actor: Actor) -> QuerySet[ProjectAlias]:
        return ProjectAlias.objects.filter(project__in=access.projects(actor))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    @admin.action(description="Remove", permissions=["change"])
    def remove(self, request: HttpRequest, aliases: QuerySet[ProjectAlias]) -> None:
        self.run_on_each(
            request, aliases, lambda actor, alias: actions.remove_alias(actor, alias.project, alias.name)
        )
