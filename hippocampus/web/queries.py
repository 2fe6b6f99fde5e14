from typing import Any

from django import forms
from django.http import HttpRequest

from memories.errors import Invalid


def valid_query(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    """A page's query string, checked by a form that is never shown."""
    form = form_class(request.GET)
    if not form.is_valid():
        raise Invalid(" ".join(f"'{name}': {problems[0]}" for name, problems in form.errors.items()))
    return form.cleaned_data
