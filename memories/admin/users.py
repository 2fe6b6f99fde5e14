from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memories import actions
from memories.actor import Actor
from memories.admin.base import ActionAdmin, ActionForm
from memories.models import User


class UserForm(ActionForm):
    def act(self) -> User:
        given = self.cleaned_data
        roles = {"admin": given["is_superuser"], "reviews_all": given["reviews_all"]}
        if self.instance.pk:
            return actions.set_user_role(self.actor, self.instance, **roles)
        return actions.add_user(
            self.actor, given["username"], email=given["email"], service=given["is_service"], **roles
        )


@admin.register(User)
class UserAdmin(ActionAdmin):
    """An admin cannot set another's password or email here: either would let them sign in as that person."""

    form = UserForm
    list_display = fields = ("username", "email", "is_superuser", "reviews_all", "is_service", "is_active")
    list_filter = ("is_superuser", "reviews_all", "is_service", "is_active")
    search_fields = ("username", "email")
    ordering = ("username",)

    def rows(self, actor: Actor) -> QuerySet[User]:
        return User.objects.exclude(username=User.SERVER)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("username", "email", "is_service", "is_active") if obj else ("is_active",)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup.split("__")[0] in self.list_filter
