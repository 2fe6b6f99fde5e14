"""Secrets in what is already stored: those that came in before the masking knew their shape."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.apps import apps
from django.db import models
from django.utils.crypto import salted_hmac

from memories import access
from memories.actor import Actor
from memories.errors import Forbidden
from memories.redaction import MASK, mask, secrets_in

_APPS = ("memories", "connectors")
# These follow from other rows, or are meant to hold a credential.
_SKIPPED = ("tag", "link", "document", "section", "calibration", "subject", "digest", "connection", "user")
_SHOWN_BEFORE = 40


@dataclass
class Leak:
    kind: str
    secret: str = field(repr=False)
    # What stands before it where it was first found, masked.
    context: str
    places: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        # Keyed, so that a list of these in a ticket does not help to guess a password.
        return salted_hmac("hippocampus.leak", self.secret, algorithm="sha256").hexdigest()[:8]


def text_columns(model: type[models.Model]) -> list[str]:
    texts = (models.CharField, models.TextField, models.JSONField)
    columns = model._meta.concrete_fields
    return [one.name for one in columns if isinstance(one, texts) and not (one.primary_key or one.choices)]


def _is_searched(model: type[models.Model]) -> bool:
    return model._meta.app_label in _APPS and model._meta.model_name not in _SKIPPED


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _place(model: type[models.Model], row: dict[str, Any]) -> str:
    number = row.get("version", row["pk"]) if "memory" in row else row["pk"]
    return f"{model._meta.verbose_name} {number}" + (
        f" of memory {row['memory']}" if row.get("memory") else ""
    )


def _context(text: str, secret: str) -> str:
    # Cut from the masked text, as the cut could otherwise hide the key of another secret that it shows.
    marked = mask(text.replace(MASK, ""), only={secret}).partition(MASK)[0]
    return " ".join(mask(marked)[-_SHOWN_BEFORE:].split())


def find(actor: Actor) -> list[Leak]:
    """Each secret once, with every row that holds it."""
    access.require_admin(actor)
    if not actor.is_job:
        raise Forbidden("This reads private memories, so only the server's operator can do it.")
    found: dict[str, Leak] = {}
    for model in filter(_is_searched, apps.get_models()):
        columns = text_columns(model)
        naming = [one.name for one in model._meta.concrete_fields if one.name in ("memory", "version")]
        for row in (
            model._default_manager.order_by("pk").values("pk", *naming, *columns).iterator(200)
            if columns
            else ()
        ):
            for text in _strings([row[name] for name in columns]):
                for kind, secret in secrets_in(text):
                    leak = found.get(secret) or found.setdefault(
                        secret, Leak(kind, secret, _context(text, secret))
                    )
                    if (place := _place(model, row)) not in leak.places[-1:]:
                        leak.places.append(place)
    return list(found.values())
