from memories.actor import Actor
from memories.models import Event, Project
from memories.redaction import mask


def log_event(actor: Actor, text: str, project: Project | None = None) -> Event:
    """Record a change that is not to a memory. `text` follows the actor's name: "added the alias web"."""
    return Event.objects.create(actor=actor.user, source=actor.source, project=project, text=mask(text))
