from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from memories import access, actions
from memories.actions.projects import SETTINGS, create_project, fingerprint_of
from memories.actor import Actor
from memories.admin.base import ActionAdmin, ActionForm, WideningForm
from memories.models import Event, Membership, Project, ProjectAlias
from memories.models.projects import Verbosity


class ProjectForm(WideningForm):
    fingerprint = forms.CharField(widget=forms.HiddenInput, required=False)
    verbosity = forms.ChoiceField(
        choices=Verbosity,
        initial=Verbosity.NORMAL,
        required=False,
        help_text="How much agents are told unasked.",
    )

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "fingerprint" and self.instance.pk:
            return fingerprint_of(self.instance)
        return super().get_initial_for_field(field, field_name)

    def act(self) -> Project:
        given = self.cleaned_data
        options: dict[str, Any] = {name: given[name] for name in SETTINGS} | {
            "verbosity": given["verbosity"] or None
        }
        if not self.instance.pk:
            return create_project(self.actor, given["name"], **options)
        before = fingerprint_of(self.instance)
        project = actions.configure_project(
            self.actor, self.instance, fingerprint=given["fingerprint"], widen=self.widen, **options
        )
        self.changed_something = fingerprint_of(project) != before
        return project


@admin.register(Project)
class ProjectAdmin(ActionAdmin):
    form = ProjectForm
    list_display = ("name", *SETTINGS)
    list_filter = ("restricted", "auto_approve", "verbosity")
    search_fields = ("name",)

    def rows(self, actor: Actor) -> QuerySet[Project]:
        return access.listed_projects(actor)

    def past(self, actor: Actor, row: Project) -> QuerySet[Event]:
        return access.events(actor).filter(project=row)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ("confirmed", *self.list_display, "fingerprint", *(["reorganise"] if obj else []))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("name", "reorganise") if obj else ()

    @admin.display(description="More")
    def reorganise(self, project: Project) -> str:
        return format_html('<a href="/projects/{}/">Rename, merge or delete it</a>', project.pk)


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

    def past(self, actor: Actor, row: Membership) -> QuerySet[Event]:
        about = Q(text__startswith=f"made {row.user} a ") | Q(text=f"removed {row.user}")
        return access.events(actor).filter(about, project=row.project)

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

    def past(self, actor: Actor, row: ProjectAlias) -> QuerySet[Event]:
        return access.events(actor).filter(project=row.project, text__contains=f" {row.name}")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    @admin.action(description="Remove", permissions=["change"])
    def remove(self, request: HttpRequest, aliases: QuerySet[ProjectAlias]) -> None:
        self.run_on_each(
            request, aliases, lambda actor, alias: actions.remove_alias(actor, alias.project, alias.name)
        )
