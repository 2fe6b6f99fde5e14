"""Credentials that must be read back are encrypted, so a copy of the database alone does not give them away."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    key = salted_hmac("connectors.sources", "credentials", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode() if text else ""


def unseal(sealed: str) -> str:
    """Empty after the secret key has changed: the set-up page then asks for it again."""
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return ""
