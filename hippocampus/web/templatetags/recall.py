"""What agents are told of a memory: `{% load recall %}`."""

from django import template

from memories.recall import line_of
from memories.recall.likelihood import Likelihood

register = template.Library()
register.filter("agent_line", line_of)

# Each signal when it speaks for a note, and when against.
_WORDS = {
    "evidence": ("it fits the prompt", "it fits the prompt loosely"),
    "meaning": ("near in meaning", ""),
    "behind_best": ("", "another fits better"),
    "words": ("shared words", ""),
    "older": ("", "many notes are newer"),
    "buried": ("", "hundreds of notes are newer"),
    "branch": ("learnt on this branch", ""),
    "branch_name": ("near the branch's name", ""),
    "own": ("you wrote it", ""),
    "rule": ("it is a rule", ""),
    "used": ("opened or told again", ""),
    "outcomes": ("reported helpful", "reported unhelpful"),
    "document": ("", "an imported document"),
    "other_project": ("", "another project"),
    "outdated": ("", "resolved or stale"),
    "routine": ("near everyday work", ""),
}
_WORTH_SAYING = 0.3


@register.filter
def in_words(likelihood: Likelihood) -> str:
    """Its chance, with the signals that weigh the most."""
    parts = sorted(likelihood.parts.items(), key=lambda part: -abs(part[1]))
    said = [
        f"{words} {part:+.1f}"
        for name, part in parts
        if abs(part) >= _WORTH_SAYING and (words := _WORDS.get(name, ("", ""))[part < 0])
    ]
    return f"{likelihood.chance:.1%} likely{': ' if said else ''}{', '.join(said[:4])}."
