"""`{% load handbook %}`: a note as one line of the handbook."""

import datetime as dt
import re
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlencode

from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from hippocampus.web.handbook.document import remarks, says_more
from hippocampus.web.handbook.views import BODY_CHARS
from hippocampus.web.templatetags.ui import markdown_without_queries
from memories.handbook.contents import NO_TOPIC
from memories.handbook.entries import KIND_TAGS, Entry
from memories.models import Project
from memories.recall import line_of
from memories.search.labels import tag_key

register = template.Library()
register.filter(remarks)

_CODE = re.compile("`([^`]+)`")


@register.filter
def line(entry: Entry) -> SafeString:
    return mark_safe(_CODE.sub(r"<code>\1</code>", escape(line_of(entry.memory))))


@register.simple_tag
def note(entry: Entry, project: Project, last_visit: object) -> SafeString:
    memory, is_decision = entry.memory, entry.section == "decisions"
    # Without the tag that only repeats its section's name.
    tags = [tag for tag in entry.tags if tag == "preference" or KIND_TAGS.get(tag_key(tag)) != entry.section]
    names_topic = is_decision and entry.topic != NO_TOPIC and entry.topic.lower() not in entry.tags
    return _rendered(
        memory.body if says_more(entry) else "",
        entry.project_id,
        this=_link(entry),
        replaced=tuple(map(_link, entry.replaced)),
        is_decision=is_decision,
        is_new=bool(entry.is_new and last_visit),
        remarks=tuple(remarks(entry)),
        retold=entry.retold,
        tags=tuple((tag, handbook_url(project, tag=tag)) for tag in tags),
        topic=entry.topic,
        topic_url=names_topic and handbook_url(project, topic=entry.topic),
        name=memory.name,
        author=str(memory.author),
        status_note=memory.status_note,
    )


class _Link(NamedTuple):
    line: SafeString
    url: str
    modified: dt.datetime


def _link(entry: Entry) -> _Link:
    return _Link(line(entry), entry.memory.get_absolute_url(), entry.modified)


# A page has some hundreds of these, which were half of its cost. The template sees nothing but the cache's key.
@lru_cache(maxsize=1024)
def _rendered(opening: str, project_id: int, **shown: Hashable) -> SafeString:
    reason = opening and markdown_without_queries(Truncator(opening).chars(BODY_CHARS), project_id)
    return render_to_string("handbook/note.html", {**shown, "reason": reason})


@register.simple_tag
def handbook_url(project: Project, **narrowed: str) -> str:
    return _url(project=project.name, **narrowed)


@lru_cache(maxsize=1024)
def _url(**query: str) -> str:
    return f"{reverse('handbook')}?{urlencode({name: value for name, value in query.items() if value})}"
