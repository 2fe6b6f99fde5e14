from collections.abc import Callable, Iterable
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from memories import actions
from memories.actor import Actor
from memories.errors import Refusal
from memories.models import User

_NAMED_REFUSALS = 10


def actor_of(request: HttpRequest) -> Actor:
    return Actor(cast(User, request.user), source="admin")


class ReadOnlyAdmin(admin.ModelAdmin):
    show_full_result_count = False
    list_per_page = 50

    def rows(self, actor: Actor) -> QuerySet:
        """The rows that this actor may see."""
        raise NotImplementedError

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return self.rows(actor_of(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def run_on_each(
        self, request: HttpRequest, rows: Iterable[Any], action: Callable[[Actor, Any], object]
    ) -> None:
        """A bulk action. A row that is refused is named, and does not stop the others."""
        actor = actor_of(request)
        report = actions.run_each((str(row), lambda row=row: action(actor, row)) for row in list(rows))
        if report.done:
            self.message_user(request, f"Done for {report.done:,}.", messages.SUCCESS)
        for name, why in report.skipped[:_NAMED_REFUSALS]:
            self.message_user(request, f"{name}: {why}", messages.ERROR)
        if unnamed := report.skipped[_NAMED_REFUSALS:]:
            self.message_user(request, f"{len(unnamed):,} more were refused.", messages.ERROR)


class ActionForm(forms.ModelForm):
    """A form that is valid once its action has run. A refusal shows on the form, with what was typed."""

    actor: Actor

    def act(self) -> Model:
        raise NotImplementedError

    def _post_clean(self) -> None:
        if self.errors:
            return
        try:
            with actions.writing():
                self.instance = self.act()
        except Refusal as refusal:
            self.add_error(None, refusal.message)


class ActionAdmin(ReadOnlyAdmin):
    """An admin whose `form` is an ActionForm."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return admin.ModelAdmin.has_add_permission(self, request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request, obj)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.actor = actor_of(request)  # The class is made anew for each request.
        return form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The form's action has stored it."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """There are no inlines and no many-to-many fields."""
