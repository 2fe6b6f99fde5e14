"""search/ and recall/."""

import functools
from collections.abc import Mapping
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1.base import MAX_ID, ApiView, ErrorSerializer
from memories import access, drafts, field_values, instruction_marks, limits
from memories.actions.outcomes import record_opened
from memories.continuity import handoff_context
from memories.models import Memory, Status, Trust, Type
from memories.recall import DEFAULT_BUDGET, Hook, Miss, Note, frame, recall, waiting_changes
from memories.search import NO_GOOD_MATCH, Hit, only_nearest, search
from memories.search.terms import readable

MOST_BUDGET = 100_000
MOST_PROJECTS = 100
MOST_OPENED = 20


class TextField(serializers.CharField):
    """Takes whatever was pasted: a NUL or half of a surrogate pair reads as a space."""

    def __init__(self, max_length: int, **options: Any) -> None:
        super().__init__(max_length=max_length, allow_blank=True, **options)

    def to_internal_value(self, data: Any) -> str:
        return readable(super().to_internal_value(data))


class NamesField(serializers.ListField):
    child = serializers.CharField(max_length=limits.PROJECT_CHARS)

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class AskedSerializer(serializers.Serializer):
    current_project = TextField(limits.PROJECT_CHARS, required=False, help_text="It and `team` rank first.")
    why = serializers.BooleanField(default=False, help_text="Explain each result.")


class SearchSerializer(AskedSerializer):
    query = TextField(limits.QUERY_CHARS)
    limit = serializers.IntegerField(min_value=1, max_value=limits.RESULTS, default=10)
    projects = NamesField(max_length=MOST_PROJECTS, required=False, help_text="Search only these.")
    history = serializers.BooleanField(default=False, help_text="Also give what has a successor.")
    expand = serializers.BooleanField(default=True, help_text="Follow links from the best results.")
    branch = TextField(limits.LABEL_CHARS, required=False, help_text="Leave out other branches' memories.")
    type = serializers.ChoiceField(Type.choices, required=False)
    status = serializers.ChoiceField(Status.choices, required=False)
    trust = serializers.ChoiceField(Trust.choices, required=False)
    tag = TextField(limits.TAG_CHARS, required=False)
    author = TextField(limits.NAME_CHARS, required=False)
    raw = serializers.BooleanField(required=False, help_text="Only raw Slack and GitHub content, or none.")


class HookSerializer(serializers.Serializer):
    loaded = serializers.CharField(
        max_length=instruction_marks.MOST_MARKS * instruction_marks.MARK_CHARS,
        required=False,
        allow_blank=True,
        help_text="Checksums of the lines of the agent's instruction files. A note that they hold is not given.",
    )
    request = serializers.CharField(
        max_length=limits.LABEL_CHARS, required=False, help_text="Any name for this request."
    )
    lost = serializers.ListField(
        child=serializers.CharField(max_length=limits.LABEL_CHARS),
        max_length=limits.LOST_REQUESTS,
        required=False,
        help_text="The session's requests whose answers never arrived. What they held is given again.",
    )


def hook_of(asked: dict[str, Any]) -> Hook:
    """Takes its fields out of `asked`."""
    return Hook(**{name: asked.pop(name) for name in Hook._fields if name in asked})


class RecallSerializer(AskedSerializer, HookSerializer):
    prompt = TextField(limits.PROMPT_CHARS)
    session = TextField(limits.LABEL_CHARS, required=False, help_text="Nothing is given twice within one.")
    budget = serializers.IntegerField(
        min_value=0, max_value=MOST_BUDGET, default=DEFAULT_BUDGET, help_text="Tokens of `context`, at most."
    )
    branch = TextField(limits.LABEL_CHARS, required=False, help_text="Empty on the default branch.")
    record = serializers.BooleanField(default=True, help_text="False for a trial that leaves no delivery.")
    briefing = serializers.BooleanField(
        default=False, help_text="Give the session's briefing too. It does not count against `budget`."
    )
    restart = serializers.BooleanField(
        default=False, help_text="The agent's context was cleared or compacted."
    )
    subagent = serializers.BooleanField(
        default=False, help_text="The prompt is a subagent's task, and the briefing is cut to it."
    )


class ResultSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    project = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    type = serializers.ChoiceField(Type.choices)
    tags = serializers.ListField(child=serializers.CharField())
    author = serializers.CharField()
    status = serializers.ChoiceField(Status.choices)
    status_at = serializers.DateTimeField(allow_null=True)
    trust = serializers.ChoiceField(Trust.choices)
    review = serializers.CharField()
    private = serializers.BooleanField()
    pinned = serializers.BooleanField()
    raw = serializers.BooleanField()
    wrong = serializers.BooleanField()
    branch = serializers.CharField(allow_blank=True)
    origin = serializers.CharField(allow_blank=True)
    version = serializers.IntegerField()
    modified = serializers.DateTimeField()
    excerpt = serializers.CharField(allow_blank=True, help_text="The section that fits best.")
    section = serializers.CharField(allow_blank=True, help_text="Its heading.")
    score = serializers.FloatField(allow_null=True)
    via = serializers.CharField(allow_blank=True)
    why = serializers.DictField(required=False)


class FoundSerializer(serializers.Serializer):
    results = ResultSerializer(many=True)
    notice = serializers.CharField(required=False, help_text="Present when none of the results matches well.")


class RecalledResultSerializer(ResultSerializer):
    disputed_with = serializers.ListField(child=serializers.IntegerField())
    waiting = serializers.CharField(allow_blank=True, help_text="Says so if a change to it awaits review.")


