import io
import zipfile
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin import helpers
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.template.response import TemplateResponse

from memories import access, actions
from memories.actions.erase import erase_memories, wipe_leftovers
from memories.actor import Actor
from memories.admin.base import ActionAdmin, ActionForm, actor_of
from memories.mirror import files
from memories.models import Memory, Status, Trust
from memories.names import file_name, fold


def _split_tags(text: str) -> list[str]:
    return [tag.strip() for tag in text.split(",") if tag.strip()]


class MemoryForm(ActionForm):
    project_name = forms.CharField(label="Project")
    tag_list = forms.CharField(label="Tags", required=False, help_text="Separated by commas.")
    reason = forms.CharField(required=False, help_text="Kept in the history.")
    seen_version = forms.IntegerField(widget=forms.HiddenInput, required=False)

    class Meta:
        widgets = {"description": forms.Textarea({"rows": 2}), "triggers": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["name"].required = False
        if memory := self.instance if self.instance.pk else None:
            shown = {"project_name": memory.project.name, "tag_list": ", ".join(memory.tags)}
            self.initial.update(shown, seen_version=memory.version)

    def act(self) -> Memory:
        given = dict(self.cleaned_data)
        given |= {"project": given["project_name"], "body": given["body"].replace("\r\n", "\n")}
        if "tag_list" in self.changed_data:
            given["tags"] = _split_tags(given["tag_list"])
        if not self.instance.pk:
            return actions.create_memory(self.actor, given, reason=given["reason"]).memory
        if given["body"] == self.instance.body.replace("\r\n", "\n").strip():
            del given["body"]
        version, reason = given["seen_version"], given["reason"]
        return actions.update_memory(
            self.actor, self.instance.pk, given, version=version, merge=True, reason=reason
        ).memory


class ProjectFilter(admin.SimpleListFilter):
    title = parameter_name = "project"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(access.projects(actor_of(request)).values_list("name", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(project=access.project_named(name)) if (name := self.value()) else queryset


@admin.register(Memory)
class MemoryAdmin(ActionAdmin):
    form = MemoryForm
    list_display = ("name", "project", "review", "status", "trust", "author", "modified", "is_archived")
    list_filter = (
        "review",
        "status",
        "trust",
        "type",
        ProjectFilter,
        "pinned",
        "raw",
        ("archived_at", admin.EmptyFieldListFilter),
    )
    list_select_related = ("project", "author")
    search_fields = ("name", "description", "body", "=tag_rows__name")
    ordering = ("-pk",)
    fields = (
        *("project_name", "name", "description", "body", "tag_list", "type", "status", "trust", "recheck_on"),
        *("pinned", "private", "branch", "triggers", "reason", "seen_version"),
        *("review", "author", "source", "agent", "origin", "evidence", "version", "modified", "archived_at"),
    )
    readonly_fields = fields[fields.index("review") :]
    actions = (
        "approve",
        "reject",
        "set_status",
        "set_trust",
        "tag",
        "untag",
        "move",
        "archive",
        "restore",
        "export",
        "erase",
    )

    def rows(self, actor: Actor) -> QuerySet[Memory]:
        return access.visible(actor)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A filter through a relation, such as `superseded_by__body__contains`, could probe a hidden memory.
        return lookup.split("__")[0] not in ("superseded_by", "supersedes", "derived", "derived_from") and (
            super().lookup_allowed(lookup, value, request)
        )

    @admin.display(boolean=True, description="archived", ordering="archived_at")
    def is_archived(self, memory: Memory) -> bool:
        return memory.archived

    def _with_value(
        self,
        request: HttpRequest,
        memories: QuerySet[Memory],
        field: forms.Field,
        action: Callable[[Actor, Memory, Any], object],
    ) -> TemplateResponse | None:
        """Ask for the one value that an action needs, then run it on each memory."""
        form = forms.Form(request.POST if "value" in request.POST else None)
        form.fields["value"] = field
        if form.is_valid():
            self.run_on_each(
                request, memories, lambda actor, memory: action(actor, memory, form.cleaned_data["value"])
            )
            return None
        kept = ("action", "select_across", helpers.ACTION_CHECKBOX_NAME)
        context = {
            **self.admin_site.each_context(request),
            "title": f"{getattr(self, request.POST['action']).short_description}: {memories.count():,} selected",
            "form": form,
            "kept": [(name, value) for name in kept for value in request.POST.getlist(name)],
        }
        return TemplateResponse(request, "admin/ask_value.html", context)

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self.run_on_each(request, memories, lambda actor, memory: actions.approve_memory(actor, memory.pk))

    @admin.action(description="Reject", permissions=["change"])
    def reject(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self.run_on_each(request, memories, lambda actor, memory: actions.reject_memory(actor, memory.pk))

    @admin.action(description="Set status", permissions=["change"])
    def set_status(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.ChoiceField(label="Status", choices=Status)
        return self._with_value(
            request, memories, field, lambda actor, m, status: actions.mark_memory(actor, m.pk, status)
        )

    @admin.action(description="Set trust", permissions=["change"])
    def set_trust(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.ChoiceField(label="Trust", choices=Trust)
        return self._with_value(request, memories, field, _setting(lambda memory, trust: {"trust": trust}))

    @admin.action(description="Add tags", permissions=["change"])
    def tag(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        add = _setting(lambda memory, tags: {"tags": memory.tags + _split_tags(tags)})
        return self._with_value(request, memories, forms.CharField(label="Tags, separated by commas"), add)

    @admin.action(description="Remove tags", permissions=["change"])
    def untag(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        remove = _setting(
            lambda memory, tags: {"tags": [tag for tag in memory.tags if tag not in _split_tags(tags)]}
        )
        return self._with_value(request, memories, forms.CharField(label="Tags, separated by commas"), remove)

    @admin.action(description="Move to a project", permissions=["change"])
    def move(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.CharField(label="Project")
        return self._with_value(request, memories, field, _setting(lambda memory, name: {"project": name}))

    @admin.action(description="Archive", permissions=["change"])
    def archive(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self.run_on_each(request, memories, lambda actor, memory: actions.archive_memory(actor, memory.pk))

    @admin.action(description="Restore from the archive", permissions=["change"])
    def restore(self, request: HttpRequest, memories: QuerySet[Memory]) -> None:
        self.run_on_each(request, memories, lambda actor, memory: actions.restore_memory(actor, memory.pk))

    @admin.action(description="Erase for good, with the history", permissions=["change"])
    def erase(self, request: HttpRequest, memories: QuerySet[Memory]) -> TemplateResponse | None:
        field = forms.RegexField("^erase$", label="There is no undo. Type erase to go on")
        reason = "Its source was purged"
        reply = self._with_value(
            request,
            memories,
            field,
            lambda actor, m, _: erase_memories(actor, [m.pk], reason=reason, wipe=False),
        )
        if reply is None:
            transaction.on_commit(wipe_leftovers)
        return reply

    @admin.action(description="Export as Markdown", permissions=["view"])
    def export(self, request: HttpRequest, memories: QuerySet[Memory]) -> FileResponse:
        """A zip of notes that `hippocampus import` reads."""
        packed, taken = io.BytesIO(), set()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for memory in files.for_rendering(memories).iterator(chunk_size=200):
                stem = f"{file_name(memory.project.name)}/{file_name(memory.name)}"
                archive.writestr(
                    f"{stem}~{memory.pk}.md" if fold(stem) in taken else f"{stem}.md", files.render(memory)
                )
                taken.add(fold(stem))
        packed.seek(0)
        return FileResponse(packed, as_attachment=True, filename="memories.zip")


def _setting(changes: Callable[[Memory, Any], dict[str, Any]]) -> Callable[[Actor, Memory, Any], object]:
    return lambda actor, memory, value: actions.update_memory(
        actor, memory.pk, changes(memory, value), version=memory.version
    )
