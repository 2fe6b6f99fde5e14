"""A memory as a form. The actions check every value; this only turns them into text and back."""

from collections.abc import Collection, Mapping
from typing import Any, Self

from django import forms
from django.http import QueryDict

from connectors.formats.splitting import unix_lines
from hippocampus.web import overlaps
from hippocampus.web.changes import as_text
from memories import field_table, limits, names
from memories.errors import Invalid
from memories.models import DeliveryMode, Type


class LinesField(forms.CharField):
    """Browsers send every line break as CRLF, which would make each line of a text look changed."""

    def __init__(self, *, rows: int, placeholder: str = "", **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto", "placeholder": placeholder})
        super().__init__(strip=False, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return unix_lines(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class TextForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARS)
    description = LinesField(
        rows=1,
        required=False,
        placeholder="Deploy with make release, never from a laptop",
        help_text="State the point, not the topic: agents often see only this line.",
    )
    body = LinesField(rows=6, label="Text")
    tags = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "deploy, postgres"}))

    @classmethod
    def showing(cls, values: Mapping[str, Any], data: QueryDict | None = None) -> Self:
        """`values` are those of a snapshot."""
        initial = {
            name: value if isinstance(value, bool) else as_text(name, value)
            for name, value in values.items()
            if name in cls.base_fields
        }
        return cls(data, initial=initial, label_suffix="", auto_id=False)

    def clean_body(self) -> str:
        body = self.cleaned_data["body"]
        if overlaps.is_unsettled(body):
            raise forms.ValidationError(overlaps.SETTLE_FIRST)
        return body

    def clean_tags(self) -> list[str]:
        return names.split_tags(self.cleaned_data["tags"])

    def changes(self, also: Collection[str] = ()) -> dict[str, Any]:
        """The values that differ from those shown, and any that `also` names."""
        if not self.is_valid():
            raise Invalid("Nothing was saved. Correct the marked fields.")
        return {
            name: value for name, value in self.cleaned_data.items() if name in (*self.changed_data, *also)
        }


class MemoryForm(TextForm):
    project = forms.CharField(max_length=limits.PROJECT_CHARS, widget=forms.TextInput({"list": "projects"}))
    type = forms.ChoiceField(choices=Type.choices, initial=Type.PROJECT, required=False)
    triggers = LinesField(
        rows=2,
        required=False,
        placeholder="file: migrations/*.py\ncommand: terraform apply",
        help_text="One a line. An agent is given this memory when it meets the file, command or error.",
    )
    delivery = forms.ChoiceField(
        choices=DeliveryMode.choices,
        initial=DeliveryMode.AUTO,
        required=False,
        help_text="How much of it agents are given without asking.",
    )
    pinned = forms.BooleanField(required=False, help_text="Given to every agent session in the project.")
    private = forms.BooleanField(required=False, help_text="Serves only its author, and skips review.")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.auto_id = "id_%s"
        self.fields["body"].widget.attrs |= {"rows": 16, "placeholder": "Markdown. Type [[ to link."}
        if not self.initial.get("name"):
            self.fields["name"].required = False
            self.fields["name"].widget.attrs["placeholder"] = "Made from the text if left empty"

    def clean_type(self) -> str:
        return self.cleaned_data["type"] or self.initial.get("type", Type.PROJECT)

    def clean_delivery(self) -> str:
        return self.cleaned_data["delivery"] or self.initial.get("delivery", DeliveryMode.AUTO)

    def clean_triggers(self) -> list[dict[str, str]]:
        lines = [line.partition(":") for line in self.cleaned_data["triggers"].split("\n") if line.strip()]
        triggers = [{"kind": kind.strip().lower(), "pattern": pattern.strip()} for kind, _, pattern in lines]
        if any(one["kind"] not in field_table.TRIGGER_KINDS or not one["pattern"] for one in triggers):
            raise forms.ValidationError(
                "Start each line with file:, command: or error:, then give a pattern."
            )
        return triggers
