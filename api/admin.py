from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from api import tokens
from api.models import Token
from memories.actor import Actor
from memories.admin.base import ReadOnlyAdmin


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ("prefix", "name", "user", "scopes", "state", "last_used_at")
    fields = (*list_display, "project_ids", "created", "expires_at", "revoked_at")
    search_fields = ("name", "prefix", "user__username")
    actions = ("revoke",)

    def rows(self, actor: Actor) -> QuerySet[Token]:
        return tokens.visible_tokens(actor)

    @admin.action(description="Revoke")
    def revoke(self, request: HttpRequest, chosen: QuerySet[Token]) -> None:
        self.run_on_each(request, chosen, lambda actor, token: tokens.revoke_token(actor, token.pk))
