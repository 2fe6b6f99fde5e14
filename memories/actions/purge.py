"""Removing a leaked secret, or a person's data, from everywhere that the store keeps text."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, cast

from django.apps import apps
from django.db import models, transaction

from memories import access, field_values, leaks, names
from memories.actions import store
from memories.actions.audit import log_event
from memories.actions.erase import erase_memories, wipe_leftovers
from memories.actions.users import disable_user
from memories.actor import Actor
from memories.errors import Invalid
from memories.mirror import files, paths, writer
from memories.models import Event, Memory, Project, Proposal, Revision, User
from memories.models.memory import SHARED
from memories.models.other_names import OtherName
from memories.redaction import mask
from memories.redaction.values import is_random
from memories.search import index

PURGED = "[purged]"
SHORTEST_SECRET = 6
_REASON = "An admin purged a secret"
# Names that other rows and files are found by, and the index, which follows its memories.
_LEFT_ALONE = (
    "project",
    "projectalias",
    "user",
    "memory",
    "tag",
    "link",
    "othername",
    "document",
    "section",
    "calibration",
)

Scrub = Callable[[Any], Any]


def _scrubber(secrets: Sequence[str], in_place: Collection[str] = ()) -> Scrub:
    """It removes `secrets` wherever they stand, and those `in_place` only where the masking finds them."""
    exact = re.compile("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))), re.IGNORECASE)
    # A memory that came without a name is named after its opening words, slugged and perhaps cut short.
    slugs = [slug for secret in secrets if len(slug := names.slug(secret)[:12]) >= SHORTEST_SECRET]

    def scrub(value: Any) -> Any:
        if isinstance(value, list):
            return [scrub(item) for item in value]
        if isinstance(value, dict):
            clean = {key: scrub(item) for key, item in value.items()}
            for slug in slugs:
                if isinstance(name := clean.get("name"), str) and slug in name:
                    clean["name"] = name.partition(slug)[0] + "purged"
            return clean
        if not isinstance(value, str):
            return value
        if any(secret in value for secret in in_place):
            value = mask(value, only=in_place)
        return exact.sub(PURGED, value) if secrets else value

    return scrub


def _other_rows(scrub: Scrub) -> Iterator[tuple[type[models.Model], Any, list[str]]]:
    """Each row, of any app, with the columns that `scrub` would change."""
    for model in apps.get_models():
        columns = leaks.text_columns(model)
        if columns and model._meta.model_name not in _LEFT_ALONE:
            for pk, *values in model._default_manager.values_list("pk", *columns).iterator(500):
                if changed := [
                    name for name, value in zip(columns, values, strict=True) if scrub(value) != value
                ]:
                    yield model, pk, changed


def _purge_memory(actor: Actor, memory: Memory, scrub: Scrub) -> None:
    state = field_values.snapshot(memory)
    field_values.assign(memory, field_values.differences(state, scrub(state)))
    if store.name_holder(memory):
        memory.name = f"purged-{memory.pk}"
    store.commit(actor, memory, action="purged", reason=_REASON)


def _drop_former_names(scrub: Scrub) -> None:
    """Last, since a memory that a purge renames keeps its old name for links like any other."""
    for pk, slug in list(OtherName.objects.values_list("pk", "slug")):
        if scrub({"name": slug}) != {"name": slug}:
            OtherName.objects.filter(pk=pk).delete()


def _purge_edited_files(scrub: Scrub) -> None:
    for path in paths.files_under(paths.TEAM, paths.AUTHORS, paths.SET_ASIDE, paths.TAKEN):
        try:
            text = files.read_text(path)
        except ValueError:
            continue
        if scrub(text) != text:
            path.write_bytes(scrub(text).encode())


def purge_secret(actor: Actor, secret: str) -> int:
    """Replace a text with a marker in every memory, revision, proposal and note. Returns how many rows held it."""
    access.require_admin(actor)
    if len(secret := secret.strip()) < SHORTEST_SECRET:
        raise Invalid(
            f"A secret has at least {SHORTEST_SECRET} characters: a shorter text would match ordinary words."
        )
    if any(secret.lower() in value for field in Memory._meta.fields for value, _ in field.flatchoices):
        raise Invalid(
            "That is a word which the store itself uses, such as a status. Purge the memories instead."
        )
    return _purge(actor, _scrubber([secret]), "purged a secret")


def purge_leaks(actor: Actor, found: Sequence[leaks.Leak]) -> int:
    """Purge what `leaks.find` listed. Returns how many rows held any of it."""
    access.require_admin(actor)
    secrets = {leak.secret for leak in found}
    # A password such as `postgres` is also a word that other notes need.
    distinctive = [secret for secret in secrets if is_random(secret, shortest=10)]
    return _purge(
        actor, _scrubber(distinctive, secrets), f"purged the secrets that a scan found: {len(secrets)}"
    )


def _purge(actor: Actor, scrub: Scrub, event: str) -> int:
    # Found outside the transaction, so that writers wait only for the rows that change.
    everything = Memory.objects.select_related("project").iterator(500)
    holders = [memory.pk for memory in everything if scrub(state := field_values.snapshot(memory)) != state]
    rows = list(_other_rows(scrub))
    with store.writing():
        for model, pk, columns in rows:
            row = model._default_manager.filter(pk=pk)
            for values in row.values(*columns):
                row.update(**{name: scrub(value) for name, value in values.items()})
        for proposal in Proposal.objects.filter(pk__in=[pk for model, pk, _ in rows if model is Proposal]):
            index.index_proposal(proposal)
        for memory in Memory.objects.filter(pk__in=holders):
            _purge_memory(actor, memory, scrub)
        _drop_former_names(scrub)
        log_event(actor, event)
    _purge_edited_files(scrub)
    transaction.on_commit(wipe_leftovers)
    return len(holders) + len(rows)


def _forget_name(username: str, replacement: str) -> None:
    named = re.compile(rf"(?<![\w.@+-]){re.escape(username)}(?![\w@+-])")
    for model, column in ((Event, "text"), (Revision, "reason")):
        mentions = model.objects.filter(**{f"{column}__contains": username})
        for pk, text in list(mentions.values_list("pk", column)):
            model.objects.filter(pk=pk).update(**{column: named.sub(replacement, text)})


def purge_user(actor: Actor, user: User, *, keep_approved: bool = False) -> int:
    """Erase a person's memories and all that is theirs alone, and take their name off the rest.

    Returns how many memories were erased.
    """
    erased = _purge_user(actor, user, keep_approved)
    writer.drop_empty_folders()
    transaction.on_commit(wipe_leftovers)
    return erased


@store.writing()
def _purge_user(actor: Actor, user: User, keep_approved: bool) -> int:
    access.require_admin(actor)
    if user.is_active:
        disable_user(actor, user)
    theirs = user.memories.exclude(SHARED) if keep_approved else user.memories.all()
    erased = erase_memories(
        actor, theirs.values_list("pk", flat=True), reason="Its source was purged", wipe=False
    )
    for proposal in user.proposals.all():
        proposal.state = Proposal.State.WITHDRAWN
        index.index_proposal(proposal)
        proposal.delete()
    for project in Project.objects.filter(memberships__user=user):
        store.touch_project(project)
    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ForeignObjectRel) and relation.on_delete is models.CASCADE:
            cast(type[models.Model], relation.related_model)._default_manager.filter(
                **{relation.field.name: user}
            ).delete()
    user.batches.update(label=PURGED)
    user.revisions.update(agent="", reason="")
    anonymous = f"former-member-{user.pk}"
    _forget_name(user.username, anonymous)
    User.objects.filter(pk=user.pk).update(
        username=anonymous, email="", first_name="", last_name="", password="!"
    )
    for memory in Memory.objects.filter(author=user.pk):
        memory.agent = memory.session = ""
        store.commit(actor, memory, action="purged", reason="Its author's data was purged")
    log_event(actor, f"purged the data of {anonymous}")
    return erased.memories
