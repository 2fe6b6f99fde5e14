"""Links that let someone make their own account, with a role that an admin chose."""

import datetime as dt
import secrets

from django.db.models import QuerySet
from django.utils import timezone

from memories import access
from memories.actions import store, users
from memories.actions.audit import log_event
from memories.actions.projects import set_member
from memories.actor import Actor
from memories.errors import Invalid, NotFound
from memories.models import Project, Role, User
from memories.models.users import Invitation
from memories.names import secret_digest

LIFETIME = dt.timedelta(days=7)
MOST_USES = 100


def _open() -> QuerySet[Invitation]:
    usable = Invitation.objects.filter(uses_left__gt=0, expires_at__gt=timezone.now())
    return usable.select_related("project", "author").order_by("-pk")


def open_invitations(actor: Actor) -> QuerySet[Invitation]:
    access.require_admin(actor)
    return _open()


def by_key(key: str) -> Invitation | None:
    return _open().filter(digest=secret_digest(key)).first()


def for_addresses(emails: list[str]) -> Invitation | None:
    return _open().filter(email__in=emails).first()


@store.writing()
def invite(
    actor: Actor,
    role: str,
    *,
    project: Project | None = None,
    email: str = "",
    uses: int = 1,
    guest: bool = False,
    key: str = "",
) -> tuple[Invitation, str]:
    """Returns the invitation and the key for its link, which cannot be read again.

    A reader, or anyone with `guest`, sees that project alone. Repeating a call with one `key` makes no second link.
    """
    access.require_admin(actor)
    email = users.clean_email(email)
    if role not in Invitation.ROLES:
        raise Invalid(f"'role' must be one of: {', '.join(Invitation.ROLES)}.")
    if role == Role.READER and not project:
        raise Invalid("A reader is a reader of one project. Choose the project.")
    if guest and not project:
        raise Invalid("A guest sees one project to begin with. Choose the project.")
    if role == "admin" and project:
        raise Invalid("An admin manages the whole team, not one project.")
    if not 1 <= uses <= MOST_USES:
        raise Invalid(f"A link admits from 1 to {MOST_USES} people.")
    if uses > 1 and (email or role == "admin"):
        raise Invalid("A link for an admin, or for one email address, admits one person.")
    key = key or secrets.token_urlsafe(24)
    if made := by_key(key):
        return made, key
    if Invitation.objects.filter(digest=secret_digest(key)).exists():
        raise Invalid(
            "The link that this form made is used, expired or revoked. Send it again for a new one."
        )
    invitation = Invitation.objects.create(
        digest=secret_digest(key),
        role=role,
        project=project,
        guest=guest,
        email=email,
        uses_left=uses,
        author=actor.user,
        expires_at=timezone.now() + LIFETIME,
    )
    log_event(actor, f"made an invitation with the role {invitation}")
    return invitation, key


@store.writing()
def revoke(actor: Actor, invitation_id: int) -> None:
    invitation = open_invitations(actor).filter(pk=invitation_id).first()
    if invitation is None:
        raise NotFound("That invitation is already used, expired or revoked.")
    log_event(actor, f"revoked an invitation with the role {invitation}")
    # Kept, so that reloading the page that made it does not bring the link back.
    invitation.uses_left, invitation.email = 0, ""
    invitation.save(update_fields=["uses_left", "email"])


@store.writing()
def accept(
    invitation: Invitation, username: str, *, password: str | None = None, vouched_email: str = ""
) -> User:
    """Make the account, on the authority of the admin who invited."""
    current = _open().filter(pk=invitation.pk).first()
    if current is None:
        raise NotFound("This invitation is already used, expired or revoked.")
    inviter = Actor(current.author, source="invitation")
    user = users.add_user(
        inviter,
        username,
        email=vouched_email or current.email,
        password=password,
        admin=current.role == "admin",
        reviews_all=current.role == Role.REVIEWER and not current.project,
        guest=current.makes_guest,
    )
    if current.project:
        set_member(inviter, current.project, user, current.role)
    current.uses_left -= 1
    current.save(update_fields=["uses_left"])
    return user