class SilenceSerializer(serializers.Serializer):
    reason = serializers.CharField()
    nearest_miss = RecalledResultSerializer(allow_null=True)


class RecalledSerializer(serializers.Serializer):
    results = RecalledResultSerializer(many=True, help_text="The notes given whole.")
    leads = RecalledResultSerializer(
        many=True, help_text="Those given as one line, which is their `excerpt`."
    )
    context = serializers.CharField(allow_blank=True, help_text="The block to inject.")  # type: ignore[assignment]
    corrections = serializers.ListField(child=serializers.CharField())
    why = SilenceSerializer(required=False, help_text="With `why`, when the prompt brought nothing.")


class OpenSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), min_length=1, max_length=MOST_OPENED
    )


class OpenedSerializer(serializers.Serializer):
    results = RecalledResultSerializer(many=True, help_text="Each has its whole body as `excerpt`.")
    context = serializers.CharField(allow_blank=True)  # type: ignore[assignment]
    missing = serializers.ListField(
        child=serializers.IntegerField(), help_text="The ids that you are not served."
    )


_PLAIN = (
    *("name", "description", "type", "tags", "status", "trust", "review"),
    *("private", "pinned", "raw", "wrong", "branch", "origin", "version"),
)


def _result(
    memory: Memory, excerpt: str, via: str, hit: Hit | None, *, is_line: bool = False
) -> dict[str, Any]:
    return {
        "id": memory.pk,
        "project": memory.project.name,
        **{name: getattr(memory, name) for name in _PLAIN},
        "author": memory.author.username,
        "status_at": field_values.plain(memory.status_at),
        "modified": field_values.plain(memory.modified),
        "excerpt": excerpt,
        "section": hit.section.heading if hit and not is_line else "",
        "score": round(hit.score, 4) if hit else None,
        "via": via,
    }


def present_hit(hit: Hit, why: bool) -> dict[str, Any]:
    return _result(hit.memory, hit.excerpt, hit.via, hit) | ({"why": hit.why} if why else {})


def present_note(note: Note, why: bool, *, is_line: bool = False) -> dict[str, Any]:
    shown = _result(note.memory, note.text, note.via, note.hit, is_line=is_line)
    shown["disputed_with"] = [other.pk for other in note.disputed_with]
    shown["waiting"] = note.waiting
    return shown | ({"why": note.why} if why else {})


def _silence(miss: Miss | None) -> dict[str, Any]:
    if not miss:
        return {"reason": "No memory comes near this prompt.", "nearest_miss": None}
    return {"reason": miss.reason, "nearest_miss": present_note(miss.note, why=True)}


def _asked(serializer: type[serializers.Serializer], body: Mapping[str, Any]) -> dict[str, Any]:
    """Clients send null for what they leave out."""
    return dict(
        _built(serializer).run_validation({name: value for name, value in body.items() if value is not None})
    )


@functools.cache
def _built(serializer: type[serializers.Serializer]) -> serializers.Serializer:
    """Validating keeps no state, and building the fields costs a tenth of a search."""
    return serializer()


class SearchView(ApiView):
    @extend_schema(request=SearchSerializer, responses={200: FoundSerializer, 400: ErrorSerializer})
    def post(self, request: Request) -> Response:
        """Find memories by their words and their meaning."""
        asked = _asked(SearchSerializer, self.body)
        why = asked.pop("why")
        hits = search(self.actor, **asked)
        notice = {"notice": NO_GOOD_MATCH} if only_nearest(hits) else {}
        return Response({"results": [present_hit(hit, why) for hit in hits], **notice})


class RecallView(ApiView):
    @extend_schema(request=RecallSerializer, responses={200: RecalledSerializer, 400: ErrorSerializer})
    def post(self, request: Request) -> Response:
        """What to inject for a prompt. `results`, `leads` and `context` are empty when nothing fits."""
        asked = _asked(RecallSerializer, self.body)
        why = asked.pop("why")
        hook = hook_of(asked)
        if asked["briefing"]:
            asked["extra"] = handoff_context(
                self.actor, asked.get("current_project", ""), asked.get("branch", "")
            )
        recalled = recall(self.actor, **asked, hook=hook)
        answer = {
            "results": [present_note(note, why) for note in recalled.results],
            "leads": [present_note(note, why, is_line=True) for note in recalled.leads],
            "context": recalled.context,
            "corrections": [correction.text for correction in recalled.corrections],
        }
        is_silent = recalled.nearest_miss or not (recalled.results or recalled.leads)
        return Response(answer | ({"why": _silence(recalled.nearest_miss)} if why and is_silent else {}))


class OpenView(ApiView):
    @extend_schema(request=OpenSerializer, responses={200: OpenedSerializer, 400: ErrorSerializer})
    def post(self, request: Request) -> Response:
        """Read whole the notes that came as lines. A line that is opened comes sooner in later sessions."""
        ids = list(dict.fromkeys(self.valid_body(OpenSerializer)["ids"]))
        found = access.served(self.actor).select_related("project", "author").in_bulk(ids)
        waiting = waiting_changes(self.actor, list(found))
        notes = [
            Note(memory, memory.body.strip(), "opened", waiting=waiting.get(memory.pk, ""))
            for memory in drafts.as_seen_by(self.actor, (found[one] for one in ids if one in found))
        ]
        record_opened(self.actor, found)
        return Response(
            {
                "results": [present_note(note, why=False) for note in notes],
                "context": frame(notes),
                "missing": [one for one in ids if one not in found],
            }
        )


urlpatterns = [
    path("search/", SearchView.as_view()),
    path("recall/", RecallView.as_view()),
    path("recall/open/", OpenView.as_view()),
]
