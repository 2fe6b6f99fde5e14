"""The server's own address, and the one-time links that commands print."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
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


def password_link(user: User) -> str:
    """Good for three days, and until the password is set."""
    return f"{base_url()}/accounts/set-password/{user.pk}/{default_token_generator.make_token(user)}/"
