"""The server's own address, and the one-time links that commands print."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.signing import Signer
from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare

from memories.models import User

DEFAULT_BIND = "127.0.0.1:8765"


def _address_file() -> Path:
    return Path(settings.DATA_DIR) / "address"


def remember_address(url: str) -> None:
    with suppress(OSError):
        _address_file().write_text(url)


def base_url() -> str:
    """The public URL, or else where `serve` last listened."""
    with suppress(OSError):
        return settings.PUBLIC_URL or _address_file().read_text()
    return f"http://{DEFAULT_BIND}"


def _people() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_service=False)


def needs_setup() -> bool:
    return not _people().exists()


def _setup_key() -> str:
    return Signer(salt="hippocampus.setup").signature("first admin")


def is_setup_key(key: str) -> bool:
    """The link works only while there is nobody, which makes it good for one use."""
    return needs_setup() and constant_time_compare(key, _setup_key())


def setup_link() -> str:
    return f"{base_url()}/setup/{_setup_key()}/"


class _PasswordKeys(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        disabled = user.disabled_at.timestamp() if user.disabled_at else ""
        return f"{super()._make_hash_value(user, timestamp)}{disabled}"


password_keys = _PasswordKeys()


def password_link(user: User) -> str:
    """Good for three days, and until the password is set or the account is disabled."""
    return f"{base_url()}/accounts/set-password/{user.pk}/{password_keys.make_token(user)}/"
