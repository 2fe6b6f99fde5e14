"""The bodies that the import routes take and give."""

from typing import Any

from rest_framework import serializers

from api.v1.base import MAX_ID
from connectors.formats.detection import FORMATS
from connectors.importing.reading import DOCUMENT_ENTRIES
from connectors.importing.report import RESULTS
from connectors.models.imports import Upload
from memories import limits

# `source`, `label` and `fields` are public names here, and attributes of DRF's own classes too.
# mypy: disable-error-code="assignment"


class _AnyText(serializers.CharField):
    """Kept as sent. The action that stores it checks it, and names the one item at fault."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)
        self.validators = []


class _OptionsSerializer(serializers.Serializer):
    project = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=limits.PROJECT_CHARS,
        help_text="Put everything in this project.",
    )
    format = serializers.CharField(
        default="", allow_blank=True, help_text=f"Detected, unless it is one of: {', '.join(FORMATS)}."
    )
    dry_run = serializers.BooleanField(default=False)


class FileImportSerializer(_OptionsSerializer):
    file = serializers.FileField()


class TextImportSerializer(_OptionsSerializer):
    text = serializers.CharField(trim_whitespace=False)
    name = serializers.CharField(
        default="",
        max_length=limits.LABEL_CHARS,
        help_text="A file name, such as CLAUDE.md. It tells the format.",
    )


class ImportedItemSerializer(serializers.Serializer):
    source = serializers.CharField()
    result = serializers.CharField(help_text=f"One of: {', '.join(RESULTS)}.")
    reason = serializers.CharField(allow_blank=True)
    project = serializers.CharField(allow_blank=True)
    name = serializers.CharField(allow_blank=True)
    id = serializers.IntegerField(allow_null=True)
    waits_for_review = serializers.BooleanField()
    warnings = serializers.ListField(child=serializers.CharField())


class ImportSummarySerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of: {', '.join(Upload.State.values)}.")
    formats = serializers.ListField(child=serializers.CharField())
    counts = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Upload
        fields = (
            *("id", "name", "project", "dry_run", "state", "progress", "error"),
            *("formats", "counts", "waiting", "batch", "created"),
        )


class ImportSerializer(ImportSummarySerializer):
    items = ImportedItemSerializer(many=True, help_text="The first 500 of each result.")

    class Meta(ImportSummarySerializer.Meta):
        fields = (*ImportSummarySerializer.Meta.fields, "items")


class ImportEntrySerializer(serializers.Serializer):
    fields = serializers.DictField(help_text="As in POST memories/, without the project.")
    slot = _AnyText(default="", help_text="Its place in the document, such as its heading.")
    warnings = serializers.ListField(child=_AnyText(), default=list, max_length=20)

    def validate_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(fields.get("body"), str):
            raise serializers.ValidationError("It needs a 'body' of text.")
        return fields


class ImportSuccessorSerializer(serializers.Serializer):
    project = serializers.CharField()
    name = serializers.CharField(allow_blank=True, max_length=limits.NAME_CHARS)
    key = _AnyText()


class ImportDocumentSerializer(serializers.Serializer):
    source = _AnyText(help_text="How the report names it.")
    key = _AnyText(help_text="The same in every import of this document.")
    origin = _AnyText(help_text="Its address.")
    project = _AnyText()
    entries = serializers.ListField(child=ImportEntrySerializer(), max_length=DOCUMENT_ENTRIES)
    successor = ImportSuccessorSerializer(default=None, allow_null=True)


class DocumentsSerializer(serializers.Serializer):
    label = serializers.CharField(max_length=limits.LABEL_CHARS, default="import", allow_blank=True)
    batch = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MAX_ID, help_text="From the previous answer."
    )
    dry_run = serializers.BooleanField(default=False)
    documents = serializers.ListField(child=ImportDocumentSerializer(), max_length=limits.BATCH)


class StoredSerializer(serializers.Serializer):
    batch = serializers.IntegerField(allow_null=True, help_text="Null until something was stored.")
    results = ImportedItemSerializer(many=True)


class BatchSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="batch.pk")
    label = serializers.CharField(source="batch.label", allow_blank=True)
    source = serializers.CharField(source="batch.source")
    author = serializers.CharField(source="batch.author.username")
    created = serializers.DateTimeField(source="batch.created")
    undone_at = serializers.DateTimeField(source="batch.undone_at", allow_null=True)
    memories = serializers.IntegerField()
    waiting = serializers.IntegerField()


class LeftAsItIsSerializer(serializers.Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()


class DecidedSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    skipped = LeftAsItIsSerializer(many=True)
