"""People and service accounts."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from memories import access
from memories.actions import store
from memories.actions.audit import log_event
from memories.actions.projects import set_member
from memories.actor import Actor
from memories.errors import Clash, Invalid, or_not_found
from memories.models import Project, Role, User

USERNAME_CHARS = 150
EMAIL_CHARS = 254

# Sent inside the transaction, with `actor`, `user` and `successor` (a User or None). A failure undoes it all.
user_disabled = Signal()


def accounts() -> QuerySet[User]:
    return User.objects.exclude(username=User.SERVER).order_by("username")


def get_user(actor: Actor, user_id: int) -> User:
    access.require_admin(actor)
    return or_not_found(accounts().filter(pk=user_id).first(), "user")


def clean_username(username: str) -> str:
    username = User.normalize_username(username.strip())
    if len(username) > USERNAME_CHARS:
        raise Invalid(f"A user name has at most {USERNAME_CHARS} characters.")
    try:
        UnicodeUsernameValidator()(username)
    except ValidationError:
        raise Invalid("A user name is made of letters, digits and @ . + - _ with no spaces.") from None
    return username


def clean_email(email: str) -> str:
    email = email.strip().lower()
    if len(email) > EMAIL_CHARS:
        raise Invalid(f"An email address has at most {EMAIL_CHARS} characters.")
    try:
        if email:
            validate_email(email)
    except ValidationError as error:
        raise Invalid(error.messages[0]) from None
    return email


def name_holder(username: str) -> User | None:
    # SQLite's own comparison ignores case in ASCII only, and sign-in ignores it in every script.
    wanted = username.lower()
    held = (pk for pk, name in User.objects.values_list("pk", "username") if name.lower() == wanted)
    return User.objects.filter(pk=next(held, 0)).first()


def _check_guest(guest: bool | None, admin: bool, reviews_all: bool) -> None:
    if guest and (admin or reviews_all):
        raise Invalid("A guest has no role across the team. Make them a reviewer in a project instead.")


@store.writing()
def add_user(
    actor: Actor,
    username: str,
    *,
    email: str = "",
    password: str | None = None,
    admin: bool = False,
    reviews_all: bool = False,
    service: bool = False,
    reclaim: bool = False,
    email_vouched: bool = True,
    guest: bool = False,
) -> User:
    """With `reclaim`, an author whom `sync --full` brought back disabled gets their memories again."""
    access.require_admin(actor)
    username, email = clean_username(username), clean_email(email)
    if admin and service:
        raise Invalid("A service account cannot be an admin.")
    _check_guest(guest, admin, reviews_all)
    user = name_holder(username)
    if user and not (reclaim and user.is_placeholder):
        raise Clash(f"There is already a user named '{user.username}'.", code="name_taken")
    user = user or User(username=username)
    user.email, user.email_vouched = email, bool(email) and email_vouched
    user.reviews_all, user.is_service = reviews_all, service
    # A guest who comes back from the mirror stays one, unless they are given a role in the team.
    user.is_guest = guest or (user.is_guest and not (admin or reviews_all))
    user.is_superuser = user.is_staff = admin
    user.is_active, user.is_placeholder = True, False
    user.set_password(None if service else password)
    user.save()
    kind = "admin" if admin else "service account" if service else "guest" if user.is_guest else "user"
    log_event(actor, f"added the {kind} {user}")
    return user


def require_another_admin(user: User) -> None:
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk)
    if user.is_admin and user.is_active and not others.exists():
        raise Clash(f"{user} is the only admin. Make someone else an admin first.")


@store.writing()
def set_user_role(
    actor: Actor, user: User, *, admin: bool, reviews_all: bool, guest: bool | None = None
) -> User:
    """Without `guest`, a guest stays one unless they become an admin or a reviewer."""
    access.require_admin(actor)
    user.refresh_from_db()
    _check_guest(guest, admin, reviews_all)
    guest = user.is_guest and not (admin or reviews_all) if guest is None else guest
    if admin and user.is_service:
        raise Invalid("A service account cannot be an admin.")
    if not admin:
        require_another_admin(user)
        user.invitations.all().delete()
    if (user.is_admin, user.reviews_all, user.is_guest) != (admin, reviews_all, guest):
        user.is_superuser = user.is_staff = admin
        user.reviews_all, user.is_guest = reviews_all, guest
        user.save(update_fields=["is_superuser", "is_staff", "reviews_all", "is_guest"])
        for project in Project.objects.filter(memberships__user=user):
            store.touch_project(project)  # Its file says who is a guest.
        log_event(actor, f"made {user} {'an' if admin else 'a'} {user.team_role}")
    return user


@store.writing()
def set_password(actor: Actor, password: str) -> None:
    """Set the actor's own password, which ends their sessions and any set-password link."""
    actor.user.set_password(password)
    actor.user.save(update_fields=["password"])
    log_event(actor, "set their password")


@store.writing()
def set_email(actor: Actor, email: str) -> None:
    """Set the actor's own address. Nobody has checked it, so single sign-on will not go by it."""
    user, email = actor.user, clean_email(email)
    if email != user.email:
        user.email, user.email_vouched = email, False
        user.save(update_fields=["email", "email_vouched"])
        log_event(actor, "changed their email address")


@store.writing()
def disable_user(actor: Actor, user: User, *, successor: User | None = None) -> User:
    """End every way in, and keep the memories. `successor` takes over reviewing; else it falls to the admins."""
    access.require_admin(actor)
    user.refresh_from_db()
    if not user.is_active:
        return user
    require_another_admin(user)
    if successor:
        _hand_over(actor, user, successor)
    user.is_active, user.disabled_at = False, timezone.now()
    user.save(update_fields=["is_active", "disabled_at"])
    # Ended rather than suspended, so that enabling the account revives none of them.
    user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    user.invitations.all().delete()
    user.login_decisions.all().delete()
    _end_sessions(user)
    user_disabled.send(User, actor=actor, user=user, successor=successor)
    log_event(
        actor, f"disabled {user}" + (f" and handed their reviewing to {successor}" if successor else "")
    )
    return user


def _hand_over(actor: Actor, user: User, successor: User) -> None:
    successor.refresh_from_db()
    if successor == user or not successor.can_sign_in:
        raise Invalid(f"{successor} cannot take over: choose another person who can sign in.")
    if successor.is_admin:
        return
    reviews_team = user.reviews_all or user.is_admin
    if reviews_team and successor.is_guest:
        raise Invalid(f"{successor} is a guest, and {user} reviews for the whole team. Choose a teammate.")
    reviewed = list(access.reviewed_projects(Actor(user)))
    if reviews_team:
        set_user_role(actor, successor, admin=False, reviews_all=True)
    for project in reviewed:
        if not access.can_review(Actor(successor), project):
            set_member(actor, project, successor, Role.REVIEWER)


def _end_sessions(user: User) -> None:
    live = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [session.pk for session in live if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()


@store.writing()
def enable_user(actor: Actor, user: User) -> User:
    access.require_admin(actor)
    user.refresh_from_db()
    if not user.is_active:
        user.is_active, user.is_placeholder = True, False
        user.disabled_at = user.disabled_at or timezone.now()
        user.save(update_fields=["is_active", "is_placeholder", "disabled_at"])
        log_event(actor, f"enabled {user}")
    return user
