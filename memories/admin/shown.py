"""What a list page showed, so that a bulk action decides that and nothing that came since.

"Select all" reaches rows on other pages, so a page carries the newest revision and proposal at the time, from
which each row's fingerprint follows.
"""

import difflib
import json
import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.admin import helpers
from django.db.models import Max
from django.http import HttpRequest
from django.utils.html import format_html

from memories import fingerprints
from memories.errors import Invalid
from memories.models import Memory, Proposal, Revision

_DIFF_LINES = 200


def _newest() -> str:
    return ".".join(
        str(model.objects.aggregate(last=Max("pk"))["last"] or 0) for model in (Revision, Proposal)
    )


class ShownActionForm(helpers.ActionForm):
    shown = forms.CharField(label="", widget=forms.HiddenInput, required=False, initial=_newest)


def fingerprint(request: HttpRequest, row: Memory | Proposal) -> str:
    if not (sent := request.POST.get("shown")):
        return fingerprints.of(row)
    if not (marks := re.fullmatch(r"([0-9]{1,18})\.([0-9]{1,18})", sent)):
        raise Invalid("The form is damaged. Load the list again.")
    if isinstance(row, Proposal):
        if row.pk <= int(marks[2]):
            return fingerprints.of(row)
    elif version := row.revisions.filter(pk__lte=marks[1]).aggregate(last=Max("version"))["last"]:
        return fingerprints.of(Memory(pk=row.pk, version=version))
    raise fingerprints.stale("It arrived after the list was shown, so nothing was done.")


def folded(text: str, summary: str) -> str:
    """A list's cell that opens to the whole text."""
    return format_html("<details><summary>{}</summary><pre>{}</pre></details>", summary, text)


def differences(
    before: Mapping[str, Any], after: Mapping[str, Any], *, most: int | None = _DIFF_LINES
) -> str:
    """Each changed field on a line, and the body as a diff."""
    lines = [
        f"{name}: {_plain(before.get(name))} → {_plain(value)}"
        for name, value in after.items()
        if name not in ("body", "modified", "status_at", "trust_at") and before.get(name, value) != value
    ]
    if "body" in after:
        diff = difflib.unified_diff(
            before.get("body", "").splitlines(), after["body"].splitlines(), n=1, lineterm=""
        )
        lines += [line for line in list(diff)[2:] if not line.startswith("@@")]
    return "\n".join(lines[:most] + (["…"] if most and lines[most:] else []))


def _plain(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
