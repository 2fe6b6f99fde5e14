"""People and service accounts."""

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from memories import access
from memories.actions import store
from memories.actions.audit import log_event
from memories.actor import Actor
from memories.errors import Clash, Invalid
from memories.models import User

USERNAME_CHARS = 150


def _check(username: str, email: str) -> None:
    try:
        UnicodeUsernameValidator()(username)
        if email:
            validate_email(email)
    except ValidationError as error:
        raise Invalid(error.messages[0]) from None
    if len(username) > USERNAME_CHARS:
        raise Invalid(f"A user name has at most {USERNAME_CHARS} characters.")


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
) -> User:
    """With `reclaim`, an author whom `sync --full` brought back disabled gets their memories again."""
    access.require_admin(actor)
    username = User.normalize_username(username.strip())
    _check(username, email)
    if admin and service:
        raise Invalid("A service account cannot be an admin.")
    user = User.objects.filter(username__iexact=username).first()
    if user and not (reclaim and user.is_placeholder):
        raise Clash(f"There is already a user named '{user.username}'.", code="name_taken")
    user = user or User(username=username)
    user.email, user.reviews_all, user.is_service = email, reviews_all, service
    user.is_superuser = user.is_staff = admin
    user.is_active, user.is_placeholder = True, False
    user.set_password(None if service else password)
    user.save()
    log_event(actor, f"added the {'admin' if admin else 'service account' if service else 'user'} {user}")
    return user


def require_another_admin(user: User) -> None:
    if (
        user.is_admin
        and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk).exists()
    ):
        raise Clash(f"{user} is the only admin. Make someone else an admin first.")


@store.writing()
def set_user_role(actor: Actor, user: User, *, admin: bool, reviews_all: bool) -> User:
    access.require_admin(actor)
    user.refresh_from_db()
    if admin and user.is_service:
        raise Invalid("A service account cannot be an admin.")
    if not admin:
        require_another_admin(user)
    if (user.is_admin, user.reviews_all) != (admin, reviews_all):
        user.is_superuser = user.is_staff = admin
        user.reviews_all = reviews_all
        user.save(update_fields=["is_superuser", "is_staff", "reviews_all"])
        log_event(
            actor, f"made {user} {'an admin' if admin else 'a reviewer' if reviews_all else 'a writer'}"
        )
    return user
