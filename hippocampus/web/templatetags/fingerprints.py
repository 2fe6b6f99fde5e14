"""`{% fingerprint memory %}` goes into each form that decides on what the page shows."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from memories import fingerprints
from memories.models import Memory

register = template.Library()


@register.simple_tag
def fingerprint(shown: Memory | str) -> SafeString:
    value = shown if isinstance(shown, str) else fingerprints.of(shown)
    return format_html('<input type="hidden" name="fingerprint" value="{}">', value)
