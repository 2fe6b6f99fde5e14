from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from memories import access, actions, fingerprints
from memories.actor import Actor
from memories.admin.base import ActionAdmin, ActionForm
from memories.models import Event, User


def _roles(user: User) -> dict[str, bool]:
    return {"admin": user.is_superuser, "reviews_all": user.reviews_all, "guest": user.is_guest}


class UserForm(ActionForm):
    fingerprint = forms.CharField(widget=forms.HiddenInput, required=False)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "fingerprint":
            return fingerprints.of_values(_roles(self.instance))
        return super().get_initial_for_field(field, field_name)

    def act(self) -> User:
        given = self.cleaned_data
        roles = {
            "admin": given["is_superuser"],
            "reviews_all": given["reviews_all"],
            "guest": given["is_guest"],
        }
        if self.instance.pk:
            self.instance.refresh_from_db()
            fingerprints.require_values(given["fingerprint"], _roles(self.instance), "Their roles")
            self.changed_something = roles != _roles(self.instance)
            return actions.set_user_role(self.actor, self.instance, **roles)
        return actions.add_user(
            self.actor, given["username"], email=given["email"], service=given["is_service"], **roles
        )


@admin.register(User)
class UserAdmin(ActionAdmin):
    """An admin cannot set another's password or email here: either would let them sign in as that person."""

    form = UserForm
    list_filter = ("is_superuser", "reviews_all", "is_guest", "is_service", "is_active")
    list_display = ("username", "email", *list_filter)
    fields = (*list_display, "fingerprint")
    search_fields = ("username", "email")
    ordering = ("username",)

    def rows(self, actor: Actor) -> QuerySet[User]:
        return User.objects.exclude(username=User.SERVER)

    def past(self, actor: Actor, row: User) -> QuerySet[Event]:
        """What they did to accounts and settings, and what was done to theirs."""
        named = Q(text__contains=f" {row.username} ") | Q(text__endswith=f" {row.username}")
        return access.events(actor).filter(Q(actor=row) | named)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("username", "email", "is_service", "is_active") if obj else ("is_active",)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup.split("__")[0] in self.list_filter
