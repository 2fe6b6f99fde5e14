"""What `login` and `doctor` call. Unknown fields are ignored, for clients of any age."""

from typing import Any

from django.conf import settings
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api import logins, machines, tokens
from api.authentication import bearer_secret
from api.models.machines import DETAIL_CHARS, NAME_CHARS
from api.v1.base import ApiView, optional_text


class MachineSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=NAME_CHARS)
    version = optional_text(DETAIL_CHARS)
    system = optional_text(DETAIL_CHARS)
    agent = optional_text(DETAIL_CHARS)


class ContactSerializer(serializers.Serializer):
    machine = MachineSerializer(required=False)


class LoginSerializer(ContactSerializer):
    secret = serializers.CharField(min_length=32, max_length=200, help_text="Random, made by the machine.")
    retires_old = serializers.BooleanField(
        default=False, help_text="The machine will name its old token to `check/`, so none is ended by name."
    )


class CheckSerializer(ContactSerializer):
    replaces = serializers.CharField(
        max_length=200,
        allow_blank=True,
        default="",
        help_text="Its former token, which ends if `login` made it.",
    )


class CallerSerializer(serializers.Serializer):
    user = serializers.CharField()
    scopes = serializers.ListField(child=serializers.CharField())
    version = serializers.CharField(help_text="The server's.")


class LoginStateSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="To confirm at /connect/?code=")
    token = serializers.CharField(allow_null=True, help_text="Null until the code is confirmed; given once.")


class LogoutSerializer(serializers.Serializer):
    revoked = serializers.BooleanField()


class MachineView(ApiView):
    @property
    def secret(self) -> str:
        return bearer_secret(self.request._request)

    def contact(self, serializer: type[ContactSerializer], *, at_once: bool = False) -> dict[str, Any]:
        asked = self.valid_body(serializer)
        if "machine" in asked:
            machines.note_contact(self.actor, **asked["machine"], secret=self.secret, at_once=at_once)
        return asked


class CheckView(MachineView):
    @extend_schema(request=CheckSerializer, responses=CallerSerializer)
    def post(self, request: Request) -> Response:
        """Whose token this is."""
        replaced = self.contact(CheckSerializer, at_once=True)["replaces"]
        if replaced and replaced != self.secret:
            logins.retire(replaced)
        scopes = sorted(self.actor.scopes)
        return Response(
            {
                "user": self.actor.user.username,
                "scopes": scopes,
                "version": settings.SPECTACULAR_SETTINGS["VERSION"],
            }
        )


class LoginView(ApiView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(request=LoginSerializer, responses=LoginStateSerializer)
    def post(self, request: Request) -> Response:
        """Ask for a token, again and again, until a person has confirmed the code in their browser."""
        asked = self.valid_body(LoginSerializer)
        name = asked.get("machine", {}).get("name", "")
        token = logins.collect(asked["secret"], name, retires_old=asked["retires_old"])
        state = {"code": logins.code_for(asked["secret"]), "token": token}
        return Response(state, headers={"Cache-Control": "no-store"})


class LogoutView(MachineView):
    @extend_schema(request=None, responses=LogoutSerializer)
    def post(self, request: Request) -> Response:
        """End this token, if `login` made it. One made by hand may be in use elsewhere too."""
        logins.retire(self.secret)
        return Response({"revoked": not tokens.live(tokens.with_secret(self.secret)).exists()})


urlpatterns = [
    path("machines/check/", CheckView.as_view()),
    path("machines/login/", LoginView.as_view()),
    path("machines/logout/", LogoutView.as_view()),
]
