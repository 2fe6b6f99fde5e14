"""`{% load handbook %}`: a note as one line of the handbook."""

import re
from functools import lru_cache
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from hippocampus.web.handbook.document import remarks, says_more
from hippocampus.web.handbook.views import BODY_CHARS
from hippocampus.web.templatetags.ui import markdown_without_queries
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


@register.filter
def reason(entry: Entry) -> SafeString:
    return _rendered(entry.memory.body, entry.project_id) if says_more(entry) else SafeString()


# A page has some hundreds of these, and parsing them was its largest cost.
@lru_cache(maxsize=1024)
def _rendered(opening: str, project_id: int) -> SafeString:
    return markdown_without_queries(Truncator(opening).chars(BODY_CHARS), project_id)


@register.filter
def own_tags(entry: Entry) -> list[str]:
    """Without the tag that only repeats its section's name."""
    return [tag for tag in entry.tags if tag == "preference" or KIND_TAGS.get(tag_key(tag)) != entry.section]


@register.simple_tag
def handbook_url(project: Project, **narrowed: str) -> str:
    return _url(project=project.name, **narrowed)


@lru_cache(maxsize=1024)
def _url(**query: str) -> str:
    return f"{reverse('handbook')}?{urlencode({name: value for name, value in query.items() if value})}"
