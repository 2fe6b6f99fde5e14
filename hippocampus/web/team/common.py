"""What these pages' views share."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from memories.errors import Clash, Invalid

FormT = TypeVar("FormT", bound=forms.BaseForm)


class Form(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""


def server_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def secret_of_submission(request: HttpRequest) -> str:
    """A random secret that is the same when a form is sent again, so that a reload makes no second credential.

    Django puts 32 new random characters in the CSRF field of each page that it renders, and stores none of them.
    """
    if len(request.POST.get("csrfmiddlewaretoken", "")) < 64:
        return secrets.token_urlsafe(32)
    sent = f"{request.session.session_key} {request.path} {request.POST.urlencode()}"
    return urlsafe_base64_encode(salted_hmac("hippocampus.submission", sent, algorithm="sha256").digest())


def form_for(request: HttpRequest, do: str, form_class: type[FormT], *args: Any, **options: Any) -> FormT:
    """One of a page's several forms. It is bound only when its own button, named `do`, was pressed."""
    data = request.POST if request.POST.get("do") == do else None
    options.update(data=data, auto_id=f"{do}-%s")
    return form_class(*args, **options)


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal on the form, which keeps what was typed."""
    try:
        yield
    except (Invalid, Clash) as refusal:
        form.add_error(None, refusal.message)


@contextmanager
def refusals_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except (Invalid, Clash) as refusal:
        messages.error(request, refusal.message)
