"""`{% load handbook %}`: a note as one line of the handbook."""

import re
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from hippocampus.web.handbook.document import remarks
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
def own_tags(entry: Entry) -> list[str]:
    """Without the tag that only repeats its section's name."""
    return [tag for tag in entry.tags if tag == "preference" or KIND_TAGS.get(tag_key(tag)) != entry.section]


@register.simple_tag
def handbook_url(project: Project, **narrowed: str) -> str:
    given = {name: value for name, value in narrowed.items() if value}
    return f"{reverse('handbook')}?{urlencode({'project': project.name, **given})}"
