"""Following, completing and suggesting `[[links]]`."""

from collections.abc import Collection

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from hippocampus.web import params
from hippocampus.web.middleware import PageRequest
from hippocampus.web.replies import back_to_memory
from memories import access, actions, drafts, limits, links, names
from memories.actor import Actor
from memories.errors import Invalid, NotFound
from memories.models import Memory, Status
from memories.search import Similar, similar

_COMPLETIONS = 8
_SUGGESTIONS = 3
# Any two notes of one team have somewhat similar vectors, so those need a higher score than words do.
_SAME_WORDS, _SAME_MEANING = 0.4, 0.55


def is_same_subject(one: Similar) -> bool:
    return one.words >= _SAME_WORDS or (one.meaning or 0) >= _SAME_MEANING


def link_text(target: Memory, from_project_id: int | None) -> str:
    """What to write between the brackets. A name that holds the link syntax is given as its slug."""
    unsafe = "[]|/`" if target.project_id == from_project_id else "[]|/#`"
    name = target.slug if set(target.name) & set(unsafe) else target.name
    return name if target.project_id == from_project_id else f"{target.project.name}/{name}"


def _is_as_visible(target: Memory, memory: Memory) -> bool:
    """Otherwise a link would show its name to people who may not see it."""
    return memory.private or (
        target.is_shared and (target.project_id == memory.project_id or not target.project.restricted)
    )


def suggestions(actor: Actor, memory: Memory, linked: Collection[Memory | None]) -> list[Memory]:
    alike = similar(actor, memory, limit=2 * _SUGGESTIONS, embed=False)
    return [
        one.memory
        for one in alike
        if is_same_subject(one)
        and one.memory not in linked
        and one.memory.status != Status.SUPERSEDED
        and _is_as_visible(one.memory, memory)
    ][:_SUGGESTIONS]


@login_required
@require_POST
def accept(request: PageRequest, pk: int) -> HttpResponse:
    actor = request.actor
    with actions.writing():
        memory = access.writable_memory(actor, pk)
        target = access.get_memory(actor, params.number(request.POST, "target"))
        if not _is_as_visible(target, memory):
            raise Invalid(f"Not everyone who reads this memory may see '{target.name}'.")
        text, body = link_text(target, memory.project_id), drafts.to_edit(actor, memory).body
        if text not in links.written_in(body):
            body = f"{body.rstrip()}\n\nSee also [[{text}]]."
        written = actions.update_memory(actor, pk, {"body": body}, reason="Accepted a suggested link")
    return back_to_memory(request, written, "Linked.")


@login_required
@require_safe
def follow(request: PageRequest) -> HttpResponse:
    text = params.text(request.GET, "to")
    if pk := links.Resolver(request.actor, [text]).target(text, params.number(request.GET, "from", 0)):
        return redirect(Memory(pk=pk))
    raise NotFound(f"No memory is named '{text[: limits.NAME_CHARS]}' yet.")


@login_required
@require_safe
def complete(request: PageRequest) -> HttpResponse:
    """The names that hold what has been typed after `[[`, those of the project being written in first."""
    actor = request.actor
    here = access.find_project(actor, params.text(request.GET, "project"))
    qualifier, _, typed = params.text(request.GET, "q")[: limits.NAME_CHARS].rpartition("/")
    first = access.find_project(actor, qualifier) if qualifier else here
    matching = (
        access.served(actor).filter(raw=False, slug__contains=names.slug(typed)).select_related("project")
    )
    found = list(matching.filter(project=first).order_by("-pk")[:_COMPLETIONS])
    if len(found) < _COMPLETIONS and not qualifier:
        found += matching.exclude(project=first).order_by("-pk")[: _COMPLETIONS - len(found)]
    results = [
        {"link": link_text(memory, here.pk if here else None), "description": memory.description[:120]}
        for memory in found
    ]
    return JsonResponse({"results": results})
